// What the user has chosen. It lives in the address, so that a view can be bookmarked or sent.

const FIELDS = ["collection", "tab", "search", "max_radius_km", "key"];
const listeners = [];

export const state = fromAddress();

export const selection = () => ({
  collection: state.collection,
  search: state.search,
  max_radius_km: state.max_radius_km,
});

export function onChange(fields, listener) {
  listeners.push({ fields, listener });
}

export function choose(choices) {
  const changed = Object.keys(choices).filter((field) => state[field] !== choices[field]);
  Object.assign(state, choices);
  const kept = FIELDS.filter((field) => state[field]).map((field) => [field, state[field]]);
  history.replaceState(null, "", `#${new URLSearchParams(kept)}`);
  announce(...changed);
}

// Besides the fields there is "results", for when the store has changed.
export function announce(...changed) {
  for (const { fields, listener } of listeners) if (fields.some((field) => changed.includes(field))) listener();
}

export const announceAll = () => announce(...FIELDS);

function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const positive = (field) => (Number(given.get(field)) > 0 ? Number(given.get(field)) : null);
  return {
    collection: given.get("collection"),
    tab: ["review", "locate"].find((tab) => tab === given.get("tab")) ?? "browse",
    search: given.get("search") ?? "",
    max_radius_km: positive("max_radius_km"),
    key: positive("key"),
  };
}

addEventListener("hashchange", () => choose(fromAddress()));
