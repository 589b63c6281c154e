// What Browse and Review list, why a list is empty, and which document follows another.

import { get, latest } from "../api.js";
import { button, byId, element } from "../shared/dom.js";
import { counted, number } from "../shared/wording.js";
import { FILTERS, NO_FILTERS, activeFilters, choose, onChange, selection, state } from "../state.js";
import { isWaiting } from "./collections.js";
import { ResultList } from "./result-list.js";

const MOST_IN_PILE = 200;
const EMPTY_STORE = "Nothing is stored yet. Drop a file on this page, or try the Locate tab.";
const NOT_YET = "The documents are being located.";

export function showLists(view, countMatches) {
  const lists = { browse: new ResultList(byId("browse-list")), review: new ResultList(byId("review-list")) };
  const [caption, forCount] = [byId("browse").firstElementChild, latest()];
  let [pile, lastOpened] = [null, null];

  const reviewed = () => state.review ?? "predicted";
  const toBrowse = () => ({ ...selection(), bbox: state.source === "unlocated" ? null : view.box });
  const toReview = () => ({ ...selection(), source: reviewed() });

  async function fillBrowse() {
    const [signal, wanted] = [forCount(), toBrowse()];
    if (pile) {
      caption.textContent = `${counted(pile.length, "document")} here`;
      lists.browse.show(pile.slice(0, MOST_IN_PILE));
      const more = pile.length > MOST_IN_PILE && element("p.empty", {}, "Zoom in or search to see the rest.");
      return more && byId("browse-list").append(more);
    }
    const length = await lists.browse.load("/results", wanted, () => whyNoneInView(countMatches, view));
    const count = length ?? (await get("/counts", wanted, signal)).total;
    caption.textContent = Number.isNaN(count) ? "Not listed" : `${number(count)} ${wanted.bbox ? "in view" : "listed"}`;
    return undefined;
  }

  function fillReview() {
    byId("review-source").querySelector(`[value=${reviewed()}]`).checked = true;
    if (state.source && state.source !== reviewed()) return lists.review.show([], noMatch());
    const whyNone = () => (activeFilters().length ? noMatch() : `No ${reviewed()} document is left to review.`);
    return lists.review.load("/review", toReview(), () => (isWaiting(state.collection) ? NOT_YET : whyNone()));
  }

  async function fillList() {
    lastOpened = state.key ?? lastOpened;
    if (state.key || state.tab === "locate") return;
    if (!state.collection) return void lists[state.tab].show([], EMPTY_STORE);
    await (state.tab === "review" ? fillReview() : fillBrowse());
    if (lastOpened && document.activeElement === document.body) lists[state.tab]?.focus(lastOpened);
    lastOpened = null;
  }

  // `reviewPlace` is the key and radius of the last document of the review that was open.
  async function following(key, reviewPlace) {
    const place = state.tab === "browse" ? (pile ?? []).findIndex((result) => result.key === key) : -1;
    if (place >= 0) return pile[place + 1]?.key;
    const page =
      state.tab === "review"
        ? await get("/review", {
            ...toReview(),
            after: reviewPlace?.key,
            after_radius_km: reviewPlace?.radius,
            limit: 1,
          })
        : await get("/results", { ...toBrowse(), after: key, limit: 1 });
    return page.features[0]?.id;
  }

  async function showPile(results) {
    if (!(await choose({ tab: "browse", key: null }))) return;
    pile = results;
    fillList();
  }

  onChange(["collection", ...FILTERS, "view"], () => (pile = null));
  onChange(["collection", ...FILTERS, "tab", "review", "key", "results"], fillList);
  onChange(["box"], () => state.tab === "browse" && fillList());
  byId("review-source").onchange = ({ target }) =>
    choose({ review: target.value === "unlocated" ? "unlocated" : null });
  return { following, showPile };
}

const noMatch = () => [
  "No document matches, anywhere. ",
  button(".link", "Clear the filters", () => choose(NO_FILTERS)),
];

async function whyNoneInView(countMatches, view) {
  const { total, located } = await countMatches();
  if (located) {
    const elsewhere = `None is in view, and ${number(located)} ${located === 1 ? "is" : "are"} elsewhere. `;
    return [elsewhere, button(".link", "Show on the map", () => view.frame())];
  }
  if (isWaiting(state.collection)) return NOT_YET;
  if (total) return ["None has a position. ", button(".link", "List them", () => choose({ source: "unlocated" }))];
  return activeFilters().length ? noMatch() : "This collection has no documents.";
}
