// Runs in the page's own world. A custom element's `ElementInternals` can be had only when it is attached, so this
// keeps them, and answers aria.js with the role and states that they hold.
(() => {
  const { addEventListener, dispatchEvent } = EventTarget.prototype;
  const { stringify } = JSON;
  const Answer = CustomEvent;
  const properties = Object.keys(ElementInternals.prototype).filter((key) => /^(role$|aria)/.test(key) && !/Elements?$/.test(key));
  HTMLElement.prototype.attachInternals = new Proxy(HTMLElement.prototype.attachInternals, {
    apply(attach, element, rest) {
      const internals = Reflect.apply(attach, element, rest);
      addEventListener.call(element, "deskhandask", () => {
        const defaults = {};
        for (const key of properties) defaults[key.replace(/^aria/, "").toLowerCase()] = internals[key] ?? undefined;
        dispatchEvent.call(element, new Answer("deskhandanswer", { detail: stringify(defaults) }));
      });
      return internals;
    },
  });
})();
