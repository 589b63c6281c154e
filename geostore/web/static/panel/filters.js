// The form of filters. Any change applies all of its fields, so that the form and the lists always agree.

import { get, post } from "../api.js";
import { byId, fill, notify } from "../shared/dom.js";
import { counted, distance, placeName } from "../shared/wording.js";
import { FILTERS, NO_FILTERS, activeFilters, choose, onChange, state } from "../state.js";
import { resultCount } from "./collections.js";

const RADII_KM = [0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, null];
const TYPED = FILTERS.filter((field) => field !== "max_radius_km");
const FOLDED = ["area", "source", "since", "until"];
const SLOW_SEARCH_DOCUMENTS = 20_000;
const MOST_AREAS_OFFERED = 300;

export function offerFilters(view) {
  const [form, radius] = [byId("filters"), byId("radius")];

  function apply({ target }) {
    const typed = Object.fromEntries(TYPED.map((field) => [field, byId(field).value.trim() || null]));
    if (!typed.since && !typed.until && target.id !== "date_column" && !state.date_column) typed.date_column = null;
    const isSought = ["search", "area"].some((field) => typed[field] && typed[field] !== state[field]);
    choose(target === radius ? { ...typed, max_radius_km: RADII_KM[radius.value] } : typed);
    if (isSought) view.frame();
  }

  function showRadius(km) {
    radius.ariaValueText = byId("radius-shown").value = km ? `up to ${distance(km)}` : "any";
  }

  form.onchange = apply;
  form.onsubmit = (event) => (event.preventDefault(), apply(event));
  byId("search").oninput = (event) => event.target.value || apply(event);
  byId("search").onfocus = offerIndex;
  byId("area").onfocus = offerAreas;
  byId("build-index").onclick = buildIndex;
  byId("clear-filters").onclick = () => choose(NO_FILTERS);
  radius.max = RADII_KM.length - 1;
  radius.oninput = () => showRadius(RADII_KM[radius.value]);

  onChange(["collection"], () => (byId("index-offer").hidden = true));
  onChange(["collection"], offerDates);
  onChange(["results"], () => byId("dates").hidden && offerDates());
  onChange(["collection", ...FILTERS], () => {
    for (const field of TYPED) byId(field).value = state[field] ?? "";
    if (!state.date_column) byId("date_column").selectedIndex = 0;
    radius.value = RADII_KM.findIndex((km) => km === null || km >= (state.max_radius_km ?? Infinity));
    showRadius(state.max_radius_km);
    byId("clear-filters").hidden = !activeFilters().length;
    if (FOLDED.some((field) => state[field])) byId("more-filters").open = true;
  });
}

async function offerDates() {
  const { collection } = state;
  const { columns } = collection ? await get("/dates", { collection }) : { columns: [] };
  if (collection !== state.collection) return;
  byId("dates").hidden = !columns.length;
  const options = columns.map(
    (name, index) => new Option(name, name, false, index === 0 || name === state.date_column),
  );
  fill(byId("date_column"), options);
}

// A region is named with its country's code, since several countries have a Georgia or a Central.
async function offerAreas() {
  if (!state.collection) return;
  const { groups } = await get("/counts", { collection: state.collection, by: "region" });
  const counts = new Map();
  for (const { country, region, count } of groups.filter((group) => group.country)) {
    for (const name of [placeName({ country }), region && `${region}, ${country}`].filter(Boolean))
      counts.set(name, (counts.get(name) ?? 0) + count);
  }
  const fullest = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MOST_AREAS_OFFERED);
  fill(
    byId("areas"),
    fullest.map(([name, count]) => new Option(counted(count, "document"), name)),
  );
}

async function offerIndex() {
  if (resultCount(state.collection) <= SLOW_SEARCH_DOCUMENTS) return;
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
