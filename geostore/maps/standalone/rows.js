// The file's points as rows: which of them pass the search and the period, and how they lie on the map.

import { placeName } from "../static/wording.js";

const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

// A row has the fields of its point, and its `content` those of its document.
export function rowsOf(data) {
  const places = data.places.map(([place, region, country]) => placeName({ place, region, country }));
  const [words, placeWords] = [[], places.map(folded)];
  const contents = data.titles.map((title, index) => ({
    title,
    text: data.texts[index],
    day: data.days[index],
    words: () => (words[index] ??= folded(`${title}\n${data.texts[index]}`)),
  }));
  const rows = (columns) =>
    columns.document.map((index, row) => ({
      lat: columns.lat[row],
      lon: columns.lon[row],
      source: columns.source[row],
      radius_km: columns.radius_km[row],
      place: places[columns.place[row]],
      placeWords: placeWords[columns.place[row]],
      content: contents[index],
    }));
  return Object.fromEntries(Object.entries(data.layers).map(([name, columns]) => [name, rows(columns)]));
}

// A search takes words, "a phrase", or and -word, as the server's does. A part of a word matches too.
export function searchTest(search) {
  const alternatives = [[]];
  for (const [term, minus, phrase, word] of folded(search).matchAll(/(-?)(?:"([^"]+)"?|([^\s"]+))/g)) {
    if (term === "or") alternatives.push([]);
    else alternatives.at(-1).push({ words: phrase ?? word, isWanted: !minus });
  }
  const asked = alternatives.filter((terms) => terms.length);
  const has = (row, words) => row.placeWords.includes(words) || row.content.words().includes(words);
  return (row) => !asked.length || asked.some((terms) => terms.every((term) => has(row, term.words) === term.isWanted));
}

// The rows at each position.
export function pilesOf(rows) {
  const piles = new Map();
  for (const row of rows) {
    const position = `${row.lat} ${row.lon}`;
    if (!piles.get(position)?.push(row)) piles.set(position, [row]);
  }
  return [...piles.values()];
}

export function asFeatures(piles) {
  const features = piles.map((pile, id) => ({
    type: "Feature",
    id,
    geometry: { type: "Point", coordinates: [pile[0].lon, pile[0].lat] },
    properties: { count: pile.length, source: pile.find(({ source }) => source !== "given")?.source ?? "given" },
  }));
  return { type: "FeatureCollection", features };
}
