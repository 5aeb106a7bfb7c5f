// Runs in the page's own world, as in the console, which alone can list listeners. Each answer is false only if no
// handler would get the events in question.
(() => {
  const EDIT_EVENTS = /^(key|focus|blur|select|composition|pointer|mouse|click|change|input|beforeinput|textInput)/;
  // biome-ignore lint/correctness/noUndeclaredVariables: the console provides it
  const hears = (target, events) => Object.keys(getEventListeners(target)).some((name) => events.test(name));

  function hearsAt(node, events) {
    // A shadow root hides its own listeners.
    for (let at = node; at; at = at.parentNode) if (at.assignedSlot || at instanceof ShadowRoot || hears(at, events)) return true;
    return hears(window, events);
  }

  // If the focus seems to be in none of the `fields`, it may be in a shadow root.
  const hearsAtFocus = (fields, events) => !document.activeElement.matches(fields) || hearsAt(document.activeElement, events);

  // schedule-hook.js knows which element had the focus before.
  function heardBlur() {
    const detail = {};
    dispatchEvent(new CustomEvent("deskhandblurred", { detail }));
    return Boolean(detail.element) && hearsAt(detail.element, /^(blur|focusout|change)$/);
  }

  return {
    keys: () => hearsAtFocus("input, textarea", /^key(down|press|up)$/),
    edits: () => hearsAtFocus("input, textarea, select", EDIT_EVENTS) || heardBlur(),
    transitions: () => document.getAnimations().some((it) => hears(it, /^finish$/) || hearsAt(it.effect.target, /transitionend$/i)),
  };
})();
