// Gives each line its position in the scroller. All the lines of a fold share one.

/** @import { Payload } from "./types.js" */

export const ROW = 30; // pixels, as in timeline.css
const CONTEXT = 2; // lines kept on each side of a landmark

export class Layout {
  /**
   * The line at each position, or -1 - line for a fold that starts at that line.
   * @type {number[]}
   */
  shown = [];

  /**
   * @param {number} length
   * @param {number[] | null} landmarks the lines to keep in sight, or null to fold nothing
   * @param {Set<number>} opened the first lines of the folds that were opened
   */
  constructor(length, landmarks, opened) {
    const keep = new Uint8Array(length).fill(landmarks ? 0 : 1);
    for (const line of landmarks ?? []) {
      if (line >= 0) keep.fill(1, Math.max(line - CONTEXT, 0), line + CONTEXT + 1);
    }
    this.positions = new Int32Array(length);
    for (let line = 0; line < length; ) {
      let end = line + 1;
      while (!keep[line] && end < length && !keep[end]) end++;
      if (end - line > 2 && !opened.has(line)) {
        this.positions.fill(this.shown.length, line, end);
        this.shown.push(-1 - line);
        line = end;
      }
      for (; line < end; line++) {
        this.positions[line] = this.shown.length;
        this.shown.push(line);
      }
    }
  }

  /** @param {number} line */
  isFolded(line) {
    return this.shown[this.positions[line]] < 0;
  }

  /** @param {number} position */
  foldAt(position) {
    if (this.shown[position] >= 0) return null;
    const start = -1 - this.shown[position];
    return { start, size: (this.shown[position + 1] ?? this.positions.length) - start };
  }
}

/**
 * The row of the original on a line, or else the one above it.
 * @param {number} line
 * @param {Payload} data
 */
export function rowAt(line, { gaps = [] }) {
  return Math.max(line - gaps.filter((gap) => gap <= line).length, 0);
}

/**
 * @param {number} row of the original
 * @param {Payload} data
 */
export function lineOf(row, { gaps = [] }) {
  return gaps.reduce((line, gap) => (gap <= line ? line + 1 : line), row);
}
