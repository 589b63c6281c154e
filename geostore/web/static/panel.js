// Which part of the panel shows, and the lists behind Browse and Review.

import { showDetails } from "./detail.js";
import { byId, element } from "./dom.js";
import { ResultList } from "./lists.js";
import { offerLocating } from "./locate.js";
import { choose, onChange, selection, state } from "./state.js";
import { counted } from "./wording.js";

const TABS = ["browse", "review", "locate"];
const MOST_IN_PILE = 200;
const EMPTY_STORE = "Nothing is stored yet. Run `geostore geocode FILE`, or try the Locate tab.";

// Returns the function that lists the results under a click.
export function arrangePanel(map, spotlight) {
  const lists = { browse: new ResultList(byId("browse-list")), review: new ResultList(byId("review-list")) };
  const showLastAnswer = offerLocating(spotlight);
  const caption = byId("browse").firstElementChild;
  let departure = null; // where the user was before opening a document
  let pile = null;

  async function fillList() {
    if (state.key || state.tab === "locate") return;
    if (!state.collection) return lists[state.tab].show([], EMPTY_STORE);
    if (state.tab === "review") {
      const source = byId("review-source").querySelector(":checked").value;
      const filters = source === "unlocated" ? { ...selection(), max_radius_km: null } : selection();
      return lists.review.load("/review", { ...filters, source }, `No ${source} document to review.`);
    }
    caption.textContent = pile ? `${counted(pile.length, "document")} here` : "In view";
    if (!pile) return lists.browse.load("/results", { ...selection(), bbox: viewBox(map) }, "Nothing in view matches.");
    lists.browse.show(pile.slice(0, MOST_IN_PILE));
    if (pile.length > MOST_IN_PILE)
      byId("browse-list").append(element("p.empty", {}, "Zoom in or search to see the rest."));
  }

  async function arrange() {
    for (const tab of TABS) {
      Object.assign(byId(`${tab}-tab`), { ariaSelected: tab === state.tab, tabIndex: tab === state.tab ? 0 : -1 });
      byId(tab).hidden = tab !== state.tab || Boolean(state.key);
    }
    byId("filters").hidden = state.tab === "locate" || Boolean(state.key);
    byId("detail").hidden = !state.key;
    if (state.key) {
      departure ??= { tab: state.tab, collection: state.collection, center: map.getCenter(), zoom: map.getZoom() };
      departure.key = state.key;
      return;
    }
    const from = departure?.tab === state.tab && departure.collection === state.collection && departure;
    departure = null;
    spotlight.clear();
    if (from && state.tab === "browse") map.jumpTo({ center: from.center, zoom: from.zoom }, { isReturn: true });
    if (state.tab === "locate") showLastAnswer();
    await fillList();
    if (from && document.activeElement === document.body) lists[state.tab]?.focus(from.key);
  }

  onChange(["collection", "search", "max_radius_km"], () => (pile = null));
  onChange(["tab", "key"], arrange);
  onChange(["collection", "search", "max_radius_km", "results"], fillList);
  showDetails(spotlight, (key) => lists[state.tab]?.after(key));
  byId("review-source").onchange = fillList;
  map.on("moveend", ({ isReturn }) => {
    if (state.key || state.tab !== "browse" || isReturn) return;
    pile = null;
    fillList();
  });
  offerTabs();

  return (results) => {
    [pile, departure] = [results, null];
    choose({ tab: "browse", key: null });
    fillList();
  };
}

function offerTabs() {
  TABS.forEach((tab, index) => {
    byId(`${tab}-tab`).onclick = () => choose({ tab, key: null });
    byId(`${tab}-tab`).onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[key];
      const other = step && byId(`${TABS[(index + step) % TABS.length]}-tab`);
      other?.click();
      other?.focus();
    };
  });
  addEventListener("keydown", (event) => {
    if (
      event.target.matches("textarea, select, input:not([type=range], [type=radio])") ||
      event.ctrlKey ||
      event.metaKey
    )
      return;
    if (event.key === "Escape") choose({ key: null });
    if (event.key !== "/") return;
    event.preventDefault();
    choose({ key: null, tab: state.tab === "locate" ? "browse" : state.tab });
    byId("search").focus();
  });
}

function viewBox(map) {
  const [[west, south], [east, north]] = map.getBounds().toArray();
  const wrap = (lon) => new maplibregl.LngLat(lon, 0).wrap().lng;
  // The projection ends at 85 degrees, and what lies beyond belongs to the view that reaches its edge.
  const [low, high] = [south < -84.9 ? -90 : south, north > 84.9 ? 90 : north];
  return (east - west >= 359.9 ? [-180, low, 180, high] : [wrap(west), low, wrap(east), high]).join(",");
}
