// Runs in the page's own world, on what `evaluate` gave. Returns JSON text, or nothing for `undefined`.
async function toJson() {
  "use strict";
  const path = [];
  function replacer(_, value) {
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
  return JSON.stringify(await (typeof this === "function" ? this() : this), replacer);
}
