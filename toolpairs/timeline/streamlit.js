// Mounts the timeline in Streamlit. Every run sends orders, but a large drawing comes only once, or when asked for.
// A long one comes as a sketch first.

/** @import { Orders, Payload } from "./types.js" */

import { parse, unwrap } from "./parcels.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {(name: string, value: unknown) => void} Tell
 * @typedef {{ timeline: Timeline, tell: Tell, id?: string, cursor?: string, jumps?: number, query?: string }} Mounted
 * @typedef {{ drawings: Map<string, { id: string, view: Payload }>, isFolded: boolean }} Shelf
 * @typedef {ParentNode & { toolpairs?: Mounted }} Parent
 */

/** @type {typeof globalThis & { toolpairs?: Shelf }} */
const globals = globalThis;
globals.toolpairs ??= { drawings: new Map(), isFolded: false };
const shelf = globals.toolpairs;

/**
 * @param {Parent} parent
 * @param {Tell} tell
 */
function mount(parent, tell) {
  parent.toolpairs ??= {
    tell,
    timeline: new Timeline(parent, {
      onSelect: (pane, line) => own.tell("selected", [own.id, pane, line]),
      onSearch: (query) => own.tell("query", [query]),
    }),
  };
  const own = parent.toolpairs;
  own.tell = tell;
  return own;
}

/**
 * @param {Mounted} mounted
 * @param {string} id
 * @param {Payload} view
 */
function show(mounted, id, view) {
  const { fold } = mounted.timeline.toolbar;
  fold.checked = shelf.isFolded && !view.plain;
  fold.oninput = () => {
    shelf.isFolded = fold.checked;
  };
  Object.assign(mounted, { id, cursor: undefined, query: undefined });
  mounted.timeline.show(view);
}

/**
 * @param {Mounted} mounted
 * @param {Orders} orders
 */
function obey(mounted, { cursor, jumps, cell, query, matches }) {
  const { timeline } = mounted;
  const isKnown = mounted.cursor === cursor;
  if (cell && (!isKnown || mounted.jumps !== jumps)) {
    timeline.select(...cell, { tell: false });
    if (isKnown) timeline.box.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  if (mounted.query !== query) timeline.setMatches(query, matches);
  Object.assign(mounted, { cursor, jumps, query });
}

/** @param {{ data: Uint8Array, parentElement: Parent, setTriggerValue: Tell }} component */
export default function ({ data, parentElement, setTriggerValue }) {
  /** @type {[Orders, Uint8Array]} */
  const [orders, sent] = unwrap(data);
  const mounted = mount(parentElement, setTriggerValue);
  const shelved = shelf.drawings.get(orders.key);
  let view = shelved?.id === orders.id ? shelved.view : undefined;
  if (sent.length && (!view || view.isSketch)) view = parse(sent);
  if (view) {
    shelf.drawings.set(orders.key, { id: orders.id, view });
    if (mounted.id !== orders.id) show(mounted, orders.id, view);
    else if (mounted.timeline.data !== view) mounted.timeline.complete(view);
    obey(mounted, orders);
  }
  if (!view || view.isSketch) setTriggerValue("lacks", orders.sendings);
  return () => {
    mounted.timeline.destroy();
    delete parentElement.toolpairs;
  };
}
