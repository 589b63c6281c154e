// Numbers and places as people read them.

const countries = new Intl.DisplayNames("en", { type: "region" });

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
export const titleOf = (result) => result.title || result.excerpt?.trim() || result.id;

export function distance(km) {
  return km < 1
    ? `${Math.round(km * 1000)} m`
    : `${km.toLocaleString("en", { maximumFractionDigits: km < 10 ? 1 : 0 })} km`;
}

export function position({ lat, lon }) {
  return `${Math.abs(lat).toFixed(4)}° ${lat < 0 ? "S" : "N"}, ${Math.abs(lon).toFixed(4)}° ${lon < 0 ? "W" : "E"}`;
}

export function placeName({ place, region, country }) {
  const names = [place, region, /^[A-Z]{2}$/.test(country) ? countries.of(country) : country];
  return [...new Set(names.filter(Boolean))].join(", ");
}
