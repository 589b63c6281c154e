// Builds the page. Strings always become text nodes, so nothing in a document is ever read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tagAndClasses, properties = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter(Boolean));
  return node;
}

export const button = (classes, label, onclick) => element(`button${classes}`, { type: "button", onclick }, label);

export function entry({ sign, title, subtitle, figure, onclick }) {
  const words = element("span.words", {}, element("b", { dir: "auto" }, title));
  if (subtitle) words.append(element("span.hint", { dir: "auto" }, subtitle));
  return element("li", {}, button(".entry", [sign, words, figure && element("span.figure", {}, figure)], onclick));
}

// Whether a key press belongs to a field, a dialog or the browser, and so is no shortcut of the page.
export const isTyping = ({ target, ctrlKey, metaKey, altKey }) =>
  ctrlKey || metaKey || altKey || target.matches("dialog, dialog *, textarea, select, [type=text], [type=search]");

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

let noticeTimer;

export function notify(message, action) {
  const clear = () => fill(byId("notice"));
  const offer = action && button(".link", action.label, () => (clear(), action.run()));
  fill(byId("notice"), element("div", {}, message, offer));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(clear, 9000);
}
