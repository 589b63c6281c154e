// The map itself: land, names, and the streets that the user may turn on.

import { authorisation, get, latest } from "./api.js";
import { byId, colour } from "./dom.js";

export const NOTHING = { type: "FeatureCollection", features: [] };
const FINE_FROM_ZOOM = 4.5;

export async function createMap(basemap) {
  const map = new maplibregl.Map({
    container: "map",
    style: style(),
    center: [10, 25],
    zoom: 1,
    maxZoom: 18,
    dragRotate: false,
    touchPitch: false,
    fadeDuration: 120,
    attributionControl: { customAttribution: "Natural Earth · GeoNames" },
    transformRequest: (url) => ({ url, headers: url.startsWith(`${location.origin}/`) ? authorisation() : {} }),
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new maplibregl.NavigationControl({ showCompass: false }));
  map.addControl(new maplibregl.ScaleControl());
  map.on("styleimagemissing", ({ id }) => drawLabel(map, id));
  await map.once("style.load");

  const [forLabels, streets] = [latest(), byId("streets").firstElementChild];
  let isFine = false;
  async function follow() {
    if (!isFine && map.getZoom() >= FINE_FROM_ZOOM) {
      isFine = true;
      map.getSource("land").setData(`${location.origin}/map/land?detail=fine`);
    }
    const [west, south, east, north] = map.getBounds().toArray().flat();
    const view = { west, south, east, north, zoom: map.getZoom() };
    map.getSource("labels").setData(await get("/map/labels", view, forLabels()));
  }
  map.on("moveend", follow);
  follow();
  streets.checked = false;
  streets.parentElement.title = `Loads map tiles from ${new URL(basemap).host}`;
  streets.onchange = () => showStreets(map, basemap, streets.checked);
  return map;
}

export function fit(map, [west, south, east, north], options = {}) {
  const [low, high] = [south, north].map((lat) => Math.max(-84, Math.min(84, lat)));
  const { clientWidth, clientHeight } = map.getContainer();
  const padding = Math.min(clientWidth, clientHeight) / (east - west > 180 ? 40 : 7);
  map.fitBounds([west, low, east, high], { padding, maxZoom: 11, duration: 700, ...options });
}

function style() {
  const labels = {
    "icon-image": ["get", "label"],
    "icon-padding": 7,
    "symbol-sort-key": ["get", "rank"],
    "icon-anchor": ["case", ["==", ["slice", ["get", "label"], 0, 5], "town:"], "left", "center"],
    "icon-offset": [-5, 0], // puts a town's dot on its point
  };
  const isLake = ["==", ["get", "kind"], "lake"];
  const border = { "line-color": colour("border"), "line-width": 0.7 };
  return {
    version: 8,
    sources: {
      land: { type: "geojson", data: `${location.origin}/map/land`, maxzoom: 9 },
      labels: { type: "geojson", data: NOTHING },
    },
    layers: [
      { id: "sea", type: "background", paint: { "background-color": colour("sea") } },
      { id: "land", type: "fill", source: "land", filter: ["!", isLake], paint: { "fill-color": colour("land") } },
      { id: "lakes", type: "fill", source: "land", filter: isLake, paint: { "fill-color": colour("sea") } },
      { id: "borders", type: "line", source: "land", filter: ["!", isLake], paint: border },
      { id: "labels", type: "symbol", source: "labels", layout: labels },
    ],
  };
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

// The source exists only while it is switched on, so nothing asks its host before.
function showStreets(map, basemap, isShown) {
  for (const id of ["borders", "labels"]) map.setLayoutProperty(id, "visibility", isShown ? "none" : "visible");
  if (!isShown) return map.removeLayer("streets").removeSource("streets");
  const credit = '<a href="https://www.openstreetmap.org/copyright">© OpenStreetMap contributors</a>';
  const attribution = new URL(basemap).host.endsWith("openstreetmap.org") ? credit : new URL(basemap).host;
  map.addSource("streets", { type: "raster", tiles: [basemap], tileSize: 256, maxzoom: 19, attribution });
  map.addLayer({ id: "streets", type: "raster", source: "streets", paint: { "raster-saturation": -0.5 } }, "cells");
}
