// Keeps the map's view in the address. While a document is open, the address keeps the view to return to.

import { get, latest } from "../api.js";
import { isWaiting } from "../panel/collections.js";
import { fit } from "../shared/basemap.js";
import { announce, choose, onChange, selection, state } from "../state.js";

export function followView(map) {
  const forExtent = latest();
  let [noted, isRestoring, awaitsResults] = [null, false, false];
  const view = { box: null, frame }; // the box is that of the list

  // Shows all that the filters keep.
  async function frame(options) {
    // Where a filter is refused, the list says why.
    const { bbox } = state.collection ? await get("/extent", selection(), forExtent()).catch(() => ({})) : {};
    if (bbox && !state.key) fit(map, bbox, options);
    if (bbox && !isWaiting(state.collection)) awaitsResults = false;
  }

  function note() {
    if (state.key || isRestoring) return;
    const { clientWidth, clientHeight } = map.getContainer();
    const current = [viewOf(map), clientWidth, clientHeight].join();
    if (current === noted && state.view) return;
    [noted, view.box] = [current, viewBox(map)];
    choose({ view: viewOf(map) }, { isStep: false });
    announce("box");
  }

  function restore() {
    const [zoom, lat, lon] = (state.view ?? "").split("/").map(Number);
    if (!(zoom >= -2 && Math.abs(lat) <= 90 && Number.isFinite(lon))) return false;
    isRestoring = true;
    if (state.view !== viewOf(map) || map.isMoving()) map.jumpTo({ zoom, center: [lon, lat] });
    isRestoring = false;
    return true;
  }

  if (restore()) view.box = viewBox(map);
  map.on("moveend", note);
  map.on("movestart", ({ originalEvent }) => originalEvent && (awaitsResults = false));
  onChange(["collection", "view", "key"], (changed) => {
    if (state.key) return (awaitsResults = false);
    const isKnown = restore();
    if (changed.includes("collection")) awaitsResults = !isKnown;
    if (isKnown || !changed.includes("collection")) return queueMicrotask(note);
    view.box = null;
    return frame({ duration: 0 });
  });
  // The map follows a new collection while its results come in, until the user takes over.
  onChange(["results"], () => awaitsResults && frame({ duration: 0 }));
  return view;
}

function viewOf(map) {
  const { lat, lng } = map.getCenter().wrap();
  return [map.getZoom().toFixed(2), lat.toFixed(5), lng.toFixed(5)].map(Number).join("/");
}

function viewBox(map) {
  const [[west, south], [east, north]] = map.getBounds().toArray();
  const wrap = (lon) => new maplibregl.LngLat(lon, 0).wrap().lng;
  // The projection ends at 85 degrees, and what lies beyond belongs to the view that reaches its edge.
  const [low, high] = [south < -84.9 ? -90 : south, north > 84.9 ? 90 : north];
  return (east - west >= 359.9 ? [-180, low, 180, high] : [wrap(west), low, wrap(east), high]).join(",");
}
