// Starts the bare viewer. Its ticket is in the hash, which a browser sends to no server.

let bareViewing = null;

function startBareViewer() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  bareViewing?.abort();
  bareViewing = new AbortController();
  const missing = () => notice("screen", "This link has no ticket", "POST /v1/live/tickets gives a link that has one.");
  fill(document.querySelector("main"), ticket ? new Viewer(async () => ticket, bareViewing.signal).element : missing());
}

addEventListener("hashchange", startBareViewer);
startBareViewer();
