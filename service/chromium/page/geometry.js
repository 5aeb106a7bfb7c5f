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

const touches = (box, view) => box.bottom >= view.top && box.top <= view.bottom && box.right >= view.left && box.left <= view.right;

const rounded = ({ x, y }) => ({ x: Math.round(x), y: Math.round(y) });
const centreOf = ({ left, top, right, bottom }) => ({ x: (left + right) / 2, y: (top + bottom) / 2 });

const viewportBox = () => ({ left: 0, top: 0, right: visualViewport.width, bottom: visualViewport.height });

// A wrapped link has several boxes, and an element with none of its own has its children's.
function boxesOf(node) {
  if (node instanceof Range) return [...node.getClientRects()];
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
  const rendered = style.display === "contents" || element.checkVisibility();
  return rendered && style.visibility === "visible" && boxesOf(element).length > 0;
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
    const clips = style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display) && !passesOverflowOn;
    if (clips) shown = overlap(shown, ancestor.getBoundingClientRect());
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
