// Mounts the timeline in Streamlit. Every run sends orders, but a large drawing comes only once, or when asked for.
// A long one comes as a sketch first.

/** @import { Cell, Orders, Payload } from "./types.js" */

import { rowAt } from "./layout.js";
import { parse, unwrap } from "./parcels.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {(name: string, value: unknown) => void} Tell
 * @typedef {{ id?: string, cursor?: string, jumps?: number, query?: string }} Obeyed
 * @typedef {Obeyed & { timeline: Timeline, tell: Tell, isAhead?: boolean }} Mounted ahead of the app, by a selection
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
      onSelect: () => tellSelection(own),
      onSearch: (query) => own.tell("query", [query]),
    }),
  };
  const own = parent.toolpairs;
  own.tell = tell;
  return own;
}

/** @param {Mounted} mounted */
function tellSelection(mounted) {
  const {
    id,
    cursor,
    jumps,
    timeline: { data, pane, line },
  } = mounted;
  const column = data.panes[pane].title;
  mounted.isAhead = true;
  mounted.tell("selected", { cell: [id, pane, line], row: rowAt(line, data), column, after: [cursor, jumps] });
}

/**
 * @param {Mounted} mounted
 * @param {Cell} cell
 */
function isAt({ timeline }, [pane, line]) {
  return timeline.pane === pane && timeline.line === line;
}

/**
 * @param {Mounted} mounted
 * @param {Orders} orders
 * @param {Payload} view
 */
function show(mounted, { id, cursor, jumps, cell, matches }, view) {
  const { timeline } = mounted;
  const { fold } = timeline.toolbar;
  fold.checked = shelf.isFolded && !view.plain;
  fold.oninput = () => {
    shelf.isFolded = fold.checked;
  };
  Object.assign(mounted, { id, query: undefined });
  if (!cell || mounted.cursor !== cursor || mounted.jumps !== jumps) {
    Object.assign(mounted, { cursor: undefined, isAhead: false });
    timeline.show(view);
    return;
  }
  timeline.showInPlace(view, matches);
  if (isAt(mounted, cell)) return;
  if (mounted.isAhead) tellSelection(mounted);
  else timeline.select(...cell, { tell: false });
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
  if (cell && isAt(mounted, cell)) mounted.isAhead = false;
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
  mounted.timeline.box.classList.toggle("tp-outdated", !view);
  if (view) {
    shelf.drawings.set(orders.key, { id: orders.id, view });
    if (mounted.id !== orders.id) show(mounted, orders, view);
    else if (mounted.timeline.data !== view) mounted.timeline.complete(view);
    obey(mounted, orders);
  }
  if (!view || view.isSketch) setTriggerValue("lacks", orders.sendings);
  return () => {
    mounted.timeline.destroy();
    delete parentElement.toolpairs;
  };
}
