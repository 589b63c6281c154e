// The collection on the map: points, or cells with counts where there are too many.

import { withQuery } from "./api.js";
import { byId, colour, notify } from "./dom.js";
import { choose, onChange, selection, state } from "./state.js";
import { counted, titleOf } from "./wording.js";

const REACH_PX = 6;

const tiles = () => [location.origin + withQuery("/tiles/{z}/{x}/{y}.mvt", selection())];

// `showPile` takes the results under a click, when there are several.
export function showResults(map, showPile) {
  map.addSource("results", { type: "vector", tiles: tiles(), maxzoom: 18 });
  const [cells, points] = layers();
  map.addLayer(cells, "borders").addLayer(points);

  function reload() {
    if (state.collection) map.getSource("results").setTiles(tiles());
    for (const { id } of [cells, points])
      map.setLayoutProperty(id, "visibility", state.collection ? "visible" : "none");
  }
  onChange(["collection", "search", "max_radius_km"], reload);

  // While a queue drains, results change faster than slow tiles load, and each reload would cancel the last.
  let isStale = false;
  function catchUp() {
    if (!isStale || !map.isSourceLoaded("results")) return;
    isStale = false;
    reload();
  }
  onChange(["results"], () => {
    isStale = true;
    catchUp();
  });
  map.on("idle", catchUp);

  map.on("idle", () => (byId("ramp").hidden = !map.queryRenderedFeatures({ layers: ["cells"] }).length));
  map.on("error", ({ sourceId, error }) => {
    if (error.message === "AbortError") return; // the tile had left the view
    if (sourceId === "streets") notify("The street tiles cannot be loaded. The rest of the map works without them.");
    else if (sourceId === "results" && error.status !== 404) notify("Part of the map could not be loaded.");
  });
  map.on("mousemove", ({ point }) => describe(map, point));
  map.on("mouseout", () => (byId("tooltip").hidden = true));
  map.on("movestart", () => (byId("tooltip").hidden = true));
  map.on("click", ({ point, lngLat, originalEvent }) => {
    if (originalEvent.target !== map.getCanvas()) return;
    const found = resultsAt(map, point);
    if (found.length === 1) choose({ key: found[0].key });
    else if (found.length) showPile(found);
    else if (cellAt(map, point)) map.easeTo({ center: lngLat, zoom: map.getZoom() + 2 });
  });
}

function layers() {
  const shades = [0, colour("few"), 2, colour("some"), 4, colour("many")];
  const cells = {
    "fill-color": ["interpolate", ["linear"], ["log10", ["get", "count"]], ...shades],
    "fill-opacity": 0.78,
    "fill-antialias": false,
  };
  const isGiven = ["==", ["get", "source"], "given"];
  const points = {
    "circle-color": ["case", isGiven, colour("given"), colour("predicted")],
    "circle-radius": ["interpolate", ["linear"], ["zoom"], 0, 3.2, 6, 4.2, 12, 6],
    "circle-stroke-color": colour("land"),
    "circle-stroke-width": 1,
  };
  const layout = { visibility: "none" };
  return [
    { id: "cells", type: "fill", source: "results", "source-layer": "cells", paint: cells, layout },
    { id: "points", type: "circle", source: "results", "source-layer": "results", paint: points, layout },
  ];
}

function resultsAt(map, { x, y }) {
  const near = (reach) =>
    map.queryRenderedFeatures(
      [
        [x - reach, y - reach],
        [x + reach, y + reach],
      ],
      { layers: ["points"] },
    );
  const found = near(0.5).length ? near(0.5) : near(REACH_PX);
  return [...new Map(found.map(({ id, properties }) => [id, { ...properties, key: id }])).values()];
}

const cellAt = (map, point) => map.queryRenderedFeatures(point, { layers: ["cells"] })[0]?.properties;

function describe(map, point) {
  const [found, cell, tooltip] = [resultsAt(map, point), cellAt(map, point), byId("tooltip")];
  const count = found.length || cell?.count;
  map.getCanvas().style.cursor = count ? "pointer" : "";
  tooltip.hidden = !count;
  if (!count) return;
  tooltip.textContent = found.length === 1 ? titleOf(found[0]) : counted(count, "document");
  tooltip.style.left = `${Math.min(point.x + 12, map.getContainer().clientWidth - tooltip.offsetWidth - 6)}px`;
  tooltip.style.top = `${point.y + 14}px`;
}
