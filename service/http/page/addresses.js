// The page's own addresses. A caller's words only ever appear in them escaped.

const sessionAddress = (id, stepId) => (stepId ? path`#/sessions/${id}/steps/${stepId}` : path`#/sessions/${id}`);

// `kind` is "runs" or "sessions".
const comparisonAddress = (kind, first, second) => path`#/compare/${kind}/${first}/${second}`;

function listAddress(filters) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return query ? `#/?${query}` : "#/";
}

let lastListAddress = "#/";

// Leads to the list with the filters that it last had.
function backToList() {
  return el(
    "a.button.quiet.square",
    { href: lastListAddress, title: "All sessions", "aria-label": "All sessions" },
    icon("back"),
  );
}

function keepListAddress(filters) {
  lastListAddress = listAddress(filters);
  rewriteAddress(lastListAddress);
}
