// Saves the file that the app sends, answers its echo, dims what a new subject outdates, and tells the app when this
// tab had an upload in an earlier session.

/** @import { Echo, Parcel, Subject, Visit } from "./types.js" */

import { save, unwrap } from "./parcels.js";

const UPLOAD = "toolpairs-upload"; // the session that has it; nothing of the upload itself is stored
const CONNECTION = "data-test-connection-state";

/** @type {typeof globalThis & { toolpairsOrder?: string, toolpairsWatch?: MutationObserver }} */
const page = globalThis;

/**
 * After a restart of the server, Streamlit leaves the old page up until something is sent.
 * @param {() => void} act
 */
function onReconnecting(act) {
  const app = document.querySelector(`[${CONNECTION}]`);
  page.toolpairsWatch?.disconnect();
  page.toolpairsWatch = new MutationObserver(() => app?.getAttribute(CONNECTION) === "CONNECTED" && act());
  if (app) page.toolpairsWatch.observe(app, { attributeFilter: [CONNECTION] });
}

/** @param {{ data: Uint8Array, setTriggerValue: (name: string, value: unknown) => void }} component */
export default function ({ data, setTriggerValue }) {
  /** @type {[Echo | Parcel | Subject | Visit, Uint8Array]} */
  const [head, content] = unwrap(data);
  if ("echo" in head) {
    setTriggerValue("answer", head.echo);
    return;
  }
  if ("subject" in head) {
    // Streamlit has begun to fade the last run's output, but with a delay.
    for (const fade of document.getAnimations()) if (fade instanceof CSSTransition) fade.finish();
    return;
  }
  if ("order" in head) {
    if (page.toolpairsOrder !== head.order) save(new Blob([/** @type {BlobPart} */ (content)]), head.name);
    page.toolpairsOrder = head.order;
    setTriggerValue("answer", head.order);
    return;
  }
  onReconnecting(() => setTriggerValue("back", Date.now()));
  const earlier = sessionStorage.getItem(UPLOAD);
  if (head.hasUpload) sessionStorage.setItem(UPLOAD, head.session);
  else sessionStorage.removeItem(UPLOAD);
  if (earlier && earlier !== head.session && !head.hasUpload) setTriggerValue("answer", earlier);
}
