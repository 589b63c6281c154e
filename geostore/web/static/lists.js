// Lists of results, a page at a time.

import { flatten, get, latest } from "./api.js";
import { button, element, entry, fill } from "./dom.js";
import { choose } from "./state.js";
import { distance, placeName, titleOf } from "./wording.js";

const PAGE = 50;
const MOST_KEPT = 1000;

export class ResultList {
  #keys = [];
  #query = "";
  #forPage = latest();

  constructor(container) {
    this.container = container;
    container.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const buttons = [...container.querySelectorAll("button")];
      if (step) event.preventDefault();
      if (step) buttons[buttons.indexOf(event.target) + step]?.focus();
    });
  }

  async load(path, parameters, whenEmpty) {
    const signal = this.#forPage();
    // Loading the same list again keeps it as long as the user has made it.
    const query = JSON.stringify(parameters);
    const limit = Math.max(PAGE, query === this.#query ? Math.min(this.#keys.length, MOST_KEPT) : 0);
    this.#query = query;
    this.container.ariaBusy = true;
    try {
      const page = await get(path, { ...parameters, limit }, signal);
      this.show(page.features.map(flatten), whenEmpty, page.next);
    } catch (error) {
      if (!signal.aborted) this.show([], error.message);
    }
  }

  show(results, whenEmpty, nextPage) {
    const focused = this.container.contains(document.activeElement) && document.activeElement.dataset.key;
    this.#forPage();
    this.#keys = [];
    this.container.ariaBusy = false;
    fill(this.container, results.length ? element("ol.entries") : element("p.empty", {}, whenEmpty));
    if (results.length) this.#append(results, nextPage);
    if (focused) this.focus(focused);
  }

  after(key) {
    return this.#keys.includes(key) ? this.#keys[this.#keys.indexOf(key) + 1] : undefined;
  }

  focus(key) {
    (this.container.querySelector(`[data-key="${Number(key)}"]`) ?? this.container.querySelector("button"))?.focus();
  }

  #append(results, nextPage) {
    this.#keys.push(...results.map((result) => result.key));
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
