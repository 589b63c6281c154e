// The dialog that takes a file: it sends it, shows how it would be read, loads it, and reports on its rows.

import { get, latest, post, remove, sendFile } from "../api.js";
import { collectionNames, openCollection } from "../panel/collections.js";
import { byId, element, fill, notify } from "../shared/dom.js";
import { counted, number } from "../shared/wording.js";
import { announceWrite, mayLeave } from "../state.js";
import { ColumnForm, inPageWords } from "./columns.js";

const FOLLOW_S = 0.5;
const LINES_SHOWN = 100;
const KNOWN =
  "The rows join this collection, and replace those of an earlier file of this name that have the same ids.";
const RETURNED = "This file came from geostore. To store its moved points as corrections, name its collection.";

const part = (name) => byId(`upload-${name}`);

export function offerUpload(maxBytes) {
  async function take([file, ...more]) {
    if (!file || document.querySelector("dialog[open]") || !(await mayLeave())) return;
    if (more.length)
      notify("Add one file at a time. Put the parts of a shapefile, or a folder of texts, in a zip file.");
    else if (file.size <= maxBytes) new Upload(file).send();
    else notify(`The file is past the limit of ${maxBytes / 1e9} GB: zip it, or use \`geostore geocode\`.`);
  }

  byId("add-file").onclick = () => byId("file").click();
  byId("file").onchange = ({ target }) => take([...target.files]).then(() => (target.value = ""));
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && (event.preventDefault(), (byId("drop").hidden = false)));
  byId("drop").ondragleave = () => (byId("drop").hidden = true);
  addEventListener("drop", (event) => {
    byId("drop").hidden = true;
    if (hasFiles(event)) (event.preventDefault(), take([...event.dataTransfer.files]));
  });
}

class Upload {
  #forRequest = latest();
  #path = null; // of the file on the server, until it is loaded
  #preview = null;
  #isLoading = false;

  constructor(file) {
    Object.assign(this, { file, dialog: byId("uploading"), form: new ColumnForm(() => this.#look()) });
    part("name").textContent = file.name;
    part("collection").value = freeName(file.name);
    part("collection").oninput = () => this.#describeCollection();
    part("update").checked = false;
    fill(
      byId("collection-names"),
      collectionNames().map((name) => new Option(name)),
    );
    part("cancel").onclick = () => this.dialog.close();
    this.dialog.oncancel = (event) => this.#isLoading && event.preventDefault();
    this.dialog.onclose = () => this.#abandon();
    this.dialog.onsubmit = (event) => (event.preventDefault(), this.#load());
    // Enter in a field applies that field. Only the button loads the file.
    this.dialog.onkeydown = (event) => {
      if (event.key !== "Enter" || !event.target.matches("#reading input")) return;
      event.preventDefault();
      event.target.blur();
    };
  }

  async send() {
    const showShare = (share) => this.#show({ doing: "Sending the file", share });
    showShare(0);
    this.dialog.showModal();
    await this.#trying(async (signal) => {
      this.#path = `/uploads/${(await sendFile("/uploads", this.file, showShare, signal)).id}`;
    });
    if (this.#path) await this.#look();
  }

  #look() {
    this.#show({ doing: "Reading the columns" });
    return this.#trying(async (signal) => {
      this.#preview = await post(`${this.#path}/preview`, this.form.options, signal);
      this.form.show(this.#preview);
      this.#describeCollection();
      const hasNoText = this.form.options.text?.length === 0 && "Tick at least one column as the text.";
      const problem = hasNoText || this.#preview.problem;
      this.#show({ problem, canLoad: !problem });
    });
  }

  #load() {
    const collection = part("collection").value.trim();
    const order = { collection, options: this.form.options, update: part("update").checked };
    const { examples, to_locate, rejected, is_whole } = this.#preview.rows;
    this.#isLoading = true;
    this.#show({ doing: "Storing the rows" });
    return this.#trying(async () => {
      let upload = await post(`${this.#path}/load?wait_s=${FOLLOW_S}`, order);
      while (upload.state === "loading") {
        const share = is_whole ? upload.rows_read / (examples + to_locate + rejected) : null;
        this.#show({ doing: `Storing the rows: ${number(upload.rows_read)} so far`, share });
        upload = await get(this.#path, { wait_s: FOLLOW_S });
      }
      if (upload.problem) throw new Error(upload.problem);
      [this.#path, this.#isLoading] = [null, false];
      this.#show({ report: report(upload.load) });
      part("cancel").focus();
      await openCollection(upload.load.collection);
      announceWrite();
    });
  }

  async #trying(work) {
    const signal = this.#forRequest();
    try {
      await work(signal);
    } catch (error) {
      const canLoad = this.#isLoading;
      this.#isLoading = false;
      if (!signal.aborted) this.#show({ problem: error.message, canLoad });
      if (signal.aborted && canLoad) notify(error.message);
    }
  }

  #show({ doing, share, problem, canLoad, report }) {
    const [label, bar] = part("progress").children;
    part("progress").hidden = !doing;
    label.textContent = doing ?? "";
    if (share > 0) bar.value = share;
    else bar.removeAttribute("value");
    Object.assign(part("problem"), { hidden: !problem, textContent: inPageWords(problem || "") });
    Object.assign(part("choices"), { hidden: !this.#preview || Boolean(report), disabled: this.#isLoading });
    Object.assign(part("load"), { hidden: Boolean(report), disabled: !canLoad });
    Object.assign(part("cancel"), { disabled: this.#isLoading, textContent: report ? "Show the map" : "Cancel" });
    part("cancel").classList.toggle("primary", Boolean(report));
    fill(part("report"), report).hidden = !report;
  }

  #describeCollection() {
    const isKnown = collectionNames().includes(part("collection").value.trim());
    const isReturned = this.#preview?.chosen?.is_earlier_output;
    part("hint").textContent = isKnown ? KNOWN : isReturned ? RETURNED : "This collection is new.";
    part("update").parentElement.hidden = !isKnown;
  }

  #abandon() {
    this.#forRequest();
    if (this.#path && !this.#isLoading) remove(this.#path);
  }
}

function freeName(fileName) {
  const stem = fileName.replace(/(\.\w{1,8})?(\.(gz|bz2|xz|zst))?$/i, "").slice(0, 80) || "documents";
  let name = stem;
  for (let count = 2; collectionNames().includes(name); count += 1) name = `${stem}-${count}`;
  return name;
}

function report({
  collection,
  added,
  changed,
  unchanged,
  corrected,
  to_locate,
  rejected,
  remarked,
  rejections,
  remarks,
}) {
  const counts = { added, changed, unchanged, "corrected by a moved point": corrected, rejected };
  const outcomes = Object.entries(counts).filter(([, count]) => count);
  const notes = [...rejections.map(({ line, reason }) => ({ line, message: `rejected: ${reason}` })), ...remarks];
  const lines = notes.slice(0, LINES_SHOWN).map(({ line, message }) => `Line ${line}: ${inPageWords(message)}`);
  if (rejected + remarked > lines.length) lines.push(`and ${counted(rejected + remarked - lines.length, "more line")}`);
  return [
    element(
      "p",
      {},
      `In “${collection}”: ${outcomes.map(([what, count]) => `${number(count)} ${what}`).join(", ") || "no rows"}.`,
    ),
    to_locate && element("p.hint", {}, "Points appear as they are located. The foot of the page shows the progress."),
    element("ol.lines.hint", {}, ...lines.map((line) => element("li", {}, line))),
  ];
}
