// The footer: counts, the queue, the training, and what to do next. It also notices when results have changed.

import { get, latest, post, takeOutage } from "../api.js";
import { byId } from "../shared/dom.js";
import { counted, number } from "../shared/wording.js";
import { announce, onChange, state } from "../state.js";
import { listCollections } from "./collections.js";

const [BUSY_POLL_MS, IDLE_POLL_MS] = [700, 4000];

export function followProgress(firstStatus) {
  const forStatus = latest();
  let [timer, seen, deepest, isAnnouncing] = [null, null, 0, false];

  function show(status) {
    const collection = status.collections.find(({ name }) => name === state.collection);
    deepest =
      collection?.queued && seen?.name === collection.name ? Math.max(deepest, collection.queued) : collection?.queued;
    describe(collection ?? {}, status, deepest);
    const { name, examples, predicted, unlocated, queued, from_other_models, unlearnt_changes } = collection ?? {};
    const counts = [examples, predicted, unlocated, queued, from_other_models, unlearnt_changes].join();
    const hasChanged = takeOutage() || (seen !== null && (seen.name !== name || seen.counts !== counts));
    seen = { name, counts };
    if (hasChanged && name) {
      isAnnouncing = true;
      announce("results");
      isAnnouncing = false;
    }
    return Boolean(collection?.queued || collection?.training);
  }

  async function poll() {
    clearTimeout(timer);
    if (document.hidden) return;
    const [signal, started] = [forStatus(), performance.now()];
    let isBusy = false;
    try {
      const status = await get("/status", {}, signal);
      listCollections(status.collections);
      isBusy = show(status);
    } catch (error) {
      if (signal.aborted) return;
      say("trouble", error.message);
    }
    // Counting a large store takes a while, and should not keep the database busy.
    clearTimeout(timer);
    timer = setTimeout(poll, Math.max(isBusy ? BUSY_POLL_MS : IDLE_POLL_MS, 5 * (performance.now() - started)));
  }

  for (const action of ["train", "refresh"]) {
    byId(action).onclick = () => post(`/${action}`, { collection: state.collection }).then(poll);
  }
  onChange(["collection", "results"], () => isAnnouncing || poll());
  document.addEventListener("visibilitychange", poll);
  show(firstStatus);
}

function describe(collection, { workers, queue }, deepest) {
  const { name, examples, predicted, unlocated, queued, failed, training, unlearnt_changes, from_other_models } =
    collection;
  const counts = name && [
    counted(examples, "example"),
    `${number(predicted)} predicted`,
    `${number(unlocated)} unlocated`,
  ];
  byId("counts").textContent = counts ? counts.join(" · ") : "";
  const rate = queue.documents_per_s >= 1 ? `, ${number(Math.round(queue.documents_per_s))} a second` : "";
  meter("queue", queued && `Locating: ${number(queued)} in the queue${rate}`, deepest - queued, deepest);
  const steps = training?.steps ? `step ${number(training.steps_done)} of ${number(training.steps)}` : "starting";
  meter("training", training && `Training: ${steps}`, training?.steps_done, training?.steps);

  const isIdle = !queued && !training;
  const canTrain = !training && examples > 0 && unlearnt_changes > 0;
  say("train", canTrain && `Train on ${counted(unlearnt_changes, "change")}`);
  say(
    "refresh",
    isIdle && !canTrain && from_other_models && `Update ${counted(from_other_models, "result")} with this model`,
  );
  const troubles = [
    !isIdle && !workers.length && "No worker is running: start one with `geostore worker`.",
    workers.find((worker) => worker.problem)?.problem,
    collection.newer_model?.note && `The newest model is not in use: ${collection.newer_model.note}`,
    failed && `${counted(failed, "document")} failed: see \`geostore failures\`.`,
  ];
  say("trouble", troubles.find(Boolean));
}

function say(id, text) {
  byId(id).hidden = !text;
  if (byId(id).textContent !== text) byId(id).textContent = text || "";
}

function meter(id, text, done, total) {
  const [label, bar] = byId(id).children;
  byId(id).hidden = !text;
  label.textContent = text || "";
  if (done > 0) bar.value = done / total;
  else bar.removeAttribute("value");
}
