// Runs in the page's own world, as in the console, which alone can list listeners. False only if the focus is in one of
// the `fields`, and no handler would get an event there whose name matches `events`.
(fields, events) => {
  // biome-ignore lint/correctness/noUndeclaredVariables: the console provides it
  const hears = (target) => Object.keys(getEventListeners(target)).some((name) => events.test(name));
  // A shadow root hides its own listeners and the element that has the focus.
  if (!document.activeElement.matches(fields)) return true;
  for (let at = document.activeElement; at; at = at.parentNode) if (at.assignedSlot || hears(at)) return true;
  return hears(window);
}
