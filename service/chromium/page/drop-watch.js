// Runs in the page's own world, since only there can it see whether a handler looks at the files that are dropped.
// Many pages cancel every drop, just to keep the browser from opening the file.
function watchDrop() {
  "use strict";
  const ended = new AbortController();
  const seen = { over: null, isDropped: false, isRead: false };
  const listen = (name, listener, capture) => addEventListener(name, listener, { capture, signal: ended.signal });
  listen("dragover", (event) => (seen.over = event), true);
  listen("drop", () => (seen.isDropped = true), true);
  listen("drop", (event) => event.preventDefault(), false);
  for (const name of ["files", "items"]) {
    const original = Object.getOwnPropertyDescriptor(DataTransfer.prototype, name);
    const get = function () {
      seen.isRead ||= seen.isDropped;
      return original.get.call(this);
    };
    Object.defineProperty(DataTransfer.prototype, name, { ...original, get });
    ended.signal.addEventListener("abort", () => Object.defineProperty(DataTransfer.prototype, name, original));
  }
  return {
    isAccepted: () => seen.over?.defaultPrevented === true,
    isRead: () => seen.isRead,
    end: () => ended.abort(),
  };
}
