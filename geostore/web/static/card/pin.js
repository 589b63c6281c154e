// The pin of a document that is being corrected. It moves by dragging or by keys, and moving it stores nothing.

import { notify } from "../shared/dom.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIP_PX = 8; // a shorter drag is a click that slipped

export class Pin {
  // `marker` is undefined for an unlocated document. `onMove` gets each new point, and `onEnter` the wish to save it.
  constructor(marker, spotlight, onMove, onEnter) {
    Object.assign(this, { spotlight, onMove, onEnter, map: spotlight.map });
    if (marker) this.#adopt(marker);
  }

  // Null takes the pin away.
  moveTo(point) {
    if (!point) return void (this.marker = void this.marker?.remove());
    if (!this.marker) this.#adopt(this.spotlight.addPin({ ...point, source: "predicted" }));
    this.rest = this.marker.setLngLat([point.lon, point.lat]).getLngLat();
    return undefined;
  }

  takeKeys() {
    if (!this.marker) this.#report(this.map.getCenter());
    this.marker.getElement().focus({ preventScroll: true });
    notify("Arrow keys move the pin, and faster with Shift. Plus and minus zoom. Enter saves.");
  }

  #adopt(marker) {
    Object.assign(this, { marker, rest: marker.getLngLat() });
    marker.setDraggable(true).on("dragend", () => {
      const now = marker.getLngLat();
      const before = { lat: this.rest.lat, lng: this.rest.lng + 360 * Math.round((now.lng - this.rest.lng) / 360) };
      if (this.map.project(now).dist(this.map.project(before)) < SLIP_PX) marker.setLngLat(this.rest);
      else this.#report(now);
    });
    const node = marker.getElement();
    node.classList.add("movable");
    Object.assign(node, { tabIndex: 0, role: "application", ariaLabel: "Pin. Arrow keys move it, and Enter saves." });
    node.onkeydown = (event) => {
      if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) this.onEnter();
      else if (event.key in STEPS) this.#step(STEPS[event.key], event.shiftKey ? 40 : 6);
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
  }

  #step([across, down], pixels) {
    const { x, y } = this.map.project(this.marker.getLngLat());
    const next = this.map.unproject([x + across * pixels, y + down * pixels]);
    this.#report(next);
    if (!this.map.getBounds().contains(next)) this.map.jumpTo({ center: next });
  }

  #report(lngLat) {
    const { lat, lng } = lngLat.wrap();
    this.onMove({ lat, lon: lng });
  }
}
