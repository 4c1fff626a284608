// The timeline, for the app and for the report: what is selected, found, folded and scrolled to.

/** @import { Frame, Payload } from "./types.js" */

import { element } from "./dom.js";
import { Faults, isMarked } from "./faults.js";
import { Layout, lineOf, ROW, rowAt } from "./layout.js";
import { Minimap } from "./minimap.js";
import { drawPane } from "./pane.js";
import { Toolbar } from "./toolbar.js";

const OVERSCAN = 4; // rows drawn beyond each edge

export class Timeline {
  /** @type {Payload} */
  data = { length: 0, table: { roles: "", tools: [], previews: [] }, panes: [] };
  faults = new Faults(this.data);
  /** @type {Set<number>} */
  opened = new Set();
  layout = new Layout(0, null, this.opened);
  pane = 0;
  line = -1;
  /** @type {string | undefined} */
  query;
  /** @type {number[]} */
  matches = [];
  matched = new Set(this.matches);
  /**
   * The line to reveal once the scroller has a height.
   * @type {number | undefined}
   */
  awaited;

  box = element("div", "tp");
  heads = element("div", "tp-heads");
  scroller = element("div", "tp-scroller");
  spacer = element("div", "tp-spacer");
  window = element("div", "tp-window");
  minimap = new Minimap(this.scroller, (line) => this.toLine(line));
  resizes = new ResizeObserver(() => this.draw());

  /**
   * @param {ParentNode} root
   * @param {{ onSelect: (pane: number, line: number) => void, onSearch: (query: string) => void }} listeners
   */
  constructor(root, { onSelect, onSearch }) {
    this.onSelect = onSelect;
    this.toolbar = new Toolbar({
      toFault: (step) => this.toFault(step),
      toMatch: (step) => this.toMatch(step),
      search: onSearch,
      leaveSearch: () => this.scroller.focus(),
      refold: () => this.refold({ recentre: true }),
    });

    this.scroller.tabIndex = 0;
    this.scroller.setAttribute("role", "listbox");
    this.scroller.setAttribute("aria-label", "Timeline. Arrow keys select, N and P go to the next and previous fault.");
    this.scroller.setAttribute("aria-activedescendant", "tp-selected");
    this.scroller.onscroll = () => this.draw();
    this.scroller.onkeydown = (event) => this.onRowKey(event);
    // Rows are redrawn while scrolling, so the one under the pointer is taken on the way down.
    this.window.onpointerdown = (event) => this.onRowPress(event);
    this.resizes.observe(this.scroller);

    this.spacer.append(this.window);
    this.scroller.append(this.spacer);
    const body = element("div", "tp-body");
    body.append(this.scroller, this.minimap.box);
    this.box.append(this.toolbar.box, this.heads, body);
    root.append(this.box);
  }

  destroy() {
    this.toolbar.destroy();
    this.resizes.disconnect();
    this.box.remove();
  }

  // Input

  /** @param {PointerEvent} event */
  onRowPress(event) {
    const row = event.target instanceof Element && event.target.closest(".tp-row");
    if (event.button || !(row instanceof HTMLElement)) return;
    const { line, pane, fold } = row.dataset;
    if (fold) this.unfold(Number(fold));
    else this.select(Number(pane), Number(line), { reveal: "no" });
    event.preventDefault();
    this.scroller.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  onRowKey(event) {
    const page = Math.floor(this.scroller.clientHeight / ROW);
    const { key } = event;
    const down = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[key];
    const right = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (down || right) event.preventDefault();
    if (down) this.moveDown(down);
    if (right) this.select(clamp(this.pane + right, this.data.panes.length), Math.max(this.line, 0));
  }

  // Data

  /** @param {Payload} data */
  show(data) {
    const { length, panes, plain = false, headless = false } = data;
    this.data = data;
    this.faults = new Faults(data);
    this.pane = Math.min(this.pane, panes.length - 1);
    this.line = Math.min(this.line, length - 1);
    this.toolbar.box.hidden = plain;
    this.minimap.box.hidden = plain;
    this.heads.hidden = panes.length === 1 || headless;
    this.heads.replaceChildren(...panes.map((pane) => element("div", "tp-head", pane.title)));
    this.box.classList.toggle("tp-many", panes.length > 1);
    this.box.classList.toggle("tp-plain", plain);
    this.scroller.style.height = plain ? `${Math.max(length, 3) * ROW}px` : "";
    this.scroller.style.maxHeight = plain ? "" : `${Math.max(length + 1, 7) * ROW}px`;
    this.refold({ recentre: true });
  }

  /**
   * Shows another drawing of the same original, with the same row selected and the same rows in sight.
   * @param {Payload} data
   * @param {number[]} matches
   */
  showInPlace(data, matches) {
    const { data: before, layout, scroller } = this;
    const carry = (/** @type {number} */ line) => lineOf(rowAt(line, before), data);
    const { scrollTop, clientHeight } = scroller;
    const depthOf = (/** @type {number} */ line) => layout.positions[line] * ROW - scrollTop;
    const isInSight = depthOf(this.line) >= 0 && depthOf(this.line) < clientHeight;
    const top = layout.shown[Math.floor(scrollTop / ROW)] ?? 0;
    const anchor = isInSight ? this.line : Math.max(top, -1 - top);
    const depth = depthOf(anchor);
    const { title } = before.panes[this.pane];
    this.pane = clamp(
      data.panes.findIndex((pane) => pane.title === title),
      data.panes.length,
    );
    this.line = carry(this.line);
    this.matches = matches;
    this.opened = new Set([...this.opened].map(carry));
    this.show(data);
    scroller.scrollTop = this.layout.positions[carry(anchor)] * ROW - depth;
    this.draw();
  }

  /**
   * Swaps a sketch for its whole, and leaves all else as it is.
   * @param {Payload} data
   */
  complete(data) {
    this.data = data;
    this.draw();
  }

  /**
   * @param {string} query
   * @param {number[]} lines
   */
  setMatches(query, lines) {
    if (this.query === undefined) this.toolbar.restoreQuery(query);
    const isNew = this.query !== undefined && query !== this.query;
    this.query = query;
    this.matches = lines;
    this.matched = new Set(lines);
    this.refold();
    if (isNew && lines.length) this.select(this.pane, nextLine(lines, this.line - 1, 1));
  }

  // Folding

  refold({ recentre = false } = {}) {
    const isFolding = this.toolbar.fold.checked;
    if (!isFolding) this.opened.clear();
    const landmarks = isFolding ? [...this.faults.landmarks, ...this.matches, this.line] : null;
    this.layout = new Layout(this.data.length, landmarks, this.opened);
    this.spacer.style.height = `${this.layout.shown.length * ROW}px`;
    this.minimap.drawTicks(this.layout, this.faults.tones, this.matches);
    if (recentre && this.line >= 0) this.reveal(this.line, "centre");
    this.draw();
  }

  /** @param {number} line */
  unfold(line) {
    this.opened.add(line);
    this.refold();
  }

  // Selection

  /** @param {number} step */
  toFault(step) {
    if (this.faults.stops.length) this.toLine(nextLine(this.faults.stops, this.line, step));
  }

  /**
   * Selects a line, in a pane where it is marked if there is one.
   * @param {number} line
   */
  toLine(line) {
    const { panes } = this.data;
    const first = panes.findIndex((other) => isMarked(other, line));
    this.select(first < 0 || isMarked(panes[this.pane], line) ? this.pane : first, line);
  }

  /** @param {number} step */
  toMatch(step) {
    if (this.matches.length) this.select(this.pane, nextLine(this.matches, this.line, step));
  }

  /** @param {number} rows */
  moveDown(rows) {
    const { shown, positions } = this.layout;
    let position = clamp((positions[this.line] ?? -1) + rows, shown.length);
    if (shown[position] < 0) position = clamp(position + Math.sign(rows), shown.length); // past a fold
    if (shown[position] >= 0) this.select(this.pane, shown[position], { reveal: "near" });
  }

  /**
   * @param {number} pane
   * @param {number} line
   * @param {{ reveal?: "centre" | "near" | "no", tell?: boolean }} [options]
   */
  select(pane, line, { reveal = "centre", tell = true } = {}) {
    if (!(line >= 0 && line < this.data.length && pane < this.data.panes.length)) return;
    this.pane = pane;
    this.line = line;
    if (this.layout.isFolded(line)) this.refold();
    if (reveal !== "no") this.reveal(line, reveal);
    this.draw();
    if (tell) this.onSelect(pane, line);
  }

  /**
   * @param {number} line
   * @param {"centre" | "near"} where
   */
  reveal(line, where) {
    const top = this.layout.positions[line] * ROW;
    const { scrollTop, clientHeight } = this.scroller;
    const isWellInside = top >= scrollTop + ROW && top <= scrollTop + clientHeight - 3 * ROW;
    const aboveCentre = Math.floor(clientHeight / ROW / 2.5) * ROW;
    if (!clientHeight) this.awaited = line;
    else if (where === "centre" && !isWellInside) this.scroller.scrollTop = top - aboveCentre;
    else if (top < scrollTop) this.scroller.scrollTop = top;
    else if (top + ROW > scrollTop + clientHeight) this.scroller.scrollTop = top + ROW - clientHeight;
  }

  // Drawing: only the rows in sight exist.

  draw() {
    if (this.awaited !== undefined && this.scroller.clientHeight) {
      this.reveal(this.awaited, "centre");
      this.awaited = undefined;
    }
    const { scrollTop, clientHeight, scrollHeight } = this.scroller;
    /** @type {Frame} */
    const frame = {
      data: this.data,
      layout: this.layout,
      first: Math.max(Math.floor(scrollTop / ROW) - OVERSCAN, 0),
      last: Math.min(Math.ceil((scrollTop + clientHeight) / ROW) + OVERSCAN, this.layout.shown.length),
      scrollTop,
      gutter: this.data.panes.length > 1 ? 36 : 72,
      selected: { pane: this.pane, line: this.line },
      matched: this.matched,
      query: this.query ?? "",
    };
    this.box.ariaBusy = String(Boolean(this.data.isSketch));
    this.box.style.setProperty("--gutter", `${frame.gutter}px`);
    this.window.style.top = `${frame.first * ROW}px`;
    this.window.replaceChildren(...this.data.panes.map((_, number) => drawPane(number, frame)));
    this.minimap.drawThumb({ scrollTop, clientHeight, scrollHeight });
    this.toolbar.drawCounts(this.faults, this.query ? this.matches : null, this.line);
  }
}

/**
 * The next of some sorted lines after `from` (or before it, with step -1), going round at the ends.
 * @param {number[]} lines
 * @param {number} from
 * @param {number} step
 */
function nextLine(lines, from, step) {
  if (step > 0) return lines.find((line) => line > from) ?? lines[0];
  return lines.findLast((line) => line < from) ?? lines[lines.length - 1];
}

/**
 * @param {number} index
 * @param {number} length
 */
function clamp(index, length) {
  return Math.max(0, Math.min(length - 1, index));
}
