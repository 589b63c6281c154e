// Starts the page.

import { get } from "./api.js";
import { showDetails } from "./card/detail.js";
import { offerDownload } from "./files/download.js";
import { offerUpload } from "./files/upload.js";
import { createMap } from "./map/backdrop.js";
import { showResults } from "./map/points.js";
import { Spotlight } from "./map/spotlight.js";
import { followView } from "./map/view.js";
import { listCollections, offerCollections } from "./panel/collections.js";
import { offerFilters } from "./panel/filters.js";
import { showLists } from "./panel/lists.js";
import { followMatches } from "./panel/matches.js";
import { followProgress } from "./panel/progress.js";
import { arrangeTabs } from "./panel/tabs.js";
import { byId, element, fill, notify } from "./shared/dom.js";
import { announceAll } from "./state.js";

// Any call that fails and has no better place to say so says it here.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "AbortError") event.preventDefault();
  else notify(event.reason?.message ?? "Something failed.");
});

async function start() {
  const [status, settings] = [await get("/status"), await get("/map/settings")];
  listCollections(status.collections);
  const map = await createMap(settings.basemap).catch(() => {
    throw new Error("The map needs WebGL, which is turned off in this browser.");
  });
  const [spotlight, view] = [new Spotlight(map), followView(map)];
  const countMatches = followMatches();
  arrangeTabs(map, spotlight);
  const lists = showLists(view, countMatches);
  showResults(map, lists.showPile);
  showDetails(spotlight, lists.following);
  offerCollections();
  offerFilters(view);
  offerUpload(settings.max_upload_bytes);
  offerDownload(view);
  followProgress(status);
  announceAll();
  return map;
}

export const map = await start().catch((error) => {
  fill(byId("scroller"), element("p.empty", { role: "alert" }, error.message));
});
