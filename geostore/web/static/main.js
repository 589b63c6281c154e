// Starts the page.

import { get } from "./api.js";
import { createMap } from "./backdrop.js";
import { byId, element, fill, notify } from "./dom.js";
import { listCollections, offerFilters } from "./filters.js";
import { arrangePanel } from "./panel.js";
import { showResults } from "./points.js";
import { followProgress } from "./progress.js";
import { Spotlight } from "./spotlight.js";
import { announceAll } from "./state.js";

// Any call that fails and has no better place to say so says it here.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "AbortError") event.preventDefault();
  else notify(event.reason?.message ?? "Something failed.");
});

async function start() {
  const [status, { basemap }] = [await get("/status"), await get("/map/settings")];
  listCollections(status.collections);
  const map = await createMap(basemap).catch(() => {
    throw new Error("The map needs WebGL, which is turned off in this browser.");
  });
  const showPile = arrangePanel(map, new Spotlight(map));
  showResults(map, showPile);
  offerFilters(map);
  followProgress(status);
  announceAll();
  return map;
}

export const map = await start().catch((error) => {
  fill(byId("scroller"), element("p.empty", { role: "alert" }, error.message));
});
