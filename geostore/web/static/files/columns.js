// The form that says which column is what. It sends only the user's own choices, and the server finds the rest.

import { byId, element, fill } from "../shared/dom.js";
import { counted, number, position } from "../shared/wording.js";

const NONE = "none";
// By the command's option, which is how the server's messages name them.
const LABELS = {
  id: "Id",
  title: "Title",
  text: "Text",
  lat: "Latitude",
  lon: "Longitude",
  position: "Latitude and Longitude",
  "within-column": "Country or region",
  uncertainty: "Uncertainty",
  sheet: "Sheet",
  layer: "Layer",
  crs: "Coordinate system",
  axes: "Order in one column",
  encoding: "Encoding",
};
const ONLY_TITLE = "No column is ticked, so only the title is read. Tick any other that names places.";
const TYPED = ["sheet", "layer", "crs", "axes", "encoding"];

export const inPageWords = (message) =>
  message.replace(/--([a-z-]+)/g, (flag, name) => (name in LABELS ? `“${LABELS[name]}”` : flag));

export class ColumnForm {
  options = {};

  // `onChange` is called when `options` has changed.
  constructor(onChange) {
    this.onChange = onChange;
    const typed = TYPED.map((name) => {
      const onchange = ({ target }) => this.#chooseSource(name, target.value.trim() || undefined);
      return labelled(LABELS[name], element("input", { type: "text", placeholder: "automatic", onchange }));
    });
    fill(byId("reading-fields"), typed);
    byId("reading").open = false;
  }

  show({ columns, chosen, rows, problem }) {
    const focused = byId("roles").contains(document.activeElement) && document.activeElement.name;
    const { id, title, text, lat, lon, position: single, uncertainty, within_column } = this.options;
    const found = chosen ?? { id: [], title: [], text: [], position: [], uncertainty: [], areas: [] };
    const menu = (name, value, onchange) => labelled(LABELS[name], columnMenu(name, columns, value, onchange));
    const simple = (name, option, value) => menu(name, value, (column) => this.#set({ [option]: column }));
    const axis = (name, value) => menu(name, value, (column) => this.#choosePosition(name, column));
    const roles = [
      simple("id", "id", id ?? found.id[0]),
      simple("title", "title", title ?? found.title[0]),
      simple("within-column", "within_column", within_column ?? found.areas.join(", ")),
      axis("lat", lat ?? single ?? found.position[0]),
      axis("lon", lon ?? single ?? found.position.at(-1)),
      menu("uncertainty", uncertainty ?? found.uncertainty[0], (column) =>
        this.#set({ uncertainty: column === NONE ? undefined : column }),
      ),
      this.#textChoice(columns, text ?? found.text, !text && found.title.length && !found.text.length),
    ];
    fill(byId("roles"), columns.length && roles);
    [...byId("roles").querySelectorAll("[name]")].find(({ name }) => name === focused)?.focus();
    if (TYPED.some((name) => problem?.includes(`--${name}`))) byId("reading").open = true;
    fill(byId("first-rows"), rows && describeRows(rows, chosen.remark));
  }

  #textChoice(columns, chosen, isOnlyTitleRead) {
    const boxes = columns.map(({ name, sample }) => {
      const onchange = ({ target }) => {
        const text = target.checked ? [...chosen, name] : chosen.filter((other) => other !== name);
        chosen = text;
        this.#set({ text });
      };
      const box = element("input", {
        type: "checkbox",
        name: `text:${name}`,
        checked: chosen.includes(name),
        onchange,
      });
      return element("label.check", {}, box, element("b", {}, name), element("span.hint", { dir: "auto" }, sample));
    });
    const legend = element("legend", {}, "Text: the columns that say where a row is");
    const warning = isOnlyTitleRead ? element("p.hint.trouble", { role: "alert" }, ONLY_TITLE) : null;
    return element("fieldset.text-columns", {}, legend, warning, element("div", {}, boxes));
  }

  // The same column for both holds whole positions. Choosing one alone waits for the other.
  #choosePosition(name, column) {
    const [lat, lon] = ["lat", "lon"].map((axis) => byId("roles").querySelector(`[name=${axis}]`).value);
    if (column === NONE || lat === lon) this.#set({ lat: undefined, lon: undefined, position: column });
    else if (![lat, lon].includes(NONE)) this.#set({ lat, lon, position: undefined });
  }

  // Another sheet or layer has other columns.
  #chooseSource(name, value) {
    if (["sheet", "layer"].includes(name))
      this.options = Object.fromEntries(TYPED.map((option) => [option, this.options[option]]));
    this.#set({ [name]: value });
  }

  #set(choices) {
    Object.assign(this.options, choices);
    this.onChange();
  }
}

const labelled = (label, field) => element("label.field", {}, element("span", {}, label), field);

// What the server found may be no single column, such as a layer's geometry or "country, state".
function columnMenu(name, columns, value, onchange) {
  const names = new Set([...columns.map((column) => column.name), value].filter((each) => each && each !== NONE));
  const options = [new Option("(none)", NONE), ...[...names].map((each) => new Option(each, each))];
  options.forEach(
    (option) => (option.disabled = option.value === value && value.includes(", ") && !isIn(columns, value)),
  );
  const menu = element("select", { name, onchange: () => onchange(menu.value) }, options);
  return Object.assign(menu, { value: value || NONE });
}

const isIn = (columns, name) => columns.some((column) => column.name === name);

function describeRows({ examples, to_locate, rejected, is_whole, first }, remark) {
  const total = counted(examples + to_locate + rejected, "row");
  const kinds = [`${number(to_locate)} to locate`, `${number(examples)} with a position to learn from`];
  if (rejected) kinds.push(`${number(rejected)} that cannot be used`);
  const lines = first.map((row) => {
    const fate = row.problem ? inPageWords(row.problem) : row.lat === null ? "to locate" : position(row);
    const words = element("span", { dir: "auto" }, element("b", {}, row.title), ` ${row.text}`);
    return element(
      "li",
      {},
      words,
      element(row.problem ? "span.hint.trouble" : "span.hint", {}, `Line ${row.line}: ${fate}`),
    );
  });
  return [
    element("p", {}, `${is_whole ? total : `The first ${total}`}: ${kinds.join(", ")}.`),
    remark && element("p.hint", {}, `Note: ${inPageWords(remark)}.`),
    element("ol.lines", {}, lines),
  ];
}
