// A list of results, a page at a time.

import { flatten, get, latest } from "../api.js";
import { button, element, entry, fill } from "../shared/dom.js";
import { offerArrowKeys } from "../shared/lists.js";
import { distance, placeName, titleOf } from "../shared/wording.js";
import { choose } from "../state.js";

const PAGE = 50;
const MOST_KEPT = 1000;

export class ResultList {
  #length = 0;
  #query = "";
  #forPage = latest();

  constructor(container) {
    this.container = container;
    offerArrowKeys(container);
  }

  // `whenEmpty` gives what to show instead of no rows. Returns how many rows there are, if they are all here,
  // or NaN if the list shows an error.
  async load(path, parameters, whenEmpty) {
    const signal = this.#forPage();
    // Loading the same list again keeps it as long as the user has made it.
    const query = JSON.stringify(parameters);
    const limit = Math.max(PAGE, query === this.#query ? Math.min(this.#length, MOST_KEPT) : 0);
    this.#query = query;
    this.container.ariaBusy = true;
    try {
      const { features, next } = await get(path, { ...parameters, limit }, signal);
      const reason = features.length ? null : await whenEmpty();
      signal.throwIfAborted();
      this.show(features.map(flatten), reason, next);
      return next ? null : features.length;
    } catch (error) {
      signal.throwIfAborted();
      this.show([], error.message);
      return NaN;
    }
  }

  show(results, reason, nextPage) {
    const focused = this.container.contains(document.activeElement) && document.activeElement.dataset.key;
    this.#forPage();
    this.#length = 0;
    this.container.ariaBusy = false;
    fill(this.container, results.length ? element("ol.entries") : element("p.empty", {}, reason));
    if (results.length) this.#append(results, nextPage);
    if (focused) this.focus(focused);
  }

  focus(key) {
    (this.container.querySelector(`[data-key="${Number(key)}"]`) ?? this.container.querySelector("button"))?.focus();
  }

  #append(results, nextPage) {
    this.#length += results.length;
    this.container.firstElementChild.append(...results.map(row));
    if (!nextPage) return;
    const more = button("", "Show more", async () => {
      const page = await get(nextPage, {}, this.#forPage());
      more.remove();
      this.#append(page.features.map(flatten), page.next);
      this.focus(page.features[0]?.id);
    });
    this.container.append(more);
  }
}

function row(result) {
  const item = entry({
    sign: Object.assign(element(`i.dot.${result.source}`), { role: "img", ariaLabel: result.source }),
    title: titleOf(result),
    subtitle: placeName(result) || result.note || (result.title && result.excerpt),
    figure: result.radius_km && `± ${distance(result.radius_km)}`,
    onclick: () => choose({ key: result.key }),
  });
  item.firstElementChild.dataset.key = result.key;
  return item;
}
