// One entry of the console, the network or an application's output, as a row that may open.

function messageView(title, message) {
  if (!message) return null;
  const { headers, body, omitted, truncated } = message;
  return el(
    "section.message",
    {},
    el("h3.eyebrow", {}, title),
    body && el("pre", {}, body),
    body && truncated && el("p.aside", {}, "The body was cut short."),
    !body && omitted && el("p.aside", {}, `No body: ${omitted}`),
    headers.length > 0
      ? factList(headers.map(({ name, value }) => [name, value || " "]))
      : el("p.aside", {}, "No headers were kept."),
  );
}

function exchangeView({ url, error, request, response }) {
  return [
    el("p.exchange-address", {}, url),
    error && el("p.exchange-error", {}, error),
    el("div.messages", {}, messageView("Request", request), messageView("Response", response)),
  ];
}

function requestCells(entry) {
  const { method, url, type, durationMs } = entry.exchange;
  // The path tells requests apart, so it goes before the host.
  const [, host, rest] = url.slice(0, 1000).match(/^(?:https?:\/\/([^/]*))?(.*)$/s);
  return [
    statusBadge(entry),
    el("b", {}, method),
    el("span.log-address", { title: url.slice(0, 1000) }, rest, el("span", {}, host)),
    el("span.log-origin", {}, joined([type, durationMs == null ? "not ended" : spanText(durationMs)], " · ")),
  ];
}

function lineCells(entry) {
  const origin = originText(entry);
  // The end of an address tells its file from the others.
  const short = origin.slice(origin.lastIndexOf("/") + 1).slice(-40);
  return [el("span.log-text", {}, entry.text), el("span.log-origin", { title: origin }, short || entry.source)];
}

// `time` is the row's first cell, and `folding` is as for fold().
function logRow(entry, time, folding) {
  const content = entry.exchange
    ? fold(requestCells(entry), () => exchangeView(entry.exchange), folding)
    : el("div.log-line", {}, lineCells(entry));
  const tone = entry.isError ? "bad" : entry.level === "warning" ? "warn" : "fine";
  return el(`li.log.${tone}`, {}, time, content);
}
