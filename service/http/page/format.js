// Times and counts, as people read them.

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function spanText(ms) {
  if (ms < 9.95) return `${Number(Math.max(ms, 0).toFixed(1))} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  const hours = Math.floor(seconds / 3600);
  return hours < 48 ? `${hours} h ${Math.floor(seconds / 60) % 60} min` : `${Math.floor(hours / 24)} days`;
}

// A place on a timeline, such as 1:05.3 or 2:01:05.
function clockText(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  const tenths = Math.max(0, Math.floor(ms / 100)) % 10;
  return hours ? `${hours}:${two(minutes)}:${two(seconds % 60)}` : `${minutes}:${two(seconds % 60)}.${tenths}`;
}

const DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
// An imported session may have any text for a time.
const timeOf = (time) => Date.parse(time) || 0;
const timeElement = (time, format = DATE_FORMAT) =>
  el("time", { datetime: time, title: time }, format.format(timeOf(time)));

const plainText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
const firstLine = (text) => text.trim().split("\n", 1)[0];
const lastLines = (text, count) => text.trimEnd().split("\n").slice(-count).join("\n");
const endOf = (text, length) => (text.length > length ? `… ${text.slice(-length).replace(/^\S{0,20}\s/, "")}` : text);
// A slice keeps the whole of its text in memory, and a copy does not.
const copied = (piece) => piece?.split("").join("");

const scoreText = (score) => score.toLocaleString("en", { maximumFractionDigits: 3 });
const bytesText = (bytes) =>
  bytes < 1024 ? counted(bytes, "byte") : `${Math.round(bytes / 1024).toLocaleString("en")} KiB`;
