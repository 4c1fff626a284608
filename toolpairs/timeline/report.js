// The report's page. It reads only the data in its own file.

/** @import { ReportData, Step } from "./types.js" */

import { element, marked } from "./dom.js";
import { save } from "./parcels.js";
import { Timeline } from "./timeline.js";

const CLIP = 4000;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
async function unpack(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/**
 * A text that has a match is shown at least as far as that.
 * @param {string} text
 */
function clipped(text) {
  const query = timeline.query ?? "";
  const end = CLIP + Math.max(query ? text.toLowerCase().indexOf(query.toLowerCase()) : 0, 0);
  const box = element("div");
  const shown = element("pre");
  for (const piece of marked(text.slice(0, end), query)) shown.append(piece);
  box.append(shown);
  if (text.length > end) {
    const more = element("button", "link", `Show all ${text.length.toLocaleString("en")} characters`);
    more.onclick = () => {
      shown.append(text.slice(end));
      more.remove();
    };
    box.append(more);
  }
  return box;
}

/** @type {[ReportData, ...Step[][]]} */
const [report, ...batches] = await (await unpack("report-data")).json();
const { view, notes } = report;
const steps = batches.flat();
const previews = steps.map(([, , preview]) => preview);
const texts = steps.map(([blocks]) => blocks.flat().join("\n").toLowerCase());

/**
 * @param {number} pane
 * @param {number} line
 */
function showStep(pane, line) {
  const { cells, marks, indexes, title } = view.panes[pane];
  const panel = byId("detail");
  if (marks[line] === " ") return panel.replaceChildren(element("p", "soft", `${title} has nothing on this line.`));
  const [blocks, raw] = steps[cells[line]];
  const unnumbered = "dtf".includes(marks[line]) ? "no longer here" : "the system prompt";
  const heading = `${title}: ${indexes[line] < 0 ? unnumbered : `message ${indexes[line]}`}`;
  panel.replaceChildren(
    element("h3", "", heading),
    ...(notes[pane][line] ?? []).map((note) => element("p", "note", note)),
  );
  for (const [label, text] of blocks) panel.append(element("div", "soft", label), clipped(text));
  const details = element("details");
  details.append(element("summary", "", "Raw JSON"), clipped(raw));
  panel.append(details);
  const mark = panel.querySelector("mark");
  panel.scrollTop = mark ? mark.offsetTop - panel.clientHeight / 3 : 0;
}

/**
 * @param {number} cell
 * @param {string} [query]
 * @returns {boolean}
 */
function holdsQuery(cell, query = timeline.query ?? "") {
  return texts[cell]?.includes(query.toLowerCase()) ?? false;
}

/** @type {Timeline} */
const timeline = new Timeline(byId("timeline"), {
  onSelect(pane, line) {
    const other = timeline.matched.has(line) ? view.panes.findIndex(({ cells }) => holdsQuery(cells[line])) : -1;
    if (other >= 0 && view.panes[pane].marks[line] === " ") return timeline.select(other, line);
    showStep(pane, line);
    const index = view.panes[pane].indexes[line];
    if (index >= 0) history.replaceState(null, "", `#${pane ? "fixed" : "message"}-${index}`);
  },
  onSearch(query) {
    const lines = view.panes[0].cells.map((_, line) => line);
    timeline.setMatches(
      query,
      query ? lines.filter((line) => view.panes.some(({ cells }) => holdsQuery(cells[line], query))) : [],
    );
  },
});
timeline.show({ ...view, table: { ...view.table, previews } });
timeline.setMatches("", []);

function followLink() {
  const [, side, index] = location.hash.match(/^#(message|fixed)-(\d+)$/) ?? [];
  if (!side) return false;
  const pane = side === "fixed" ? 1 : 0;
  const { indexes, faults } = view.panes[pane];
  const start = indexes.reduce((best, own) => (own <= Number(index) && own > best ? own : best), 0);
  if (!indexes.includes(start)) return false;
  const faulty = indexes.findIndex((own, line) => own === start && line in faults);
  timeline.select(pane, faulty < 0 ? indexes.indexOf(start) : faulty);
  return true;
}
addEventListener("hashchange", () => {
  if (followLink()) byId("timeline").scrollIntoView({ block: "nearest" });
});
if (!followLink()) timeline.select(0, report.start);

// A link to the message that the address already names changes no hash.
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement && target.hash === location.hash) dispatchEvent(new Event("hashchange"));
});

byId("save").onclick = async () => save(await (await unpack("fixed-data")).blob(), report.fileName);
