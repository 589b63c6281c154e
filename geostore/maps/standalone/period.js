// The time slider: two handles that step through the days which the documents have.

import { byId } from "../static/dom.js";

// A column of years or of months arrives as their first days.
export function asExactAsKnown(days) {
  const allEndIn = (ending) => days.every((day) => !day || day.endsWith(ending));
  const length = allEndIn("-01-01") ? 4 : allEndIn("-01") ? 7 : 10;
  return days.map((day) => day?.slice(0, length));
}

// Returns the test of a day. Documents with no date pass only while the whole period is chosen.
export function offerPeriod(allDays, column, onSlide) {
  const days = [...new Set(allDays)].filter(Boolean).sort();
  const [since, until, last] = [byId("since"), byId("until"), days.length - 1];
  if (last < 1) return () => true;
  let [first, final] = [days[0], days[last]];

  function showDays() {
    [first, final] = [since, until].map((handle) => {
      handle.ariaValueText = handle.nextElementSibling.value = days[handle.value];
      return days[handle.value];
    });
  }

  Object.assign(byId("period"), { hidden: false, ariaLabel: column, title: `By the column ${column}` });
  for (const [handle, other, value] of [
    [since, until, 0],
    [until, since, last],
  ]) {
    Object.assign(handle, { min: 0, max: last, value });
    handle.oninput = () => {
      if (since.valueAsNumber > until.valueAsNumber) other.value = handle.value;
      showDays();
      onSlide();
    };
  }
  showDays();
  return (day) => (day ? first <= day && day <= final : first === days[0] && final === days[last]);
}
