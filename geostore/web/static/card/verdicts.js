// Stores and undoes verdicts. Each write names the version that was on the screen, and the server refuses a stale one.

import { flatten, get, post, remove } from "../api.js";
import { notify } from "../shared/dom.js";
import { counted, position } from "../shared/wording.js";
import { announceWrite } from "../state.js";

const STALE = "This document was changed elsewhere, so nothing was stored. The card shows how it stands now.";

// `others` is how many documents with the same text are to be covered too. Each gives whether the store took it.
export function correct(result, { lat, lon }, others) {
  const point = { lat: Number(lat.toFixed(6)), lon: Number(lon.toFixed(6)) };
  const said = `It is now an example at ${position(point)}`;
  return store("/corrections", result, point, others, { ...point, verdict: "corrected" }, said);
}

export const mark = (result, verdict, others) =>
  store("/marks", result, { verdict }, others, { verdict }, `It is marked as ${verdict}`);

export async function undo(result, others) {
  const answer = await unlessStale(remove("/corrections", target(result, others)));
  if (answer) notify(answer.changed ? "That is undone." : "There was nothing to undo.");
  return Boolean(answer);
}

async function store(path, result, fields, others, expected, said) {
  const answer = await unlessStale(post(path, { ...target(result, others), ...fields, author: "map" }));
  if (!answer) return false;
  // Undo is offered for the version that this write made, and for no later one.
  const after = await get(`/results/${result.key}`).then(flatten, () => ({}));
  const isOurs = answer.changed && Object.keys(expected).every((field) => after[field] === expected[field]);
  const too = others ? `, with ${counted(others, "other document")}` : "";
  notify(`${said}${too}.`, isOurs && { label: "Undo", run: () => undo(after, others) });
  return true;
}

const target = ({ collection, id, version }, others) => ({ collection, id, seen: version, alike: others > 0 });

async function unlessStale(write) {
  try {
    return await write;
  } catch (error) {
    if (error.status !== 409) throw error;
    return void notify(STALE);
  } finally {
    announceWrite();
  }
}
