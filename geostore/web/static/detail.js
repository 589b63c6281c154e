// One document in the panel: its text, its answer, the reasons, and the means to correct it.

import { flatten, get, latest, post } from "./api.js";
import { Correction } from "./correction.js";
import { button, byId, element, fill } from "./dom.js";
import { alternatives, markedText, reasons, verdict } from "./explanation.js";
import { choose, onChange, state } from "./state.js";

const OLDER_MODEL = "An older model placed this. The reasons below are the current model's.";
const SHARED_ID = "Another document has this id, and corrections go to that one. Move this example in its own file.";

// `following` gives the key after a key in the list that the user came from, if there is one.
export function showDetails(spotlight, following) {
  const [panel, forDetail] = [byId("detail"), latest()];
  let missingKey = null;

  async function open({ moveCamera = true } = {}) {
    const [signal, key] = [forDetail(), state.key];
    missingKey = null;
    if (!key) return fill(panel);
    const next = following(key);
    const links = [
      button(".link", "← Back", () => choose({ key: null })),
      next && button(".link", "Next →", () => choose({ key: next })),
    ];
    const navigation = element("div.row", {}, links);
    let result;
    try {
      result = flatten(await get(`/results/${key}`, {}, signal));
    } catch (error) {
      if (signal.aborted) return undefined;
      missingKey = key;
      spotlight.clear();
      fill(panel, navigation, element("p.empty", {}, error.message));
      return links[0].focus();
    }

    const pin = spotlight.show(result, { moveCamera });
    const reopen = () => state.key === key && open({ moveCamera: false });
    const correction = result.correctable && new Correction(result, pin, spotlight, reopen);
    const pick = (point) => (correction ? correction.propose(point) : spotlight.visit(point));
    const title = element("h2", { tabIndex: -1, dir: "auto" }, result.title || `Document ${result.id}`);
    const [text, why] = [markedText(result.text), element("div", { hidden: true })];
    fill(
      panel,
      navigation,
      title,
      verdict(result),
      text,
      why,
      alternatives(result, pick),
      columns(result),
      correction ? correction.controls() : element("p.hint", {}, SHARED_ID),
    );
    title.focus({ preventScroll: true });
    byId("scroller").scrollTop = 0;
    return result.source === "predicted" && explain(result, text, why, pick, signal);
  }

  async function explain(result, text, why, pick, signal) {
    const lead = result.title && result.text ? `${result.title}\n` : result.title;
    const question = { text: lead + result.text, collection: result.collection, within: result.within, explain: true };
    const { explanation, model_id } = await post("/locate", question, signal);
    text.replaceWith(markedText(result.text, explanation, Array.from(lead).length));
    const caveat = model_id === result.model_id ? [] : [element("p.hint", {}, OLDER_MODEL)];
    why.replaceWith(...caveat, ...reasons(explanation, spotlight, pick));
  }

  onChange(["key"], open);
  // After an undo the document is queued, and has no result until a worker has answered.
  onChange(["results"], () => missingKey && missingKey === state.key && open());
}

function columns({ id, attributes }) {
  const rows = [["id", id], ...Object.entries(attributes ?? {})].filter(([, value]) => value !== null && value !== "");
  const cells = rows.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", { dir: "auto" }, (typeof value === "string" ? value : JSON.stringify(value)).slice(0, 2000)),
  ]);
  return element("details", {}, element("summary.caption", {}, "Other columns"), element("dl", {}, cells));
}
