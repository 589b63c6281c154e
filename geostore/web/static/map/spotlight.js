// One answer on the map: its pin, its circle, its alternatives, the places that it names and its most similar examples.

import { get, latest } from "../api.js";
import { NOTHING, fit } from "../shared/basemap.js";
import { button, colour, element } from "../shared/dom.js";

const KM_A_DEGREE = 111.195;

export class Spotlight {
  #markers = [];
  #forCircle = latest();

  constructor(map) {
    this.map = map;
    const tint = colour("predicted");
    map.addSource("circle", { type: "geojson", data: NOTHING });
    const area = { "fill-color": tint, "fill-opacity": 0.07, "fill-antialias": false };
    const edge = { "line-color": tint, "line-width": 1.5, "line-dasharray": [3, 2] };
    map.addLayer({ id: "circle", type: "fill", source: "circle", paint: area, filter: ["get", "isArea"] }, "labels");
    map.addLayer(
      { id: "circle-edge", type: "line", source: "circle", paint: edge, filter: ["!", ["get", "isArea"]] },
      "labels",
    );
  }

  clear() {
    this.#forCircle();
    this.#markers.splice(0).forEach((marker) => marker.remove());
    this.map.getSource("circle").setData(NOTHING);
    this.#shadeOthers(1);
  }

  // Returns the pin, or nothing for an answer with no position. `pick` gets an alternative that is clicked.
  show(answer, pick, { moveCamera = true } = {}) {
    this.clear();
    if (answer.lat === null) return undefined;
    const { lat, lon, radius_km } = answer;
    this.#shadeOthers(0.45);
    answer.alternatives.forEach((other, index) => {
      this.#markChoice(
        button(".rank", `${index + 1}`, () => pick(other)),
        other,
        `Alternative ${index + 1}`,
      );
    });
    if (radius_km) {
      const shape = get("/map/circle", { lat, lon, radius_km }, this.#forCircle());
      shape.then((area) => this.map.getSource("circle").setData(withEdge(area)));
    }
    if (moveCamera) this.#frame(answer);
    return this.addPin(answer);
  }

  addPin(answer) {
    const pin = this.#mark(element(`div.pin.${answer.source}`), answer, "bottom");
    Object.assign(pin.getElement(), { role: "img", ariaLabel: "The position of the text" });
    return pin;
  }

  showMentions(mentions, pick) {
    for (const each of mentions)
      this.#markChoice(
        button(".mention", "", () => pick(each)),
        each,
        each.label,
      );
  }

  showSimilar(examples) {
    for (const example of examples) this.#mark(element("span.ring"), example);
  }

  visit({ lat, lon }) {
    this.map.flyTo({ center: [lon, lat], zoom: Math.max(this.map.getZoom(), 6), duration: 700 });
  }

  #shadeOthers(opacity) {
    this.map
      .setPaintProperty("points", "circle-opacity", opacity)
      .setPaintProperty("points", "circle-stroke-opacity", opacity);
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

  // The card lists the same choices, so Tab passes these by.
  #markChoice(node, point, label) {
    this.#mark(node, point);
    Object.assign(node, { title: label, ariaLabel: label, tabIndex: -1 });
  }

  #mark(node, { lat, lon }, anchor = "center") {
    const marker = new maplibregl.Marker({ element: node, anchor }).setLngLat([lon, lat]).addTo(this.map);
    node.removeAttribute("aria-label");
    this.#markers.push(marker);
    return marker;
  }
}

// A circle that is cut at the antimeridian or reaches a pole has sides there which are no part of its edge.
function withEdge(area) {
  const isCut = (a, b) => (Math.abs(a[0]) === 180 && a[0] === b[0]) || (Math.abs(a[1]) === 90 && a[1] === b[1]);
  const lines = [];
  for (const ring of area.coordinates.flat()) {
    ring.forEach((point, index) => {
      if (index === 0 || isCut(ring[index - 1], point)) lines.push([]);
      lines.at(-1).push(point);
    });
  }
  const edge = { type: "MultiLineString", coordinates: lines.filter((line) => line.length > 1) };
  const features = [area, edge].map((geometry) => ({
    type: "Feature",
    geometry,
    properties: { isArea: geometry === area },
  }));
  return { type: "FeatureCollection", features };
}
