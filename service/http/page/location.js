// Keeps the browser's address in step with what the page shows.

let knownHash = location.hash;

addEventListener("hashchange", () => {
  knownHash = location.hash;
});

// `hashchange` comes a moment after the change. A rewrite in between would take the reader back, so it is dropped.
function rewriteAddress(address) {
  if (location.hash !== knownHash) return;
  history.replaceState(null, "", address);
  knownHash = location.hash;
}
