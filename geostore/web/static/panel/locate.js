// The Locate tab: a pasted text, answered at once.

import { latest, post } from "../api.js";
import { alternatives, markedText, reasons, verdict } from "../card/explanation.js";
import { byId, element, fill } from "../shared/dom.js";
import { onChange, state } from "../state.js";

// Returns the function that puts the last answer back on the map.
export function offerLocating(spotlight) {
  const forAnswer = latest();
  let last = null;

  function show() {
    if (state.tab !== "locate" || state.key) return;
    if (!last) return (fill(byId("answer")), spotlight.clear());
    const { text, answer } = last;
    const visit = (point) => spotlight.visit(point);
    spotlight.show(answer, visit);
    const why = answer.lat !== null && [
      markedText(text, answer.explanation),
      ...reasons(answer.explanation, spotlight, visit),
    ];
    fill(byId("answer"), verdict(answer), alternatives(answer, visit), why);
  }

  byId("question").onsubmit = async (event) => {
    event.preventDefault();
    // The server drops NUL, which would shift the spans.
    const [text, signal] = [byId("text").value.replaceAll("\0", ""), forAnswer()];
    fill(byId("answer"), element("p.empty", {}, "Locating …"));
    try {
      last = { text, answer: await post("/locate", { text, collection: state.collection, explain: true }, signal) };
      show();
      byId("answer").firstElementChild?.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!signal.aborted) fill(byId("answer"), element("p.empty", {}, error.message));
    }
  };
  byId("text").onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) byId("question").requestSubmit();
  };
  onChange(["collection"], () => {
    forAnswer();
    last = null;
    show();
  });
  return show;
}
