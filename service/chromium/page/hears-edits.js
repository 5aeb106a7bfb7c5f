// Runs in the page's own world, as in the console, which alone can list listeners. False only if the field that has the
// focus has no handler for any event that an edit causes.
(() => {
  const OF_AN_EDIT = /^(key|focus|blur|select|composition|pointer|mouse|click|change|input|beforeinput|textInput)/;
  // biome-ignore lint/correctness/noUndeclaredVariables: the console provides it
  const hears = (target) => Object.keys(getEventListeners(target)).some((name) => OF_AN_EDIT.test(name));
  // A shadow root hides its own listeners and the element that has the focus.
  if (!document.activeElement.matches("input, textarea, select")) return true;
  for (let at = document.activeElement; at; at = at.parentNode) if (at.assignedSlot || hears(at)) return true;
  return hears(window);
})();
