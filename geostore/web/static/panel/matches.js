// The line that says how many documents pass the filters.

import { get, latest } from "../api.js";
import { byId } from "../shared/dom.js";
import { counted, number } from "../shared/wording.js";
import { FILTERS, activeFilters, onChange, selection, state } from "../state.js";
import { resultCount } from "./collections.js";

// Returns the function that gives the latest `total`, and how many of them are `located`.
export function followMatches() {
  const [line, forCounts] = [byId("matches"), latest()];
  let [counting, isBusy, isStale] = [null, false, false];

  async function count(signal) {
    if (!state.collection) return { total: 0, located: 0 };
    const { total, groups } = await get("/counts", selection(), signal);
    return { total, located: total - (groups.find(({ source }) => source === "unlocated")?.count ?? 0) };
  }

  async function show() {
    const signal = forCounts();
    [isBusy, isStale] = [true, false];
    const said = await (counting = count(signal)).then(describe, () => ""); // the list shows the error
    if (signal.aborted) return;
    [line.textContent, isBusy] = [said, false];
    if (isStale) show();
  }

  onChange(["collection", ...FILTERS], show);
  // While a queue drains, results change faster than a large collection is counted.
  onChange(["results"], () => (isBusy ? (isStale = true) : show()));
  return () => counting;
}

function describe({ total }) {
  if (!activeFilters().length) return counted(total, "document");
  const all = Math.max(total, resultCount(state.collection));
  return `${number(total)} of ${number(all)} ${total === 1 ? "matches" : "match"}`;
}
