// The open document's card: it loads the document, keeps it current, and leads to the next.

import { flatten, get, latest } from "../api.js";
import { button, byId, element, fill, isTyping, notify } from "../shared/dom.js";
import { choose, guardDraft, mayLeave, onChange, state } from "../state.js";
import { describeDocument } from "./contents.js";
import { Correction } from "./correction.js";

const SHARED_ID = "Another document has this id, and corrections go to that one. Move this example in its own file.";
const WAITING_POLL_MS = 1000;

const fingerprint = ({ key, version, source, lat, lon, radius_km, mentions }) =>
  JSON.stringify([key, version, source, lat, lon, radius_km, mentions?.length]);

// `following` gives the key after a key in the list that the user came from, if there is one.
export function showDetails(spotlight, following) {
  const [panel, forDocument, forReasons] = [byId("detail"), latest(), latest()];
  let [shown, correction, isUnlocked, timer] = [null, null, false, null];

  async function goOn() {
    const { key } = state;
    if (!(await mayLeave())) return;
    const next = await following(key, history.state?.reviewPlace);
    if (key !== state.key) return;
    if (!next) notify("That was the last document of the list.");
    choose({ key: next ?? null });
  }

  const back = button(".link", "← Back", () => choose({ key: null }));
  const next = button(".link", "Next →", goOn);
  const navigation = element("div.row.navigation", {}, back, next);

  function clear(...content) {
    forReasons();
    [shown, correction] = [null, null];
    guardDraft(null);
    fill(panel, content.length && navigation, ...content);
  }

  async function load() {
    const signal = forDocument();
    clearTimeout(timer);
    if (!state.key) return;
    try {
      const result = flatten(await get(`/results/${state.key}`, {}, signal));
      if (!shown || fingerprint(shown) !== fingerprint(result)) show(result);
    } catch (error) {
      if (signal.aborted || (shown && error.status !== 404)) return; // an outage leaves the card as it is
      spotlight.clear();
      clear(element("p.empty", {}, error.message));
      if (error.isPassing) timer = setTimeout(load, WAITING_POLL_MS);
    }
  }

  function show(result) {
    const [isNew, before, hadFocus] = [!shown, correction, panel.contains(document.activeElement)];
    shown = result;
    keepReviewPlace(result);
    const pick = (point) => (correction ? correction.propose(point) : spotlight.visit(point));
    const pin = spotlight.show(result, pick, { moveCamera: isNew });
    // Browsing changes nothing: outside the review, the user first asks to correct.
    const isEditable = result.correctable && (isUnlocked || state.tab === "review");
    correction = isEditable ? new Correction(result, pin, spotlight, goOn) : null;
    guardDraft(correction);
    const controls = correction?.controls ?? (result.correctable ? unlocker() : element("p.hint", {}, SHARED_ID));
    fill(panel, navigation, describeDocument(result, spotlight, pick, forReasons()), controls);
    if (before) correction?.takeOver(before);
    if (isNew) byId("scroller").scrollTop = 0;
    if (isNew) panel.querySelector("h2").focus({ preventScroll: true });
    else if (hadFocus && !panel.contains(document.activeElement)) next.focus({ preventScroll: true });
  }

  function unlocker() {
    const unlock = () => {
      isUnlocked = true;
      show(shown);
      correction.focus();
    };
    return element("div.actions.correction", {}, button("", "Correct this document", unlock));
  }

  onChange(["key", "tab"], () => {
    isUnlocked = false;
    next.hidden = state.tab === "locate";
    clear();
    load();
  });
  onChange(["results"], load);
  document.addEventListener("visibilitychange", () => document.hidden || load());
  addEventListener("keydown", (event) => {
    if (!state.key || document.querySelector("dialog[open]") || event.repeat) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) correction?.confirm();
    else if (isTyping(event)) return;
    else if (event.key === "n" && !next.hidden) goOn();
    else panel.querySelectorAll(".alternatives .entry")[event.key - 1]?.click();
  });
}

// A reviewed document leaves the review, so its place there is kept in the history, which outlasts a reload.
function keepReviewPlace({ key, source, verdict, radius_km }) {
  if (source === (state.review ?? "predicted") && !verdict)
    history.replaceState({ reviewPlace: { key, radius: radius_km } }, "");
}
