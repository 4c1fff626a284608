// What Python sends, and what the parts of the timeline hand to each other.

import type { Layout } from "./layout.js";

/** What payload.py writes. The app adds `plain`, `headless` and `gaps`. */
export interface Payload {
  /** The number of lines, which all panes share. */
  length: number;
  table: Table;
  panes: (Pane | Note)[];
  /** Its table has the texts of only some steps. */
  isSketch?: boolean;
  plain?: boolean;
  headless?: boolean;
  /** The lines that have no row of the original. */
  gaps?: number[];
}

/** The steps that cells point to. */
export interface Table {
  /** One letter a step. */
  roles: string;
  tools: Partial<Record<number, string>>;
  previews: Partial<Record<number, string>>;
}

export interface Pane {
  title: string;
  /** The step on each line, or -1. */
  cells: number[];
  /** The message on each line, or -1. */
  indexes: number[];
  /** What became of each line, as one of the letters in view.py. */
  marks: string;
  arcs: Arcs;
  /** By line, errors first. */
  faults: Record<number, [word: string, isError: boolean][]>;
  cuts: [] | [asked: number, safe: number];
}

/** Stands for a pane whose repair was refused, or is still being made. */
export interface Note {
  title: string;
  note: string;
}

/** Flat lists of lines: of each result and then its call, or of each lone half. */
export type Arcs = Record<"paired" | "displaced" | "duplicate" | "dangling" | "pending" | "orphan", number[]>;

export type Cell = [pane: number, line: number];

/** What `timeline` in ui/timeline.py sends with every run. A picture has no cursor. */
export interface Orders {
  id: string;
  key: string;
  /** Counts the drawings that were sent, so that orders which follow one that was lost differ from those before. */
  sendings: number;
  cell?: Cell;
  cursor?: string;
  jumps?: number;
  query: string;
  matches: number[];
}

/** What ui/courier.py sends: a word to send back, the head of a file, what is shown, or the state of the visit. */
export interface Echo {
  echo: string;
}

export interface Parcel {
  order: string;
  name: string;
}

export interface Subject {
  subject: string;
}

export interface Visit {
  session: string;
  hasUpload: boolean;
}

/** `_data` in export/report.py. */
export interface ReportData {
  view: { length: number; table: Omit<Table, "previews">; panes: Pane[] };
  /** By pane and line. */
  notes: Record<number, string[]>[];
  start: number;
  fileName: string;
}

export type Step = [blocks: [label: string, text: string][], raw: string, preview: string];

/** What one drawing of the panes needs. It covers the positions from `first` up to, but not including, `last`. */
export interface Frame {
  data: Payload;
  layout: Layout;
  first: number;
  last: number;
  scrollTop: number;
  gutter: number;
  selected: { pane: number; line: number };
  matched: Set<number>;
  query: string;
}
