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
const timeElement = (time, format = DATE_FORMAT) =>
  el("time", { datetime: time, title: time }, format.format(new Date(time)));

const plainText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
