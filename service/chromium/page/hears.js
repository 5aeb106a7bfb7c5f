// Runs in the page's own world, as in the console, which alone can list listeners. Each answer is false only if no
// handler would get the events in question.
(() => {
  const EDIT_EVENTS = /^(key|focus|blur|select|composition|pointer|mouse|click|change|input|beforeinput|textInput)/;
  // listener-hook.js gives the element that last lost the focus, and its own listener, which is none of the page's.
  const hook = {};
  dispatchEvent(new CustomEvent("deskhandblurred", { detail: hook }));

  function hears(target, events) {
    // biome-ignore lint/correctness/noUndeclaredVariables: the console provides it
    const all = Object.values(getEventListeners(target)).flat();
    return all.some(({ type, listener }) => events.test(type) && listener !== hook.noteBlur);
  }

  function hearsAt(node, events) {
    // A shadow root hides its own listeners.
    for (let at = node; at; at = at.parentNode) if (at.assignedSlot || at instanceof ShadowRoot || hears(at, events)) return true;
    return hears(window, events);
  }

  // If the focus seems to be in none of the `fields`, it may be in a shadow root.
  const hearsAtFocus = (fields, events) => !document.activeElement.matches(fields) || hearsAt(document.activeElement, events);

  const heardBlur = () => Boolean(hook.blurred) && hearsAt(hook.blurred, /^(blur|focusout|change)$/);

  return {
    keys: () => hearsAtFocus("input, textarea", /^key(down|press|up)$/),
    edits: () => hearsAtFocus("input, textarea, select", EDIT_EVENTS) || heardBlur(),
    transitions: () => document.getAnimations().some((it) => hears(it, /^finish$/) || hearsAt(it.effect.target, /transitionend$/i)),
  };
})();
