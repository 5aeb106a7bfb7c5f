// JSON for reading: coloured, with short objects on one line. Lines are blocks, so a long one wraps under its own start.

const INLINE_CHARS = 32;
// Past this, a node for each value would make stepping slow.
const COLOURED_CHARS = 30_000;

function jsonNodes(value, keyLength = 0) {
  if (isWithheld(value)) return el("span.json-withheld", {}, withheldText(value));
  if (value === null || typeof value !== "object") {
    return el(typeof value === "string" ? "span.json-string" : "span.json-literal", {}, JSON.stringify(value));
  }
  const isList = Array.isArray(value);
  const isShort = keyLength + JSON.stringify(value).length <= INLINE_CHARS;
  const members = Object.entries(value).map(([key, member], index, all) => {
    const name = !isList && [el("span.json-key", {}, JSON.stringify(key)), ": "];
    const line = [name, jsonNodes(member, key.length), index < all.length - 1 && (isShort ? ", " : ",")];
    return isShort ? line : el("span.json-line", {}, line);
  });
  return [isList ? "[" : "{", members, isList ? "]" : "}"];
}

function jsonView(value) {
  const text = JSON.stringify(value, null, 2);
  return el("pre", {}, text.length > COLOURED_CHARS ? text : jsonNodes(value));
}
