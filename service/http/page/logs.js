// What pages and applications reported during a step: counting it, and putting it into words.

const PANEL_OF_KIND = {
  console: "console",
  exception: "console",
  request: "network",
  stderr: "output",
  exit: "output",
};
const NO_LOGS = { all: 0, console: 0, network: 0, output: 0, errors: 0, earliest: Infinity };

// What the list and the timeline need of a step's logs, which a long session does not keep.
function tallyOf(logs) {
  if (!logs?.length) return NO_LOGS;
  const tally = { ...NO_LOGS, all: logs.length };
  for (const entry of logs) {
    tally[PANEL_OF_KIND[entry.kind]] += 1;
    tally.earliest = Math.min(tally.earliest, timeOf(entry.at));
    if (!entry.isError) continue;
    tally.errors += 1;
    tally.firstError ??= copied(firstLine(entry.text).slice(0, 200));
    tally.firstErrorAt ??= timeOf(entry.at);
  }
  return tally;
}

const isUnanswered = ({ exchange }) => Boolean(exchange) && exchange.status == null && !exchange.error;
const statusText = ({ status, error }) => String(status ?? (error ? "failed" : "open"));
const originText = ({ url, line }) => (url ? joined([url, line], ":") : "");

function statusBadge(entry) {
  const { status, error } = entry.exchange;
  const tone = entry.isError ? "bad" : status >= 400 || error || !status ? "warn" : "fine";
  return el(`span.status.${tone}`, {}, statusText(entry.exchange));
}

// An error page's first screenful is its head and styles, which say nothing.
function bodyGist({ body }) {
  if (!/^\s*<(!doctype|html)/i.test(body)) return body.trim();
  const words = body.slice(0, 50_000).replace(/<(style|script)\b.*?(<\/\1>|$)|<[^<>]*>/gis, " ");
  return words.replace(/\s+/g, " ").trim();
}
