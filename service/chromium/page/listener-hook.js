// Runs in the page's own world. It keeps what hears.js can't learn from the lists of listeners.
(() => {
  const { apply } = Reflect;

  // Whoever awaits an animation's promise has no listener to list, so one is added.
  const { get } = Object.getOwnPropertyDescriptor(Animation.prototype, "finished");
  const standIn = () => {};
  Object.defineProperty(Animation.prototype, "finished", {
    get() {
      this.addEventListener("finish", standIn);
      return apply(get, this, []);
    },
  });

  let blurred = null;
  const noteBlur = (event) => (blurred = new WeakRef(event.composedPath()[0]));
  addEventListener("focusout", noteBlur, true);
  addEventListener("deskhandblurred", ({ detail }) => Object.assign(detail, { blurred: blurred?.deref(), noteBlur }));
})();
