// What the card says of a document: its answer, the alternatives, its text, the reasons and its other columns.

import { post } from "../api.js";
import { element } from "../shared/dom.js";
import { alternatives, markedText, mentioned, reasons, verdict } from "./explanation.js";

const OLDER_MODEL = "An older model placed this. The reasons below are the current model's.";
const CELL_CHARACTERS_SHOWN = 2000;

// `pick` takes a point that the user chooses. `signal` ends the wait for the reasons.
export function describeDocument(result, spotlight, pick, signal) {
  const mentions = (result.mentions ?? []).filter(({ lat }) => lat !== null);
  const inText = mentions.filter(({ field }) => field === "text").map((each) => ({ ...each, weight: each.confidence }));
  const [text, why] = [markedText(result.text, { places: inText }), element("div", { hidden: true })];

  async function explain() {
    const lead = result.title && result.text ? `${result.title}\n` : result.title;
    const question = { text: lead + result.text, collection: result.collection, within: result.within, explain: true };
    const { explanation, model_id } = await post("/locate", question, signal);
    text.replaceWith(markedText(result.text, explanation, Array.from(lead).length));
    const caveat = model_id === result.model_id ? [] : [element("p.hint", {}, OLDER_MODEL)];
    const listed = new Set(mentions.map((each) => each.text));
    why.replaceWith(...caveat, ...reasons(explanation, spotlight, pick, listed));
  }

  if (result.source === "predicted") explain();
  return [
    element("h2", { tabIndex: -1, dir: "auto" }, result.title || `Document ${result.id}`),
    verdict(result),
    alternatives(result, pick),
    text,
    mentioned(mentions, spotlight, pick),
    why,
    columns(result),
  ];
}

function columns({ id, attributes }) {
  const rows = [["id", id], ...Object.entries(attributes ?? {})].filter(([, value]) => value !== null && value !== "");
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const cells = rows.flatMap(([name, value]) => [
    element("dt", {}, name),
    element("dd", { dir: "auto" }, asText(value).slice(0, CELL_CHARACTERS_SHOWN)),
  ]);
  return element("details", {}, element("summary.caption", {}, "Other columns"), element("dl", {}, cells));
}
