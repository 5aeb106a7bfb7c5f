// Runs in the page's own world, on what `evaluate` gave, and calls that if it is a function.
// Returns JSON text, or nothing for `undefined`.
async function toJson(element) {
  "use strict";
  const path = [];
  function replacer(key, converted) {
    // Old libraries give every array or string a `toJSON` of their own, which has run by now.
    const original = this[key];
    const isBuiltIn = [Array, Object, String, Number, Boolean].some((type) => type.prototype.toJSON === original?.toJSON);
    const value = isBuiltIn ? original : converted;
    if (typeof value === "bigint" || typeof value === "symbol") return value.toString();
    if (typeof value === "string") return value.toWellFormed();
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (value === globalThis) return "[window]";
    if (value instanceof Error) return { name: value.name, message: value.message };
    while (path.length > 0 && path.at(-1).holder !== this) path.pop();
    if (path.some((step) => step.original === value)) return "[circular]";
    const holder = value instanceof Map ? Object.fromEntries(value) : Symbol.iterator in value ? [...value] : value;
    path.push({ original: value, holder });
    return holder;
  }
  return JSON.stringify(await (typeof this === "function" ? this(element) : this), replacer);
}
