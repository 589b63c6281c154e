// The field "Move to". It takes a position, or a name whose matches the user chooses from. It never guesses.

import { get, latest } from "../api.js";
import { element, entry, fill } from "../shared/dom.js";
import { offerArrowKeys } from "../shared/lists.js";
import { placeName, position } from "../shared/wording.js";

export class Finder {
  #forMatches = latest();
  #used = ""; // what was typed when the pin last moved

  constructor(onFound) {
    const placeholder = "Type a place, or lat, lon";
    this.onFound = onFound;
    this.field = element("input", { type: "text", placeholder, ariaLabel: "Move to", maxLength: 300, required: true });
    this.matches = element("div.matches", { ariaLive: "polite" });
    offerArrowKeys(this.matches);
    const onsubmit = (event) => (event.preventDefault(), this.find());
    this.form = element("form.row", { onsubmit }, this.field, element("button", {}, "Move"));
  }

  // What is typed, unless the pin has moved since.
  get unused() {
    return this.field.value.trim() === this.#used ? "" : this.field.value.trim();
  }

  markUsed() {
    this.#forMatches();
    this.#used = this.field.value.trim();
    fill(this.matches);
  }

  clear() {
    this.field.value = "";
    this.markUsed();
  }

  async find() {
    const [typed, signal] = [this.field.value.trim(), this.#forMatches()];
    try {
      const { position, places } = await get("/map/find", { typed }, signal);
      if (position) this.onFound(position);
      else if (places.length === 1 && places[0].exact) this.#choose(places[0]);
      else if (places.length) this.#offer(places);
      else this.#refuse(`No place is called “${typed}”. Try a town near it, or lat, lon.`);
    } catch (error) {
      if (!signal.aborted) this.#refuse(error.message);
    }
  }

  #offer(places) {
    const entries = places.map((place) =>
      entry({
        title: nameOf(place),
        subtitle: [place.kind, place.county, position(place), !place.exact && "spelt otherwise"]
          .filter(Boolean)
          .join(" · "),
        onclick: () => this.#choose(place),
      }),
    );
    fill(this.matches, element("p.hint", {}, "Which one?"), element("ol.entries", {}, entries));
    this.matches.querySelector("button").focus();
  }

  #choose(place) {
    this.field.focus({ preventScroll: true });
    this.onFound({ ...place, label: nameOf(place) });
  }

  #refuse(message) {
    fill(this.matches, element("p.hint.trouble", {}, message));
  }
}

const nameOf = (place) => placeName({ ...place, place: place.name });
