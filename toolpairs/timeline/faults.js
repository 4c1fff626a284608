// Finds the lines that deserve a look: those with a fault, and those that a fix has changed.

/** @import { Note, Pane, Payload } from "./types.js" */
/** @typedef {"change" | "error" | "warning"} Tone */

const CHANGES = /[acmfd]/g;

export class Faults {
  /** @type {Map<number, Tone>} */
  tones = new Map();

  /** @param {Payload} data */
  constructor(data) {
    const panes = data.panes.filter(isDrawn);
    for (const pane of panes) {
      for (const { index } of pane.marks.matchAll(CHANGES)) this.tones.set(index, "change");
    }
    for (const pane of panes) {
      for (const [line, [[, isError]]] of Object.entries(pane.faults)) {
        if (isError) this.tones.set(Number(line), "error");
        else if (!this.tones.has(Number(line))) this.tones.set(Number(line), "warning");
      }
    }
    const all = [...this.tones.keys()].sort((a, b) => a - b);
    const grave = all.filter((line) => this.tones.get(line) !== "warning");
    /** The lines to step through: warnings only if there is nothing worse. */
    this.stops = grave.length ? grave : all;
    this.noun = grave.length ? "faulty row" : "suspect row";
    if (data.panes.length > 1) this.noun = "marked row";
    /** The lines that no fold may hide. */
    this.landmarks = [...all, ...panes.flatMap(({ arcs, cuts }) => [...arcs.displaced, ...arcs.duplicate, ...cuts])];
  }
}

/**
 * @param {Pane | Note} pane
 * @returns {pane is Pane}
 */
export function isDrawn(pane) {
  return !("note" in pane);
}

/**
 * @param {Pane | Note} pane
 * @param {number} line
 */
export function isMarked(pane, line) {
  return isDrawn(pane) && (line in pane.faults || pane.marks[line].search(CHANGES) >= 0);
}
