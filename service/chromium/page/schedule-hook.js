// Runs in the page's own world. It follows the work that the page has put off, and tells watch.js whether any is due
// soon. The page's callbacks are not wrapped, so its errors and stack traces stay as they are.
(() => {
  // FIRST_SIGN in settle.rs.
  const SOON_MS = 120;
  const MESSAGE_SENDERS = {
    WebSocket: "send",
    RTCDataChannel: "send",
    Worker: "postMessage",
    ServiceWorker: "postMessage",
    BroadcastChannel: "postMessage",
    IDBFactory: "open",
    IDBDatabase: "transaction",
    Scheduler: "postTask",
  };
  // A page's fake clock may replace these later.
  const now = performance.now.bind(performance);
  const { apply } = Reflect;
  const [timers, frames, idleCallbacks] = [new Map(), new Map(), new Map()];
  let lastMessage = -Infinity;

  function afterEachCall(owner, name, note) {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, all) {
        const result = apply(original, self, all);
        note(result, ...all);
        return result;
      },
    });
  }

  // Each callback of the page gets a twin with the same delay, which notes that its time has come.
  function follow(pending, scheduleName, cancelName) {
    const [schedule, cancel] = [window[scheduleName], window[cancelName]];
    afterEachCall(window, scheduleName, (id, _callback, option) => {
      const delay = pending === timers ? Number(option) || 0 : 0;
      const ran = scheduleName === "setInterval" ? () => (entry.due = now() + delay) : () => pending.delete(id);
      const entry = { due: now() + delay, twin: schedule(ran, option) };
      pending.set(id, entry);
    });
    afterEachCall(window, cancelName, (_, id) => {
      if (pending.has(Number(id))) cancel(pending.get(Number(id)).twin);
      pending.delete(Number(id));
    });
  }

  follow(timers, "setTimeout", "clearTimeout");
  follow(timers, "setInterval", "clearInterval");
  follow(frames, "requestAnimationFrame", "cancelAnimationFrame");
  follow(idleCallbacks, "requestIdleCallback", "cancelIdleCallback");
  // Their answers come from a server or another thread, at a time that nobody knows.
  for (const [type, method] of Object.entries(MESSAGE_SENDERS)) {
    if (window[type]) afterEachCall(window[type].prototype, method, () => (lastMessage = now()));
  }

  addEventListener("deskhandidle", (question) => {
    const isDueSoon = ({ due }) => due < now() + SOON_MS;
    const hasWork = [timers, frames, idleCallbacks].some((pending) => [...pending.values()].some(isDueSoon));
    if (!hasWork && now() - lastMessage > SOON_MS) question.preventDefault();
  });
})();
