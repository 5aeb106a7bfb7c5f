// The scripts are classic ones that share a scope, because an export opens from file://, which has no modules.
// Every element is made here. A string only ever becomes a text node or an attribute's value, never markup.

// `tag` may carry classes, as in "p.note". A function under `onclick` and the like becomes a listener.
function el(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const isDrawing = name === "svg" || name === "path";
  const node = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", name) : document.createElement(name);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(key, value === true ? "" : value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// Like fill, but children that stay are not moved, so they keep their focus, and a click that is under way.
function arrange(node, children) {
  const wanted = new Set(children);
  for (const child of [...node.children]) if (!wanted.has(child)) child.remove();
  let next = node.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
  return node;
}

// The page's policy forbids style attributes, but not this.
function styled(node, styles) {
  for (const [name, value] of Object.entries(styles)) node.style.setProperty(name, value);
  return node;
}

const percent = (part, whole) => `${(100 * part) / whole}%`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
