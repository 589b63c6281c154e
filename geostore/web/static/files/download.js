// The dialog that downloads what the filters keep.

import { get, getFile, latest } from "../api.js";
import { byId, element } from "../shared/dom.js";
import { counted } from "../shared/wording.js";
import { activeFilters, selection } from "../state.js";

const EVERY_ROW = "No filter is set, so rows that were rejected or still wait are in the file too.";
const MAP_ONLY = "The map opens with no server. It holds titles, texts, places and dates, and no other column.";
const LINK_KEPT_MS = 60_000;

export function offerDownload(view) {
  const [dialog, format, onlyInView, forCount] = [byId("downloading"), byId("format"), byId("only-in-view"), latest()];
  const [heading, note, saver] = ["h2", "[role=status]", ".primary"].map((part) => dialog.querySelector(part));
  const wanted = () => ({ ...selection(), bbox: onlyInView.checked ? view.box : null });

  function say(message, isTrouble = false) {
    note.textContent = message;
    note.classList.toggle("trouble", isTrouble);
  }

  async function describe() {
    const isAll = !activeFilters().length && !wanted().bbox;
    say(
      format.value === "html" ? MAP_ONLY : isAll ? EVERY_ROW : "The file has exactly the rows that the filters keep.",
    );
    heading.textContent = `Download ${counted((await get("/counts", wanted(), forCount())).total, "document")}`;
  }

  byId("download").onclick = () => {
    heading.textContent = "Download";
    dialog.showModal();
    describe();
  };
  dialog.onchange = describe;
  dialog.querySelector(".cancel").onclick = () => dialog.close();
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    saver.disabled = true;
    say("Writing the file …");
    try {
      const { name, content } = await getFile("/download", { ...wanted(), format: format.value });
      const href = URL.createObjectURL(content);
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), LINK_KEPT_MS);
      dialog.close();
    } catch (error) {
      say(error.message, true);
    } finally {
      saver.disabled = false;
    }
  };
}
