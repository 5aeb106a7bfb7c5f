// Runs in the page's own world, as in the console, which alone can list listeners. False only if no handler would get
// a key that is pressed now.
(() => {
  // biome-ignore lint/correctness/noUndeclaredVariables: the console provides it
  const hears = (target) => ["keydown", "keypress", "keyup"].some((name) => name in getEventListeners(target));
  // A shadow root hides its own listeners and the element that has the focus.
  if (!document.activeElement.matches("input, textarea")) return true;
  for (let at = document.activeElement; at; at = at.parentNode) if (at.assignedSlot || hears(at)) return true;
  return hears(window);
})();
