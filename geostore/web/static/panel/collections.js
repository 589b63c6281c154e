// The store's collections, as `status` last gave them, and the choice between them.

import { byId, fill, notify } from "../shared/dom.js";
import { NO_FILTERS, choose, onChange, state } from "../state.js";

let known = new Map();

export const collectionNames = () => [...known.keys()];
export const isWaiting = (name) => known.get(name)?.queued > 0;

export function resultCount(name) {
  const { examples = 0, predicted = 0, unlocated = 0 } = known.get(name) ?? {};
  return examples + predicted + unlocated;
}

export const openCollection = (collection, options) =>
  choose({ collection, ...NO_FILTERS, view: null, key: null }, options);

export function offerCollections() {
  function show() {
    byId("collection").value = state.collection ?? "";
    byId("download").disabled = !state.collection;
    document.title = state.collection ? `${state.collection} · geostore` : "geostore";
  }
  byId("collection").onchange = ({ target }) => openCollection(target.value).then(show);
  onChange(["collection"], show);
}

export function listCollections(collections) {
  const names = collections.map(({ name }) => name);
  const isSame = names.join("\n") === collectionNames().join("\n") && byId("collection").length;
  known = new Map(collections.map((each) => [each.name, each]));
  if (!isSame) {
    const options = names.length ? names.map((name) => new Option(name, name)) : new Option("No collection yet", "");
    Object.assign(fill(byId("collection"), options), { disabled: !names.length, value: state.collection ?? "" });
  }
  if (names.includes(state.collection) || !(names.length || state.collection)) return;
  if (state.collection) notify(`There is no collection “${state.collection}”.`);
  openCollection(names[0] ?? null, { isStep: false });
}
