// The Locate tab: a pasted text, answered at once.

import { latest, post } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { alternatives, markedText, reasons, verdict } from "./explanation.js";
import { onChange, state } from "./state.js";

// Returns the function that puts the last answer back on the map.
export function offerLocating(spotlight) {
  const forAnswer = latest();
  let last = null;

  function show() {
    if (state.tab !== "locate" || state.key) return;
    if (!last) return (fill(byId("answer")), spotlight.clear());
    const { text, answer } = last;
    spotlight.show(answer);
    const visit = (point) => spotlight.visit(point);
    const why = answer.lat !== null && [
      markedText(text, answer.explanation),
      ...reasons(answer.explanation, spotlight, visit),
    ];
    fill(byId("answer"), verdict(answer), why, alternatives(answer, visit));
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
