// The outlines and names that follow the view, and the streets that the user may turn on.

import { authorisation, get, latest } from "../api.js";
import { NOTHING, createBasemap, outlineLayers } from "../shared/basemap.js";
import { byId } from "../shared/dom.js";

const [REGIONS_FROM_ZOOM, FINE_FROM_ZOOM] = [3.5, 4.5];

export async function createMap(basemap) {
  const sources = {
    countries: { type: "geojson", data: `${location.origin}/map/countries`, maxzoom: 9 },
    regions: { type: "geojson", data: NOTHING },
    labels: { type: "geojson", data: NOTHING },
  };
  const [land, lakes, borders] = outlineLayers("countries", ["land", "lakes", "borders"]);
  const map = await createBasemap(sources, [land, lakes, ...outlineLayers("regions", ["regions"]), borders], {
    transformRequest: (url) => ({ url, headers: url.startsWith(`${location.origin}/`) ? authorisation() : {} }),
  });

  const [forView, streets] = [latest(), byId("streets").firstElementChild];
  let isFine = false;
  async function follow() {
    const [zoom, signal] = [map.getZoom(), forView()];
    if (!isFine && zoom >= FINE_FROM_ZOOM) {
      isFine = true;
      map.getSource("countries").setData(`${location.origin}/map/countries?detail=fine`);
    }
    const [west, south, east, north] = map.getBounds().toArray().flat();
    const box = { west, south, east, north };
    map.getSource("labels").setData(await get("/map/labels", { ...box, zoom }, signal));
    map.getSource("regions").setData(zoom >= REGIONS_FROM_ZOOM ? await get("/map/regions", box, signal) : NOTHING);
  }
  map.on("moveend", follow);
  follow();
  streets.checked = false;
  streets.parentElement.title = `Loads map tiles from ${new URL(basemap).host}`;
  streets.onchange = () => showStreets(map, basemap, streets.checked);
  return map;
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
