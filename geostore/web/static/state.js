// What the user has chosen. It lives in the address, so that a view can be bookmarked or sent, and Back undoes a step.

export const FILTERS = ["search", "area", "source", "since", "until", "date_column", "max_radius_km"];
export const NO_FILTERS = Object.fromEntries(FILTERS.map((field) => [field, null]));
const FIELDS = ["collection", "tab", "review", ...FILTERS, "view", "key"];
const listeners = [];
let draft = null;

export const state = fromAddress();

export const selection = () => Object.fromEntries(["collection", ...FILTERS].map((field) => [field, state[field]]));
export const activeFilters = () => FILTERS.filter((field) => state[field] && field !== "date_column");

export function onChange(fields, listener) {
  listeners.push({ fields, listener });
}

// The open document's unsaved work: `isUnsaved` tells if there is any, and `settle` asks whether it may be left.
export const guardDraft = (given) => (draft = given);
export const mayLeave = async () => !draft?.isUnsaved() || draft.settle();

// Gives false if the user would rather stay with an unsaved position.
export async function choose(choices, { isStep = true } = {}) {
  if ("key" in choices && choices.key !== state.key && draft?.isUnsaved() && !(await mayLeave())) return false;
  const changed = Object.keys(choices).filter((field) => state[field] !== choices[field]);
  // Going from one document to the next is no step, so that Back always closes the document.
  const isNewEntry = isStep && changed.length && !(state.key && choices.key);
  Object.assign(state, choices);
  if (isNewEntry) history.pushState(null, "", address());
  else history.replaceState(history.state, "", address());
  announce(...changed);
  return true;
}

// Besides the fields there are "results", for when the store has changed, and "box", for the part that is listed.
export function announce(...changed) {
  for (const { fields, listener } of listeners) if (fields.some((field) => changed.includes(field))) listener(changed);
}

export const announceAll = () => announce(...FIELDS);

// After a write, this browser's other tabs need not wait until they next ask the server.
const otherTabs = new BroadcastChannel("results");
otherTabs.onmessage = () => announce("results");

export function announceWrite() {
  otherTabs.postMessage(null);
  announce("results");
}

function address() {
  const kept = FIELDS.filter((field) => state[field]).map((field) => [field, state[field]]);
  return `#${new URLSearchParams(kept)}`.replaceAll("%2F", "/");
}

function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const positive = (field) => (Number(given.get(field)) > 0 ? Number(given.get(field)) : null);
  return {
    ...Object.fromEntries(FIELDS.map((field) => [field, given.get(field) || null])),
    tab: ["review", "locate"].find((tab) => tab === given.get("tab")) ?? "browse",
    review: given.get("review") === "unlocated" ? "unlocated" : null,
    max_radius_km: positive("max_radius_km"),
    key: positive("key"),
  };
}

addEventListener("popstate", async () => {
  const wanted = fromAddress();
  const hasLeft = await choose({ ...wanted, collection: wanted.collection ?? state.collection }, { isStep: false });
  if (!hasLeft) history.pushState(null, "", address());
});
addEventListener("beforeunload", (event) => draft?.isUnsaved() && event.preventDefault());
