// Starts the map that is one file: its points, its list and its popups.

import { NOTHING, createBasemap, fit, outlineLayers, pointLayer, pointsAt } from "../static/basemap.js";
import { button, byId, element, entry, fill } from "../static/dom.js";
import { offerArrowKeys } from "../static/lists.js";
import { counted, distance, number, position } from "../static/wording.js";
import { asExactAsKnown, offerPeriod } from "./period.js";
import { asFeatures, pilesOf, rowsOf, searchTest } from "./rows.js";

const [MOST_LISTED, MOST_IN_POPUP] = [100, 20];
const SOURCES = { given: "Given", predicted: "Predicted", mention: "Place mentioned" };
const NOUNS = { documents: "document", mentions: "mention" };

const data = JSON.parse(byId("data").textContent);
data.days = asExactAsKnown(data.days);
const layers = rowsOf(data);
const isInPeriod = offerPeriod(data.days, data.date_column, updateSoon);
const popup = new maplibregl.Popup({
  anchor: "bottom",
  maxWidth: "min(340px, 90vw)",
  closeOnClick: false,
  focusAfterOpen: false,
});
let layer = data.first_layer in layers ? data.first_layer : (Object.keys(layers)[0] ?? "documents");
let [matching, piles, isStale] = [[], [], true];

// Without WebGL, the search and the list still work.
const map = await drawMap().catch(() => void fill(byId("map"), element("p.empty", {}, "The map needs WebGL.")));
window.geostoreMap = map;
offerArrowKeys(byId("list"));
byId("search").oninput = updateSoon;
byId("layer").hidden = Object.keys(layers).length < 2;
byId("layer").querySelector(`[value=${layer}]`).checked = true;
byId("layer").onchange = ({ target }) => ((layer = target.value), updateSoon());
fill(byId("about"), about());
update();

async function drawMap() {
  const source = (features) => ({ type: "geojson", data: features, maxzoom: 12 });
  const sources = { world: source(data.world), detail: source(data.detail), labels: source(data.labels) };
  const growth = ["interpolate", ["linear"], ["log10", ["get", "count"]], 0, 1, 3, 3.5];
  const drawn = await createBasemap({ ...sources, points: { ...source(NOTHING), maxzoom: 16, buffer: 32 } }, [
    ...outlineLayers("world", ["land", "lakes", "borders"]),
    ...outlineLayers("detail", ["sea", "land", "lakes", "regions", "borders"], "fine-"),
  ]);
  drawn.addLayer({ ...pointLayer(growth), source: "points" });
  fit(drawn, data.box, { duration: 0 });
  drawn.on("moveend", listInView);
  drawn.on("sourcedata", ({ sourceId }) => sourceId === "points" && update());
  drawn.on("idle", update);
  drawn.on(
    "mousemove",
    ({ point }) => (drawn.getCanvas().style.cursor = pointsAt(drawn, point).length ? "pointer" : ""),
  );
  drawn.on("click", ({ point }) => showPopup(pointsAt(drawn, point).flatMap(({ id }) => piles[id] ?? [])));
  return drawn;
}

function updateSoon() {
  isStale = true;
  requestAnimationFrame(update);
}

// A slider moves faster than many points are laid out, so an update waits for the one before.
function update() {
  if (!isStale || (piles.length && map && !map.isSourceLoaded("points"))) return;
  const [rows, isFound] = [layers[layer] ?? [], searchTest(byId("search").value)];
  isStale = false;
  matching = rows.filter((row) => isInPeriod(row.content.day) && isFound(row));
  piles = pilesOf(matching);
  map?.getSource("points").setData(asFeatures(piles));
  popup.remove();
  const all = counted(rows.length, NOUNS[layer]);
  byId("matches").textContent = matching.length === rows.length ? all : `${number(matching.length)} of ${all}`;
  const sources = [...new Set(rows.map(({ source }) => source))].sort();
  fill(
    byId("legend"),
    sources.map((source) => element("span", {}, element(`i.dot.${source}`), SOURCES[source])),
    piles.length < matching.length && element("span.hint", {}, "A larger dot holds several"),
  ).hidden = !sources.length;
  listInView();
}

function listInView() {
  const [[west, south], [east, north]] = map?.getBounds().toArray() ?? [
    [-180, -90],
    [180, 90],
  ];
  const isInView = ({ lat, lon }) => south <= lat && lat <= north && (((lon - west) % 360) + 360) % 360 <= east - west;
  const inView = matching.filter(isInView);
  const entries = inView.slice(0, MOST_LISTED).map((row) =>
    entry({
      sign: element(`i.dot.${row.source}`),
      title: row.content.title || row.content.text.slice(0, 200),
      subtitle: [row.place, row.content.day].filter(Boolean).join(" · "),
      figure: row.radius_km && `± ${distance(row.radius_km)}`,
      onclick: () => showPopup([row]),
    }),
  );
  const showAll = button(".link", "Show on the map", () => fit(map, boxOf(matching)));
  const none = matching.length ? [`None is in view. `, showAll] : "Nothing matches, anywhere.";
  byId("in-view").textContent = `${number(inView.length)} in view`;
  fill(
    byId("list"),
    inView.length ? element("ol.entries", {}, entries) : element("p.empty", {}, none),
    inView.length > MOST_LISTED && element("p.empty", {}, "Zoom in or search to see the rest."),
  );
}

function boxOf(rows) {
  const ends = (end) => ["lon", "lat"].map((axis) => rows.reduce((most, row) => end(most, row[axis]), rows[0][axis]));
  return [...ends(Math.min), ...ends(Math.max)];
}

function showPopup(rows) {
  if (!rows.length || !map) return void popup.remove();
  const articles = rows.slice(0, MOST_IN_POPUP).map(({ content, ...row }) => {
    const facts = [row.place || position(row), row.radius_km && `± ${distance(row.radius_km)}`, content.day];
    return element(
      "article",
      {},
      content.title && element("h3", { dir: "auto" }, content.title),
      element("p.hint", {}, [...facts, SOURCES[row.source].toLowerCase()].filter(Boolean).join(" · ")),
      element("p.text", { dir: "auto" }, content.text),
    );
  });
  const shown = rows.length > MOST_IN_POPUP ? `, of which ${MOST_IN_POPUP} are shown` : "";
  const heading = rows.length > 1 && element("p.caption", {}, `${counted(rows.length, "document")} here${shown}`);
  const content = element("div.popup", { tabIndex: 0 }, heading, articles);
  popup.setLngLat([rows[0].lon, rows[0].lat]).setDOMContent(content).addTo(map);
  return bringIntoView(popup.getElement());
}

function bringIntoView(node) {
  const [inner, outer] = [node, map.getContainer()].map((each) => each.getBoundingClientRect());
  const beyond = (side, margin) => inner[side] - outer[side] + margin;
  map.panBy([Math.min(beyond("left", -8), 0) + Math.max(beyond("right", 8), 0), Math.min(beyond("top", -8), 0)]);
}

function about() {
  const remarks = [
    layers.documents?.some(({ source }) => source === "predicted") &&
      "A predicted point was found from its text, and lies within its ± distance nine times in ten.",
    data.left_out && `Left out for having no position: ${counted(data.left_out, "document")}.`,
    data.text_limit && `The file holds, and searches, the first ${number(data.text_limit)} characters of each text.`,
  ];
  return [...remarks, "Made with geostore."].filter(Boolean).join(" ");
}
