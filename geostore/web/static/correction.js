// Moving a document to its right place, by dragging, by keys or by name.

import { post, remove } from "./api.js";
import { button, element, notify } from "./dom.js";
import { announce } from "./state.js";
import { position } from "./wording.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const COORDINATES = /^\s*([-+]?\d+(?:\.\d+)?)\s*[,;\s]\s*([-+]?\d+(?:\.\d+)?)\s*$/;

export class Correction {
  // `pin` is undefined for an unlocated result. `onSettled` hears of each change that the store took.
  constructor(result, pin, spotlight, onSettled) {
    Object.assign(this, { result, pin, spotlight, onSettled, map: spotlight.map });
    this.saver = button("", "It is right here", () => this.#save());
    this.saver.hidden = result.source !== "predicted";
    if (pin) this.#makeMovable();
  }

  controls() {
    const placeholder = this.pin ? "Drag the pin, or type a place or lat, lon" : "Type its place, or lat, lon";
    const target = element("input", { type: "text", placeholder, ariaLabel: "Move to", required: true });
    const onsubmit = (event) => (event.preventDefault(), this.#search(target.value));
    const mover = button("", this.pin ? "Move the pin by keys" : "Drop a pin on the map", () => this.#takePin());
    const undoer = this.result.corrected && button("", "Undo the correction", () => this.#undo());
    return element(
      "div.stack.correction",
      { role: "group", ariaLabel: "Correct the position" },
      element("form.row", { onsubmit }, target, element("button", {}, "Move")),
      element("div.actions", {}, this.saver, undoer, mover),
    );
  }

  // Moves the pin, and leaves the saving to the user.
  propose(point) {
    this.#place([point.lon, point.lat]);
    this.spotlight.visit(point);
    this.saver.focus();
  }

  #place(lngLat) {
    if (!this.pin) {
      this.pin = this.spotlight.addPin({ lat: 0, lon: 0, source: "predicted" });
      this.#makeMovable();
    }
    this.pin.setLngLat(lngLat);
    Object.assign(this.saver, { hidden: false, className: "primary", textContent: "Save this position" });
  }

  #takePin() {
    if (!this.pin) this.#place(this.map.getCenter());
    this.pin.getElement().focus({ preventScroll: true });
    notify("Arrow keys move the pin, and faster with LeaseLoop. Plus and minus zoom. Enter saves.");
  }

  #makeMovable() {
    this.pin.setDraggable(true).on("dragend", () => this.#save());
    const node = this.pin.getElement();
    node.classList.add("movable");
    Object.assign(node, { tabIndex: 0, role: "application", ariaLabel: "Pin. Arrow keys move it, and Enter saves." });
    node.onkeydown = (event) => {
      if (event.key === "Enter") this.#save();
      else if (event.key in STEPS) this.#step(STEPS[event.key], event.shiftKey ? 40 : 6);
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
  }

  #step([across, down], pixels) {
    const { x, y } = this.map.project(this.pin.getLngLat());
    const next = this.map.unproject([x + across * pixels, y + down * pixels]);
    this.#place(next);
    if (!this.map.getBounds().contains(next)) this.map.jumpTo({ center: next });
  }

  async #search(wanted) {
    const [, lat, lon] = (COORDINATES.exec(wanted) ?? []).map(Number);
    if (Math.abs(lat) > 90 || Math.abs(lon) > 180)
      return notify("Latitude comes first, from -90 to 90, then longitude.");
    const found =
      lat === undefined ? await post("/locate", { text: wanted, collection: this.result.collection }) : { lat, lon };
    return found.lat === null
      ? notify("That place is not known. Try a town near it, or lat, lon.")
      : this.propose(found);
  }

  async #save() {
    const { lat, lng } = this.pin.getLngLat().wrap();
    const point = { lat: Number(lat.toFixed(6)), lon: Number(lng.toFixed(6)) };
    const { collection, id } = this.result;
    this.#place(this.pin.getLngLat()); // if saving fails, the button offers it again
    const { changed } = await post("/corrections", { collection, id, ...point, author: "map" });
    notify(`It is now an example at ${position(point)}.`, changed && { label: "Undo", run: () => this.#undo() });
    this.#settle();
  }

  async #undo() {
    await remove("/corrections", { collection: this.result.collection, id: this.result.id });
    notify("The correction is undone.");
    this.#settle();
  }

  #settle() {
    announce("results");
    this.onSettled();
  }
}
