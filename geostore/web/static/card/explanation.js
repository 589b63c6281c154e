// An answer in words: where, how sure, what else it could be, and why.

import { get } from "../api.js";
import { button, element, entry } from "../shared/dom.js";
import { distance, number, percent, placeName, position } from "../shared/wording.js";
import { choose } from "../state.js";

const CHARACTERS_SHOWN = 20_000;
const PLACES_SHOWN = 12;
const MENTIONS_SHOWN = 100;

const section = (caption, ...content) => element("div.stack", {}, element("h3.caption", {}, caption), ...content);

export function verdict(answer) {
  const isLocated = answer.lat !== null;
  const name = element("b", {}, isLocated ? placeName(answer) || position(answer) : "Unlocated");
  const odds = answer.confidence != null && `${percent(answer.confidence)} likely within 25 km`;
  const isSkipped = answer.verdict === "skipped";
  const kind = { given: "example", predicted: "predicted" }[answer.source];
  const facts = [isLocated && position(answer), answer.note ?? kind, odds, isSkipped && "skipped"]
    .filter(Boolean)
    .join(" · ");
  const title = answer.source === "predicted" ? "The true place lies within this radius nine times in ten." : "";
  const radius = answer.radius_km && element("span.radius", { title }, `± ${distance(answer.radius_km)}`);
  const heading = element("div.row", {}, element(`i.dot.${answer.source}`), name, radius);
  return element("div.verdict", {}, heading, element("p.hint", {}, facts));
}

export function alternatives(answer, onPick) {
  const entries = answer.alternatives.map((other, index) => {
    const sign = element("span.rank", {}, `${index + 1}`);
    const item = entry({
      sign,
      title: position(other),
      figure: percent(other.probability),
      onclick: () => onPick(other),
    });
    nameLater(item.querySelector("b"), other);
    return item;
  });
  return entries.length > 0 && section("Alternatives", element("ol.entries.alternatives", {}, entries));
}

// Each place once, as a chip and as a marker.
export function mentioned(mentions, spotlight, onPick) {
  const places = new Map(mentions.map((each) => [`${each.lat} ${each.lon}`, labelled(each)]));
  const shown = [...places.values()].slice(0, MENTIONS_SHOWN);
  spotlight.showMentions(shown, onPick);
  const chips = shown.map((place) => placeChip(place, onPick));
  return chips.length > 0 && section("Places mentioned", element("div.chips.mentions", {}, chips));
}

// `listed` has the names that the card shows already.
export function reasons({ words = [], places = [], similar = [] }, spotlight, onPick, listed = new Set()) {
  const chips = new Map();
  for (const place of places.toSorted((a, b) => b.weight - a.weight)) {
    if (chips.has(place.text) || listed.has(place.text) || chips.size === PLACES_SHOWN) continue;
    chips.set(place.text, placeChip(labelled(place), onPick));
  }
  const caption = chips.size ? "Places named, and words that decided" : "Words that decided";
  for (const { text } of words) if (!chips.has(text) && !listed.has(text)) chips.set(text, element("span", {}, text));
  const examples = similar.map(({ key, title, id, similarity }) =>
    entry({ sign: element("i.ring"), title: title || id, figure: percent(similarity), onclick: () => choose({ key }) }),
  );
  spotlight.showSimilar(similar);
  return [
    chips.size > 0 && section(caption, element("div.chips", {}, [...chips.values()])),
    examples.length > 0 && section("Similar examples", element("ol.entries", {}, examples)),
  ].filter(Boolean);
}

// Spans count code points, from `offset` before the start of this text.
export function markedText(text, { words = [], places = [] } = {}, offset = 0) {
  const characters = Array.from(text.slice(0, 2 * CHARACTERS_SHOWN)).slice(0, CHARACTERS_SHOWN);
  const spans = [...scaled(places, "mark.place"), ...scaled(words, "mark")]
    .map((span) => ({ ...span, start: Math.max(span.start - offset, 0), end: span.end - offset }))
    .filter(({ start, end }) => start < end && end <= characters.length)
    .sort((a, b) => a.start - b.start || b.end - a.end);
  const pieces = [];
  let done = 0;
  for (const { start, end, tag, strength } of spans) {
    if (end <= done) continue;
    const mark = element(tag, {}, characters.slice(Math.max(start, done), end).join(""));
    mark.style.setProperty("--strength", strength);
    pieces.push(characters.slice(done, start).join(""), mark);
    done = end;
  }
  pieces.push(characters.slice(done).join(""));
  if (characters.join("").length < text.length) {
    pieces.push(element("p.hint", {}, `These are the first ${number(CHARACTERS_SHOWN)} characters.`));
  }
  return element("div.text", { dir: "auto" }, pieces);
}

const labelled = (place) => ({
  ...place,
  label: placeName({ ...place, place: place.kind === "country" ? null : place.name }) || place.text,
});

const placeChip = (place, onPick) =>
  Object.assign(
    button("", place.text, () => onPick(place)),
    { title: place.label },
  );

function scaled(spans, tag) {
  const strongest = spans.reduce((most, span) => Math.max(most, span.weight), 1e-9);
  return spans.map((span) => ({ ...span, tag, strength: Math.max(span.weight, 0) / strongest }));
}

async function nameLater(node, { lat, lon }) {
  const naming = await get("/map/name", { lat, lon });
  if (placeName(naming)) node.textContent = placeName(naming);
}
