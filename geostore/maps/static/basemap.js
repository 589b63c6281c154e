// The map beneath the results: land, lakes, borders and names, and how points look on it.

import { colour } from "./dom.js";

export const NOTHING = { type: "FeatureCollection", features: [] };
const REACH_PX = 6;

// `layers` lie between the sea and the names. The source "labels" is the caller's to give.
export async function createBasemap(sources, layers, options = {}) {
  const sea = { id: "sea", type: "background", paint: { "background-color": colour("sea") } };
  const map = new maplibregl.Map({
    container: "map",
    style: { version: 8, sources, layers: [sea, ...layers, labelLayer()] },
    center: [10, 25],
    zoom: 1,
    maxZoom: 18,
    dragRotate: false,
    touchPitch: false,
    fadeDuration: 120,
    attributionControl: { compact: false, customAttribution: "Natural Earth · GeoNames" },
    ...options,
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
  map.addControl(new maplibregl.ScaleControl({ maxWidth: 80 }));
  map.on("styleimagemissing", ({ id }) => drawLabel(map, id));
  await map.once("style.load");
  return map;
}

// One layer for each kind of outline in a source.
export function outlineLayers(source, kinds, prefix = "") {
  const looks = {
    sea: { type: "fill", paint: { "fill-color": colour("sea"), "fill-antialias": false } },
    land: { type: "fill", paint: { "fill-color": colour("land") } },
    lakes: { type: "fill", paint: { "fill-color": colour("sea") } },
    regions: { type: "line", paint: { "line-color": colour("region"), "line-width": 0.7 } },
    borders: { type: "line", paint: { "line-color": colour("border"), "line-width": 0.7 } },
  };
  return kinds.map((kind) => ({ id: prefix + kind, source, filter: ["==", ["get", "kind"], kind], ...looks[kind] }));
}

// Predictions lie on top of the examples, since they are what people come to check.
export function pointLayer(growth = 1) {
  const isGiven = ["==", ["get", "source"], "given"];
  const sizes = [0, ["*", 3.2, growth], 6, ["*", 4.2, growth], 12, ["*", 6, growth]];
  const paint = {
    "circle-color": ["match", ["get", "source"], ...["given", "mention"].flatMap(withColour), colour("predicted")],
    "circle-radius": ["interpolate", ["linear"], ["zoom"], ...sizes],
    "circle-stroke-color": colour("land"),
    "circle-stroke-width": 1,
  };
  return { id: "points", type: "circle", paint, layout: { "circle-sort-key": ["case", isGiven, 0, 1] } };
}

// The points under a pixel, or else those near it.
export function pointsAt(map, { x, y }) {
  const corner = (reach) => [x + reach, y + reach];
  const near = (reach) => map.queryRenderedFeatures([corner(-reach), corner(reach)], { layers: ["points"] });
  const found = near(0.5).length ? near(0.5) : near(REACH_PX);
  return [...new Map(found.map((point) => [point.id, point])).values()];
}

export function fit(map, [west, south, east, north], options = {}) {
  const [low, high] = [south, north].map((lat) => Math.max(-84, Math.min(84, lat)));
  const { clientWidth, clientHeight } = map.getContainer();
  const padding = Math.min(clientWidth, clientHeight) / (east - west > 180 ? 40 : 7);
  map.fitBounds([west, low, east, high], { padding, maxZoom: 11, duration: 700, ...options });
}

const withColour = (name) => [name, colour(name)];

function labelLayer() {
  const layout = {
    "icon-image": ["get", "label"],
    "icon-padding": 7,
    "symbol-sort-key": ["get", "rank"],
    "icon-anchor": ["case", ["==", ["slice", ["get", "label"], 0, 5], "town:"], "left", "center"],
    "icon-offset": [-5, 0], // puts a town's dot on its point
  };
  const filter = ["all", [">=", ["zoom"], ["get", "from_zoom"]], ["<", ["zoom"], ["get", "to_zoom"]]];
  return { id: "labels", type: "symbol", source: "labels", layout, filter };
}

// Names are drawn with the browser's own fonts, which cover every script and need no download.
function drawLabel(map, id) {
  const [isTown, name] = [id.startsWith("town:"), id.slice(id.indexOf(":") + 1)];
  const [text, left, pixelRatio] = isTown ? [name, 11, 2] : [name.toUpperCase(), 3, 2];
  const font = isTown
    ? { font: "12px system-ui, sans-serif" }
    : { font: "600 10px system-ui, sans-serif", letterSpacing: "1px" };
  const pen = Object.assign(document.createElement("canvas").getContext("2d", { willReadFrequently: true }), font);
  const [width, height] = [Math.ceil(pen.measureText(text).width + left + 3) * pixelRatio, 18 * pixelRatio];
  Object.assign(pen.canvas, { width, height });
  Object.assign(pen, font, { textBaseline: "middle", lineJoin: "round", lineWidth: 3 });
  Object.assign(pen, { strokeStyle: colour("land"), fillStyle: colour("muted") });
  pen.scale(pixelRatio, pixelRatio);
  pen.strokeText(text, left, 9.5);
  pen.fillText(text, left, 9.5);
  if (isTown) pen.fillRect(3.5, 7.5, 3, 3);
  map.addImage(id, pen.getImageData(0, 0, width, height), { pixelRatio });
}
