// The controls that correct or mark a document. Every way of moving the pin only proposes, and a button saves.

import { get } from "../api.js";
import { button, byId, element, fill, notify } from "../shared/dom.js";
import { counted, distance, position } from "../shared/wording.js";
import { Finder } from "./finder.js";
import { Pin } from "./pin.js";
import { correct, mark, undo } from "./verdicts.js";

export class Correction {
  #proposal = null;
  #others = 0; // documents with the same text and areas
  #isWriting = false;

  // `marker` is undefined for an unlocated result. `goOn` opens the next document.
  constructor(result, marker, spotlight, goOn) {
    Object.assign(this, { result, spotlight, goOn });
    const save = () => this.#proposal && this.confirm();
    this.pin = new Pin(marker, spotlight, (point) => this.#setProposal(point), save);
    this.finder = new Finder((point) => this.propose(point));
    this.alike = element("input", { type: "checkbox" });
    [this.proposed, this.actions] = [element("p.proposed", { role: "status" }), element("div.actions")];
    const scope = element("label.check.hint", { hidden: true });
    const parts = [this.finder.matches, this.finder.form, this.proposed, scope, this.actions];
    this.controls = element("div.stack.correction", { role: "group", ariaLabel: "Correct the position" }, parts);
    this.#showActions();
    this.#offerAlike(scope);
  }

  focus() {
    this.finder.field.focus();
  }

  propose(point) {
    this.#setProposal(point);
    this.spotlight.visit(point);
  }

  // The card was drawn again. A proposal lapses if someone else has changed the document.
  takeOver(before) {
    this.alike.checked = before.alike.checked;
    this.#others = before.#others;
    if (before.#isWriting) return;
    const isSame = before.result.version === this.result.version;
    if (isSame && before.#proposal) this.#setProposal(before.#proposal);
    if (!isSame && before.#proposal) notify("This document was changed elsewhere, so the pin is where that put it.");
    this.finder.field.value = before.finder.unused;
    if (before.finder.unused) this.focus();
  }

  isUnsaved() {
    return !this.#isWriting && Boolean(this.#proposal || this.finder.unused);
  }

  // Asks what is to become of unsaved work. Gives false if the user stays with it.
  async settle() {
    return (await this.#decide()) !== "stay";
  }

  async #decide() {
    if (this.finder.unused) await this.finder.find();
    const typed = this.finder.unused;
    const what = typed ? `“${typed}” is typed, but no place is chosen.` : `The pin is at ${this.#proposedPlace()}.`;
    const choice = await askAboutDraft(what, !typed);
    if (choice === "discard") this.#discard();
    return choice === "save" && !(await this.#write(correct, this.#proposal)) ? "stay" : choice;
  }

  // Saves the proposal, or else confirms the prediction.
  async confirm() {
    if (this.finder.unused) return void (await this.settle());
    const point = this.#proposal ?? (this.result.source === "predicted" && this.result);
    return point && this.#write(correct, point);
  }

  async #mark(verdict) {
    if (this.isUnsaved() && (await this.#decide()) !== "discard") return;
    if ((await this.#write(mark, verdict)) && verdict === "skipped") this.goOn();
  }

  // One write for each drawing of the card. After it, the card is drawn again from what the store then holds.
  async #write(send, ...values) {
    if (this.#isWriting) return false;
    const others = this.alike.checked ? this.#others : 0;
    this.#isWriting = true;
    try {
      const isStored = await send(this.result, ...values, others);
      if (isStored) this.#proposal = null;
      if (isStored) this.finder.clear();
      return isStored;
    } finally {
      this.#isWriting = false;
      this.#showActions();
    }
  }

  #setProposal(point) {
    this.#proposal = point;
    this.finder.markUsed();
    this.pin.moveTo(point ?? (this.result.lat === null ? null : this.result));
    this.#showActions();
  }

  #discard() {
    this.finder.clear();
    this.#setProposal(null);
  }

  #proposedPlace() {
    const [from, to] = [this.result, this.#proposal].map(({ lat, lon }) => new maplibregl.LngLat(lon ?? 0, lat ?? 0));
    const away = this.result.lat !== null && `${distance(from.distanceTo(to) / 1000)} from where it was`;
    return [this.#proposal.label, position(this.#proposal), away].filter(Boolean).join(" · ");
  }

  #showActions() {
    const { source, verdict } = this.result;
    const [isProposed, hadFocus] = [Boolean(this.#proposal), this.actions.contains(document.activeElement)];
    fill(this.proposed, isProposed && `Not saved: ${this.#proposedPlace()}`).hidden = !isProposed;
    const [look, label] = this.pin.marker ? [".quiet", "Move by keys"] : ["", "Drop a pin"];
    const keys = button(look, label, () => this.pin.takeKeys());
    const actions = isProposed
      ? [writer(".primary", "Save this position", () => this.confirm()), button("", "Cancel", () => this.#discard())]
      : [
          source === "predicted" && writer("", "It is right here", () => this.confirm()),
          verdict && writer("", `Undo the ${verdict === "corrected" ? "correction" : "mark"}`, () => this.#write(undo)),
          source !== "given" && !verdict && writer("", "Skip", () => this.#mark("skipped")),
          verdict !== "not locatable" && writer("", "Not locatable", () => this.#mark("not locatable")),
        ];
    fill(this.actions, actions, keys);
    if (hadFocus) this.controls.closest("#detail")?.querySelector("h2").focus({ preventScroll: true });
  }

  async #offerAlike(label) {
    const { collection, id } = this.result;
    this.#others = (await get("/corrections", { collection, id })).alike;
    fill(label, this.alike, `Also the ${counted(this.#others, "other document")} with this text`).hidden =
      !this.#others;
  }
}

// The second click of a double click would land on whatever button has taken this one's place.
const writer = (classes, label, write) => button(classes, label, ({ detail }) => detail > 1 || write());

function askAboutDraft(what, canSave) {
  const dialog = byId("unsaved");
  dialog.querySelector("p").textContent = what;
  dialog.querySelector("[value=save]").hidden = !canSave;
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclick = ({ target }) => target.value && (resolve(target.value), dialog.close());
    dialog.oncancel = () => resolve("stay");
  });
}
