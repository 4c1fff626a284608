// Draws the part of a pane that is in sight: its rows, its arcs and its cuts.

/** @import { Frame, Pane, Payload, Table } from "./types.js" */

import { drawArcs } from "./arcs.js";
import { element, marked, plural } from "./dom.js";
import { isDrawn } from "./faults.js";
import { ROW } from "./layout.js";

/** @type {Record<string, string>} */
const ROLES = { s: "system", u: "user", a: "assistant", r: "tool", x: "other", "?": "broken" };
/** @type {Record<string, string>} */
const MARK_NAMES = { " ": "none", ".": "same" };
/** @type {Record<string, string>} */
const MARK_TAGS = { a: "+ added", c: "~ changed", m: "↕ moved", f: "↕ was here", d: "− dropped", t: "− trimmed" };
/** @type {Record<string, string>} */
const FAULT_SIGNS = { dangling: "✕", orphan: "○", displaced: "◆", duplicate: "◎", pending: "…" };

/**
 * @param {number} number
 * @param {Frame} frame
 */
export function drawPane(number, frame) {
  const { data, layout, first, last } = frame;
  const pane = data.panes[number];
  const column = element("div", "tp-pane");
  if (!isDrawn(pane)) {
    const note = element("div", "tp-note", pane.note);
    note.style.top = `${frame.scrollTop - first * ROW}px`;
    column.append(note);
    return column;
  }
  for (let position = first; position < last; position++) {
    const fold = layout.foldAt(position);
    column.append(fold ? drawFold(fold) : drawRow(pane, number, layout.shown[position], frame));
  }
  column.append(drawArcs(pane.arcs, frame), ...drawCuts(pane.cuts, frame));
  return column;
}

/** @param {{ start: number, size: number }} fold */
function drawFold({ start, size }) {
  const row = element("div", "tp-row tp-fold", `⋯ ${plural(size, "healthy step")}`);
  row.dataset.fold = String(start);
  return row;
}

/**
 * @param {Pane} pane
 * @param {number} number
 * @param {number} line
 * @param {Frame} frame
 */
function drawRow(pane, number, line, { data, selected, matched, query }) {
  const mark = pane.marks[line];
  const row = element("div", `tp-row tp-mark-${MARK_NAMES[mark] ?? mark}`);
  row.dataset.line = String(line);
  row.dataset.pane = String(number);
  row.setAttribute("role", "option");
  if (line === selected.line) row.classList.add("tp-level");
  if (line === selected.line && number === selected.pane) {
    row.id = "tp-selected";
    row.ariaSelected = "true";
  }
  if (matched.has(line)) row.classList.add("tp-match");
  if (mark === " ") return row;

  row.append(
    drawIndex(pane.indexes[line], data),
    ...drawStep(pane.cells[line], data.table, matched.has(line) ? query : ""),
  );
  const mostBadges = data.panes.length > 2 ? 1 : 2;
  for (const [word, isError] of pane.faults[line]?.slice(0, mostBadges) ?? []) {
    const errorTone = word in FAULT_SIGNS ? word : "error";
    const tone = isError ? errorTone : "warning";
    const sign = FAULT_SIGNS[word] ?? (isError ? "■" : "△");
    row.classList.add(`tp-has-${tone}`);
    row.append(element("span", `tp-badge tp-${tone}`, `${sign} ${word}`));
  }
  const continuesTrim = mark === "t" && pane.marks[line - 1] === "t";
  if (mark in MARK_TAGS && !continuesTrim) row.append(element("span", `tp-badge tp-tag-${mark}`, MARK_TAGS[mark]));
  return row;
}

/**
 * @param {number} index
 * @param {Payload} data
 */
function drawIndex(index, data) {
  const label = element("span", "tp-index", index < 0 ? "" : String(index));
  label.style.minWidth = `${String(data.length).length}ch`;
  return label;
}

/**
 * @param {number} cell
 * @param {Table} table
 * @param {string} query
 */
function drawStep(cell, { roles, tools, previews }, query) {
  const role = ROLES[roles[cell]];
  const label = element("span", `tp-role tp-${role}`);
  label.append(element("span", "tp-initial", role[0]), element("span", "tp-rest", role.slice(1)));
  label.title = role;
  const text = element("span", "tp-text");
  if (tools[cell]) text.append(element("span", "tp-tool", tools[cell]));
  const preview = element("span", "tp-preview");
  preview.append(...marked(previews[cell] ?? "…", query));
  text.append(preview);
  return [label, text];
}

/**
 * @param {Pane["cuts"]} cuts
 * @param {Frame} frame
 */
function drawCuts(cuts, frame) {
  if (cuts.length === 0) return [];
  const [asked, safe] = cuts;
  if (asked === safe) return drawCut(safe, "safe", "cut here", frame);
  return [...drawCut(asked, "asked", "asked for", frame), ...drawCut(safe, "safe", "safe cut", frame)];
}

/**
 * @param {number} line
 * @param {"asked" | "safe"} kind
 * @param {string} text
 * @param {Frame} frame
 */
function drawCut(line, kind, text, { layout, first, last }) {
  const position = layout.positions[line] ?? layout.shown.length; // a cut may come after the last line
  if (position < first || position > last) return [];
  const cut = element("div", `tp-cut tp-${kind}`);
  cut.style.top = `${(position - first) * ROW}px`;
  cut.append(element("span", "", `✂ ${text}`));
  return [cut];
}
