// The collection on the map: points, or cells with counts where there are too many.

import { noteOutage, withQuery } from "../api.js";
import { pointLayer, pointsAt } from "../shared/basemap.js";
import { byId, colour, notify } from "../shared/dom.js";
import { counted, titleOf } from "../shared/wording.js";
import { FILTERS, choose, onChange, selection, state } from "../state.js";

const tiles = () => [location.origin + withQuery("/tiles/{z}/{x}/{y}.mvt", selection())];

// `showPile` takes the results under a click, when there are several.
export function showResults(map, showPile) {
  map.addSource("results", { type: "vector", tiles: tiles(), maxzoom: 18 });
  const points = { ...pointLayer(), source: "results", "source-layer": "results" };
  map.addLayer(cellLayer(), "borders").addLayer(points);

  function reload() {
    if (state.collection) map.getSource("results").setTiles(tiles());
    for (const id of ["cells", "points"])
      map.setLayoutProperty(id, "visibility", state.collection ? "visible" : "none");
  }
  onChange(["collection", ...FILTERS], reload);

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
  map.on("error", tellOf);
  map.on("mousemove", ({ point }) => describe(map, point));
  map.on("mouseout", () => (byId("tooltip").hidden = true));
  map.on("movestart", () => (byId("tooltip").hidden = true));
  map.on("click", ({ point, lngLat, originalEvent }) => {
    if (originalEvent.target !== map.getCanvas()) return;
    const found = resultsAt(map, point);
    if (found.length === 1) choose({ key: found[0].key });
    else if (found.length) showPile(found);
    else if (cellAt(map, point)) map.easeTo({ center: lngLat, zoom: map.getZoom() + 2 }, { originalEvent });
  });
}

function tellOf({ sourceId, error }) {
  if (error.message === "AbortError") return; // the tile had left the view
  if (sourceId === "streets") notify("The street tiles cannot be loaded. The rest of the map works without them.");
  if (sourceId !== "results" || [404, 422].includes(error.status)) return; // the panel explains these
  if (error.status !== 500) noteOutage();
  notify("Part of the map could not be loaded.");
}

function cellLayer() {
  const shades = [0, colour("few"), 2, colour("some"), 4, colour("many")];
  const paint = {
    "fill-color": ["interpolate", ["linear"], ["log10", ["get", "count"]], ...shades],
    "fill-opacity": 0.78,
    "fill-antialias": false,
  };
  return { id: "cells", type: "fill", source: "results", "source-layer": "cells", paint };
}

const resultsAt = (map, point) => pointsAt(map, point).map(({ id, properties }) => ({ ...properties, key: id }));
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
