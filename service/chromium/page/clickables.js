// Boxes and shapes that only a listener, or the pointer's shape, gives away as controls.

const NATIVE_CONTROLS = "a[href], button, input, select, textarea, summary, [role], [contenteditable]";
const CLICK_EVENTS_SEEN_ON = `:not(${NATIVE_CONTROLS}, html, body, head *, script, style, option, label, form, defs *), [role^="graphics-"], [role="img"]`;
const FIELDS = 'input:not([type="hidden"], [type="checkbox"], [type="button"], [type="submit"]), select, textarea, [contenteditable], [role="combobox"]';
const MAX_BUTTON_TEXT_CHARS = 200;
// A drawing that is larger than this in both directions is a chart or a map, and listens in order to pan.
const MAX_ICON_SIDE = 100;
const backendIds = new WeakMap();
let awaitingIds = [];
// As of the latest read of the tree.
let clickListeners = new Set();

const listensForClicks = (element) => clickListeners.has(backendIds.get(element));

// Scripts can't see listeners. DevTools lists them by its own ids, which it also tells us for these elements.
api.withoutBackendIds = (extent) => {
  awaitingIds = new Scope(extent).select(CLICK_EVENTS_SEEN_ON).filter((element) => !backendIds.has(element));
  return awaitingIds;
};

api.takeBackendIds = (ids) => {
  // Another read may have asked in between, and then answers for itself.
  if (ids.length !== awaitingIds.length) return;
  for (const [index, element] of awaitingIds.entries()) backendIds.set(element, ids[index]);
  awaitingIds = [];
};

const isLargeDrawing = (element, box) => matches(element, "svg, g") && Math.min(box.width, box.height) > MAX_ICON_SIDE;

const holdsChart = (element) => element.querySelectorAll("svg:has(text)").values().some((svg) => isLargeDrawing(svg, svg.getBoundingClientRect()));

function holdsItems(element) {
  const items = [...element.children].filter((child) => child.textContent.trim() && getComputedStyle(child).display !== "inline");
  // Two boxes without a class may as well be a title and a subtitle.
  return items.length >= (items[0]?.classList.length ? 2 : 3) && items.every((item) => item.localName === items[0].localName && item.classList[0] === items[0].classList[0]);
}

// The first words of a card that belong to no control in it.
function titleOfCard(card) {
  const isOwn = (text) => /[\p{L}\p{N}]{2}/u.test(text.data) && !between(renderedParent(text), card).some((inner) => matches(inner, `${INNER_CONTROLS}, [aria-hidden="true"]`));
  const title = textsIn(card).find((text) => isOwn(text) && isNoticeable(renderedParent(text)));
  return title ? clip(squeeze(title.data), MAX_NAME_CHARS) : "";
}

// "button" if all of it is one control, "card" if it also holds others or much text, and null if it takes no clicks.
// A box that holds controls or a list's items, and doesn't show a hand, merely listens for them.
function clickableKind(element, style, box, isHandInherited) {
  const showsHand = style.cursor === "pointer" && !isHandInherited;
  if (!(showsHand || listensForClicks(element)) || !matches(element, CLICK_EVENTS_SEEN_ON) || isLargeDrawing(element, box)) return null;
  if (holdsChart(element) || (!showsHand && holdsItems(element))) return null;
  const isShort = () => element.textContent.length <= MAX_BUTTON_TEXT_CHARS;
  const holdsControls = element.querySelector(`:is(${NATIVE_CONTROLS}):not([role="img"], ${PRESENTATIONAL})`) !== null;
  const hasListenerInside = () => element.querySelectorAll("*").values().some(listensForClicks);
  if (!holdsControls && isShort() && !hasListenerInside()) return "button";
  const isCardSized = box.width * box.height < (innerWidth * innerHeight) / 2;
  const holdsButtons = !holdsControls || element.querySelector(PRESSABLE) !== null;
  return showsHand && isCardSized && holdsButtons && !element.querySelector(FIELDS) && titleOfCard(element) ? "card" : null;
}

// Whether a click may open a file picker. If not, it can only be a drop zone.
api.invitesClick = (id, listeners) => {
  clickListeners = new Set(listeners);
  const element = byId(id);
  const nearby = selfAndAncestors(element).take(MAX_WRAPPER_DEPTH).filter((each) => !matches(each, "html, body"));
  const mayListen = (each) => listensForClicks(each) || matches(each, `${INNER_CONTROLS}, [onclick], :has(> input[type="file"])`);
  return getComputedStyle(element).cursor === "pointer" || element.querySelector(INNER_CONTROLS) !== null || nearby.some(mayListen);
};
