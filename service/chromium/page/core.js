// The page scripts run joined, in a world of their own in every frame: a page can neither see nor change them.
// This file names elements for the service, and walks the tree as it is rendered.

const api = {};
globalThis.deskhand = api;

const idOfNode = new WeakMap();
const nodeOfId = new Map();
const forgetter = new FinalizationRegistry((id) => nodeOfId.delete(id));
const closedRoots = new WeakMap();
const MASK = "••••••••";
let lastId = 0;

function idOf(node) {
  if (!idOfNode.has(node)) {
    lastId += 1;
    idOfNode.set(node, lastId);
    nodeOfId.set(lastId, new WeakRef(node));
    forgetter.register(node, lastId);
  }
  return idOfNode.get(node);
}

// The service tells this from other failures by its name.
class Gone extends Error {}

function nodeById(id) {
  const node = nodeOfId.get(id)?.deref();
  if (!node?.isConnected) throw new Gone();
  return node;
}

// The text of a `::before` or `::after`, which has no node to be known by.
class GeneratedText {
  static known = { "::before": new WeakMap(), "::after": new WeakMap() };

  static of(element, pseudo) {
    const known = GeneratedText.known[pseudo];
    if (!known.has(element)) known.set(element, Object.assign(new GeneratedText(), { element }));
    return known.get(element);
  }

  get isConnected() {
    return this.element.isConnected;
  }
}

// A run of text stands for the element around it.
const elementFor = (node) => (node instanceof Text ? renderedParent(node) : node instanceof GeneratedText ? node.element : node);
const byId = (id) => elementFor(nodeById(id));

// Remembers what `compute` gives for each key, until this run of the scripts ends.
function perRun(compute) {
  const known = new Map();
  return (key) => {
    if (known.size === 0) queueMicrotask(() => known.clear());
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);
const isFrame = (element) => element instanceof HTMLIFrameElement || element instanceof HTMLFrameElement;
const isPassword = (element) => element instanceof HTMLInputElement && element.type === "password";
const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const clip = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text).toWellFormed();

// A form's fields shadow its properties by name, so these go through the prototype.
const { get: nativeChildNodes } = Object.getOwnPropertyDescriptor(Node.prototype, "childNodes");
const { get: nativeParentNode } = Object.getOwnPropertyDescriptor(Node.prototype, "parentNode");
const matches = (element, selector) => Element.prototype.matches.call(element, selector);
const tagOf = (element) => (typeof element.localName === "string" ? element.localName : "form");
const isCustom = (element) => tagOf(element).includes("-") && element instanceof HTMLElement;

function renderedChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : nativeChildNodes.call(shadowOf(element) ?? element);
}

function renderedParent(node) {
  const parent = nativeParentNode.call(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = closedRoots.get(parent)?.querySelectorAll("slot") ?? [];
  return node.assignedSlot ?? [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

function* selfAndAncestors(node) {
  for (let at = node; at; at = renderedParent(at)) yield at;
}

const isInside = (node, container) => selfAndAncestors(node).some((at) => at === container);
const closest = (node, selector) => selfAndAncestors(node).find((at) => at instanceof Element && matches(at, selector));

// `root` and every shadow root below it.
function* rootsBelow(root) {
  yield root;
  if (root instanceof Element && shadowOf(root)) yield* rootsBelow(shadowOf(root));
  for (const element of root.querySelectorAll("*")) {
    const shadow = shadowOf(element);
    if (shadow) yield* rootsBelow(shadow);
  }
}

const selectAll = (root, selector) => [...rootsBelow(root)].flatMap((each) => [...each.querySelectorAll(selector)]);

// `element.labels` walks the whole document for each element. This does so once.
const labelsIn = perRun((root) => Map.groupBy(root.querySelectorAll("label"), (label) => label.control));

function labelsOf(element) {
  if (!("labels" in element) && !isCustom(element)) return [];
  return labelsIn(Node.prototype.getRootNode.call(element)).get(element) ?? [];
}

function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

function selectorFor(element) {
  const [id, name] = [element.getAttribute("id"), element.getAttribute("name")];
  if (id) return `#${CSS.escape(id)}`;
  if (name) return `${element.localName}[name=${JSON.stringify(name)}]`;
  return element.localName + [...element.classList].slice(0, 2).map((each) => `.${CSS.escape(each)}`).join("");
}

// Without the options of a `select` that is inside its label.
const labelText = (element) => (labelsOf(element)[0] ? wordsIn(labelsOf(element)[0]) : "");

// Such as `button#save "Save"`. It never has a field's value.
function describe(element) {
  const selector = selectorFor(element);
  const isButton = element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type);
  const own = isButton ? element.value : matches(element, "textarea, select, :read-write") ? "" : element.innerText;
  const label = element.getAttribute("aria-label") || labelText(element) || own || element.placeholder;
  const text = typeof label === "string" ? clip(squeeze(label.slice(0, 400)), 60) : "";
  const tag = selector.startsWith("#") ? element.localName : "";
  return clip(`${tag}${selector}`, 100) + (text ? ` ${JSON.stringify(text)}` : "");
}

api.element = byId;
api.document = () => document;

api.focused = () => {
  const element = focusedElement();
  if (!element || (element === document.body && !element.isContentEditable)) return null;
  return { id: idOf(element), isFrame: isFrame(element), description: describe(element) };
};

// `document.open()` removes the window's listeners, so they are added again for each new root element.
function alwaysListen(name, listener, { passive = true } = {}) {
  const add = () => addEventListener(name, listener, { capture: true, passive });
  new MutationObserver(add).observe(document, { childList: true });
  add();
}

// The browser's own prompts take the focus from the page.
alwaysListen("blur", (event) => event.target === window && event.isTrusted && globalThis.deskhandShown?.("blurred"));

// DevTools has no event for the tab in front, so each page says when it is.
if (window === window.top) {
  let leaving = false;
  const report = (state) => leaving || globalThis.deskhandShown?.(state);
  alwaysListen("pagehide", () => (leaving = true));
  alwaysListen("visibilitychange", () => report(document.visibilityState));
  alwaysListen("focus", (event) => event.target === window && event.isTrusted && report("focused"));
  report(document.visibilityState);
  if (!document.hasFocus()) report("blurred");
}
