// One answer on the map: its pin, its circle, its alternatives and its most similar examples.

import { get, latest } from "./api.js";
import { NOTHING, fit } from "./backdrop.js";
import { colour, element } from "./dom.js";

const KM_A_DEGREE = 111.195;

export class Spotlight {
  #markers = [];
  #forCircle = latest();

  constructor(map) {
    this.map = map;
    const tint = colour("predicted");
    map.addSource("circle", { type: "geojson", data: NOTHING });
    const area = { "fill-color": tint, "fill-opacity": 0.1 };
    const edge = { "line-color": tint, "line-width": 1.5, "line-dasharray": [3, 2] };
    map.addLayer({ id: "circle", type: "fill", source: "circle", paint: area }, "labels");
    map.addLayer({ id: "circle-edge", type: "line", source: "circle", paint: edge }, "labels");
  }

  clear() {
    this.#forCircle();
    this.#markers.splice(0).forEach((marker) => marker.remove());
    this.map.getSource("circle").setData(NOTHING);
    this.#shadeOthers(1);
  }

  // Returns the pin, or nothing for an answer with no position.
  show(answer, { moveCamera = true } = {}) {
    this.clear();
    if (answer.lat === null) return undefined;
    const { lat, lon, radius_km } = answer;
    this.#shadeOthers(0.45);
    answer.alternatives.forEach((other, index) => this.#mark(element("span.rank", {}, `${index + 1}`), other));
    if (radius_km) {
      get("/map/circle", { lat, lon, radius_km }, this.#forCircle()).then((shape) => this.map.getSource("circle").setData(shape));
    }
    if (moveCamera) this.#frame(answer);
    return this.addPin(answer);
  }

  addPin(answer) {
    const pin = this.#mark(element(`div.pin.${answer.source}`), answer, "bottom");
    Object.assign(pin.getElement(), { role: "img", ariaLabel: "The position of the text" });
    return pin;
  }

  showSimilar(examples) {
    for (const example of examples) this.#mark(element("span.ring"), example);
  }

  visit({ lat, lon }) {
    this.map.flyTo({ center: [lon, lat], zoom: Math.max(this.map.getZoom(), 6), duration: 700 });
  }

  #shadeOthers(opacity) {
    this.map.setPaintProperty("points", "circle-opacity", opacity).setPaintProperty("points", "circle-stroke-opacity", opacity);
    this.map.setPaintProperty("cells", "fill-opacity", 0.78 * opacity);
  }

  #frame({ lat, lon, radius_km }) {
    if (!radius_km) return this.visit({ lat, lon });
    const up = (radius_km * 1.25) / KM_A_DEGREE;
    const across = Math.min(up / Math.cos((lat * Math.PI) / 180), 180);
    // Closer than this, a map without streets has nothing to go by.
    const maxZoom = this.map.getLayer("streets") ? 16 : Math.max(radius_km < 2 ? 12 : 9, this.map.getZoom());
    return fit(this.map, [lon - across, lat - up, lon + across, lat + up], { maxZoom });
  }

  #mark(node, { lat, lon }, anchor = "center") {
    const marker = new maplibregl.Marker({ element: node, anchor }).setLngLat([lon, lat]).addTo(this.map);
    node.removeAttribute("aria-label");
    this.#markers.push(marker);
    return marker;
  }
}
