// Which part of the panel shows, and the keys that work anywhere on the page.

import { byId, isTyping } from "../shared/dom.js";
import { choose, onChange, state } from "../state.js";
import { offerLocating } from "./locate.js";

const TABS = ["browse", "review", "locate"];

export function arrangeTabs(map, spotlight) {
  const showLastAnswer = offerLocating(spotlight);

  onChange(["tab", "key"], () => {
    for (const tab of TABS) {
      Object.assign(byId(`${tab}-tab`), { ariaSelected: tab === state.tab, tabIndex: tab === state.tab ? 0 : -1 });
      byId(tab).hidden = tab !== state.tab || Boolean(state.key);
    }
    byId("filters").hidden = state.tab === "locate" || Boolean(state.key);
    byId("detail").hidden = !state.key;
    document.body.classList.toggle("has-card", Boolean(state.key));
    if (state.key) return;
    spotlight.clear();
    showLastAnswer();
  });

  TABS.forEach((tab, index) => {
    byId(`${tab}-tab`).onclick = () => choose({ tab, key: null });
    byId(`${tab}-tab`).onkeydown = ({ key }) => {
      const step = { ArrowRight: 1, ArrowLeft: TABS.length - 1 }[key];
      const other = step && byId(`${TABS[(index + step) % TABS.length]}-tab`);
      other?.click();
      other?.focus();
    };
  });

  const goToMap = (byId("skip").onclick = () => map.getCanvas().focus());
  addEventListener("keydown", async (event) => {
    if (isTyping(event) || !["Escape", "m", "/"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "m") goToMap();
    else if (event.key === "Escape") choose({ key: null });
    else if (await choose({ key: null, tab: state.tab === "locate" ? "browse" : state.tab })) byId("search").focus();
  });
}
