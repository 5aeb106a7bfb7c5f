// Where elements are, and how much of them shows.

const plainRect = ({ left, top, right, bottom }) => ({
  x: Math.floor(left),
  y: Math.floor(top),
  width: Math.ceil(right) - Math.floor(left),
  height: Math.ceil(bottom) - Math.floor(top),
});

function overlap(one, other) {
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  const [right, bottom] = [Math.min(one.right, other.right), Math.min(one.bottom, other.bottom)];
  return right - left >= 1 && bottom - top >= 1 ? { left, top, right, bottom } : null;
}

const union = (one, other) =>
  new DOMRect(
    Math.min(one.left, other.left),
    Math.min(one.top, other.top),
    Math.max(one.right, other.right) - Math.min(one.left, other.left),
    Math.max(one.bottom, other.bottom) - Math.min(one.top, other.top),
  );

const touches = (box, view) => box.bottom >= view.top && box.top <= view.bottom && box.right >= view.left && box.left <= view.right;

const rounded = ({ x, y }) => ({ x: Math.round(x), y: Math.round(y) });
const centreOf = ({ left, top, right, bottom }) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

const viewportBox = () => ({ left: 0, top: 0, right: visualViewport.width, bottom: visualViewport.height });

// Whether its text runs on from the text before it.
const flowsInline = (element, style) => /^(inline|contents|ruby|math)$/.test(style.display) || (element instanceof MathMLElement && !matches(element, "math, mtr, mtd"));

// SVG places each line of a text by itself, with no space between them.
const beginsSvgLine = (element) => element instanceof SVGTSpanElement && matches(element, "[x], [y], [dy]");

function isUnpainted(shape) {
  const style = shape instanceof SVGGeometryElement && getComputedStyle(shape);
  return style && (style.opacity === "0" || style.fillOpacity === "0" || style.fill === "rgba(0, 0, 0, 0)");
}

const clipsItsContents = (element, style) => (style.overflowX !== "visible" || style.overflowY !== "visible") && (!/^(inline|contents)$/.test(style.display) || element instanceof SVGSVGElement);

function isRendered(element, style = getComputedStyle(element)) {
  if (element instanceof HTMLAreaElement) return boxesOf(element).length > 0;
  if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) return element.getClientRects().length > 0;
  return style.display === "contents" || element.checkVisibility();
}

const imageOf = (area) => area.getRootNode().querySelector(`img[usemap="#${CSS.escape(area.closest("map")?.name ?? "")}"]`);

// An image map's area has no box, only coordinates in its image.
function boxesOfArea(area) {
  const [image] = imageOf(area)?.getClientRects() ?? [];
  const numbers = area.coords.split(/[\s,]+/).map(Number);
  if (!image || numbers.length < 3) return image ? [image] : [];
  const reach = (first) => (numbers.length === 3 ? [numbers[first] - numbers[2], numbers[first] + numbers[2]] : numbers.filter((_, at) => at % 2 === first));
  const [[left, right], [top, bottom]] = [reach(0), reach(1)].map((all) => [Math.min(...all), Math.max(...all)]);
  return [new DOMRect(image.left + left, image.top + top, right - left, bottom - top)];
}

// One pixel of an element or a text, counted from its top left corner.
class Position {
  constructor(node, { x, y }) {
    Object.assign(this, { node, x, y });
  }

  whole() {
    return boxesOf(this.node).reduce(union, boxesOf(this.node)[0] ?? new DOMRect());
  }

  getBoundingClientRect() {
    const { left, top } = this.whole();
    return new DOMRect(Math.round(left + this.x), Math.round(top + this.y), 1, 1);
  }
}

// A wrapped link has several boxes, and an element with none of its own has its children's.
function boxesOf(node) {
  if (node instanceof Range) return [...node.getClientRects()];
  if (node instanceof Position) return [node.getBoundingClientRect()];
  if (node instanceof HTMLAreaElement) return boxesOfArea(node);
  if (!(node instanceof Element)) {
    const range = new Range();
    range.selectNode(node);
    return [...range.getClientRects()];
  }
  const own = [...node.getClientRects()].filter((box) => box.width > 0 && box.height > 0);
  if (own.length > 0) return own;
  const style = getComputedStyle(node);
  const showsChildren = style.display !== "none" && style.overflow === "visible";
  return showsChildren ? [...renderedChildren(node)].flatMap(boxesOf) : [];
}

function isVisible(element) {
  const style = getComputedStyle(element);
  return isRendered(element, style) && style.visibility === "visible" && boxesOf(element).length > 0;
}

// What is left of `box` by the scrollers around `element`.
function withinScrollers(element, box) {
  let shown = box;
  let position = getComputedStyle(element).position;
  for (const ancestor of selfAndAncestors(element).drop(1)) {
    if (!shown || ancestor === document.documentElement) break;
    const style = getComputedStyle(ancestor);
    const holdsFixed = style.transform !== "none";
    const escapes = !holdsFixed && (position === "fixed" || (position === "absolute" && style.position === "static"));
    if (escapes) continue;
    position = style.position;
    const passesOverflowOn = ancestor === document.body && getComputedStyle(document.documentElement).overflow === "visible";
    if (clipsItsContents(ancestor, style) && !passesOverflowOn) shown = overlap(shown, ancestor.getBoundingClientRect());
  }
  return shown;
}

const boxesInView = (element, part = element) =>
  boxesOf(part)
    .map((box) => overlap(box, viewportBox()))
    .map((box) => withinScrollers(element, box))
    .filter(Boolean);

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element && shadowOf(element)) {
    const inner = shadowOf(element).elementFromPoint(x, y);
    if (!inner || inner === element || !shadowOf(element).contains(inner)) break;
    element = inner;
  }
  return element;
}

api.bounds = (id) => {
  const box = byId(id).getBoundingClientRect();
  const shown = withinScrollers(byId(id), box);
  const isClipped = !shown || shown.bottom - shown.top < box.height - 1 || shown.right - shown.left < box.width - 1;
  return { area: plainRect(box), isClipped };
};

api.at = ({ x, y }) => {
  const element = elementAt(x, y);
  if (!element) return null;
  const found = { id: idOf(element), description: describe(element) };
  return isFrame(element) ? { ...found, inner: rounded(intoFrame(element, { x, y })) } : found;
};

// Chromium shows a status bubble over the page for a link or a load, and for this long after.
const STATUS_LINGERS_MS = 1000;
let pointedAt = null;
let leftLinkAt = -Infinity;
let leftHostAt = -Infinity;

const mayBeLink = (element) => Boolean(element && (isFrame(element) || closest(element, "a[href], area[href]")));
// A closed shadow root may hide a link.
const mayBeHost = (element) => Boolean(element && (String(element.localName).includes("-") || !element.firstChild));
const isRecent = (time) => performance.now() - time < STATUS_LINGERS_MS;

function followPointer(event) {
  if (mayBeLink(pointedAt)) leftLinkAt = performance.now();
  if (mayBeHost(pointedAt)) leftHostAt = performance.now();
  pointedAt = event.type === "pointerout" ? null : elementAt(event.clientX, event.clientY);
}

if (window === window.top) {
  for (const name of ["pointerover", "pointermove", "pointerout"]) {
    alwaysListen(name, (event) => event.isTrusted && followPointer(event));
  }
  alwaysListen("focusout", (event) => {
    if (mayBeLink(event.composedPath()[0])) leftLinkAt = performance.now();
  });
}

function statusCauses() {
  const focused = focusedElement();
  const isFocusedLink = focused && matches(focused, "a[href]:focus-visible");
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd ?? 0;
  return {
    isOverLink: Boolean(mayBeLink(pointedAt) || isFocusedLink || isRecent(leftLinkAt)),
    mayShowStatus: document.readyState !== "complete" || isRecent(loadedAt) || mayBeHost(pointedAt) || isRecent(leftHostAt),
  };
}

api.viewport = () => {
  const page = document.scrollingElement ?? document.documentElement;
  return {
    size: { width: innerWidth, height: innerHeight },
    scroll: { x: Math.round(scrollX), y: Math.round(scrollY) },
    page: { width: page?.scrollWidth ?? innerWidth, height: page?.scrollHeight ?? innerHeight },
    window: { x: screenX, y: screenY, width: outerWidth, height: outerHeight },
    pixelRatio: devicePixelRatio * visualViewport.scale,
    isVisible: document.visibilityState === "visible",
    ...statusCauses(),
  };
};

// Scrolls a point of the page into view, and says where it then is.
api.reveal = ({ x, y }) => {
  const { right, bottom } = viewportBox();
  const toShow = (at, scrolled, length) => (at >= scrolled && at < scrolled + length ? scrolled : at - length / 2);
  scrollTo({ left: toShow(x, scrollX, right), top: toShow(y, scrollY, bottom), behavior: "instant" });
  return { x: Math.round(x - scrollX), y: Math.round(y - scrollY) };
};
