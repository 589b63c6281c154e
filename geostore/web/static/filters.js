// The choice of collection, the search and the largest radius.

import { get, latest, post } from "./api.js";
import { fit } from "./backdrop.js";
import { byId, fill, notify } from "./dom.js";
import { choose, onChange, selection, state } from "./state.js";
import { distance } from "./wording.js";

const RADII_KM = [0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, null];
const SLOW_SEARCH_DOCUMENTS = 20_000;

let sizes = new Map();

export function offerFilters(map) {
  const [search, radius, forExtent] = [byId("search"), byId("radius"), latest()];

  async function frame(options) {
    const { bbox } = state.collection ? await get("/extent", selection(), forExtent()) : {};
    if (bbox && !state.key) fit(map, bbox, options);
  }

  function showRadius(km) {
    radius.ariaValueText = byId("radius-shown").value = km ? `up to ${distance(km)}` : "any";
  }

  byId("collection").onchange = ({ target }) => choose({ collection: target.value, key: null, search: "" });
  byId("filters").onsubmit = (event) => {
    event.preventDefault();
    choose({ search: search.value.trim() });
    frame();
  };
  search.oninput = () => search.value || choose({ search: "" });
  search.onfocus = offerIndex;
  byId("build-index").onclick = buildIndex;
  radius.max = RADII_KM.length - 1;
  radius.oninput = () => showRadius(RADII_KM[radius.value]);
  radius.onchange = () => choose({ max_radius_km: RADII_KM[radius.value] });

  onChange(["collection"], () => {
    byId("collection").value = state.collection ?? "";
    byId("index-offer").hidden = true;
    document.title = state.collection ? `${state.collection} · geostore` : "geostore";
    frame({ duration: 0 });
  });
  onChange(["search"], () => (search.value = state.search));
  onChange(["max_radius_km"], () => {
    radius.value = RADII_KM.findIndex((km) => km === null || km >= (state.max_radius_km ?? Infinity));
    showRadius(state.max_radius_km);
  });
}

// Follows the store's collections, as `status` gives them.
export function listCollections(collections) {
  const names = collections.map(({ name }) => name);
  const isSame = names.join("\n") === [...sizes.keys()].join("\n") && byId("collection").length;
  sizes = new Map(
    collections.map((each) => [each.name, each.examples + each.predicted + each.unlocated + each.queued]),
  );
  if (!isSame) {
    fill(
      byId("collection"),
      names.length ? names.map((name) => new Option(name, name)) : new Option("No collection yet", ""),
    );
    Object.assign(byId("collection"), { disabled: !names.length, value: state.collection ?? "" });
  }
  if (names.includes(state.collection) || !(names.length || state.collection)) return;
  if (state.collection) notify(`There is no collection “${state.collection}”.`);
  choose({ collection: names[0] ?? null, key: null });
}

async function offerIndex() {
  if (!(sizes.get(state.collection) > SLOW_SEARCH_DOCUMENTS)) return;
  const { collections } = await get("/collections");
  byId("index-offer").hidden = collections.some(
    ({ name, has_text_index }) => name === state.collection && has_text_index,
  );
}

async function buildIndex({ target }) {
  Object.assign(target, { disabled: true, textContent: "Building …" });
  try {
    await post("/text-index", { collection: state.collection });
    byId("index-offer").hidden = true;
    notify("The texts are indexed.");
  } finally {
    Object.assign(target, { disabled: false, textContent: "Build the index" });
  }
}
