// Keys in a list. The whole list is one stop for Tab, and the arrows move within it.

export function offerArrowKeys(container) {
  const entries = () => [...container.querySelectorAll("button.entry")];
  container.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = [...container.querySelectorAll("button")];
    buttons[buttons.indexOf(event.target) + step]?.focus();
  });
  const makeStop = (chosen) => entries().forEach((each) => (each.tabIndex = each === chosen ? 0 : -1));
  container.addEventListener("focusin", ({ target }) => target.matches(".entry") && makeStop(target));
  new MutationObserver(() => makeStop(container.querySelector(".entry:focus") ?? entries()[0])).observe(container, {
    childList: true,
    subtree: true,
  });
}
