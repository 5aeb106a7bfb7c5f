// Where real input reaches an element, and scrolling it there.

const PRESSABLE = 'a[href], button, summary, [role="button"], [role="link"]';
const INNER_CONTROLS = `${PRESSABLE}, input, select, textarea, label, [role="checkbox"], [role="switch"], [role="radio"],
  [role^="menuitem"], [role="tab"], [role="option"], [role="combobox"], [role="slider"], [role="treeitem"]`;
const MAX_AIMED_BOXES = 4;
const FRACTIONS = [0.5, 0.15, 0.85, 0.33, 0.67, 0.04, 0.96];
// The middle first.
const SAMPLES = FRACTIONS.flatMap((down) => FRACTIONS.map((across) => [across, down]));

const isDisabled = (element) =>
  Boolean(closest(element, 'button:disabled, select:disabled, [aria-disabled="true"]')) || matches(element, ":disabled") || aria(element, "disabled") === "true";

// `hit` and its ancestors below `holder`.
const between = (hit, holder) => selfAndAncestors(hit).take([...selfAndAncestors(hit)].indexOf(holder));

const isInnerControl = (element) => matches(element, INNER_CONTROLS) && (element.localName !== "label" || element.control !== null);

// Whether a click on `inner` is what a click on `holder` means, as with the link that is all of a heading.
function standsFor(inner, holder) {
  if (holder.control === inner || kindOf(inner) === "text") return true;
  const words = (element) => squeeze(element.ariaLabel ?? element.textContent);
  const isApart = (other) => isInnerControl(other) && isVisible(other) && !isInside(other, inner) && !isInside(inner, other);
  return words(inner) === words(holder) && !selectAll(holder, INNER_CONTROLS).some(isApart);
}

// Whether `hit` is laid over `element` in order to take its clicks: a card's stretched link, or a legend's clear shape.
function takesClicksFor(hit, element) {
  if (closest(element, INNER_CONTROLS)) return false;
  if (isUnpainted(hit)) return hit.parentElement instanceof SVGGElement && hit.parentElement.contains(element);
  const isStretched = matches(hit, "a[href]") && ["::before", "::after"].some((pseudo) => getComputedStyle(hit, pseudo).position === "absolute");
  return isStretched && hit.offsetParent !== document.body && isInside(element, hit.offsetParent);
}

// A click on a control's label, or on the button around an icon that takes no clicks, is a click on it.
// One on another control inside it is not, unless the request gave that very position.
function reaches(hit, element, isAtPosition) {
  if (!hit) return false;
  if (isAtPosition && isInside(hit, element)) return true;
  const label = closest(hit, "label");
  const holder = isInside(hit, element) ? element : label?.control === element ? label : null;
  if (!holder) return hit === closest(element, PRESSABLE) || takesClicksFor(hit, element);
  return between(hit, holder).every((inner) => !isInnerControl(inner) || standsFor(inner, holder));
}

// Whether nothing inside `element` may have a use of its own for a click on `hit`.
function isBare(hit, element) {
  const mayTakeClicks = (inner) => listensForClicks(inner) || matches(inner, "[onclick], [tabindex], input, textarea, iframe");
  return !isInside(hit, element) || !between(hit, element).some(mayTakeClicks);
}

// The banner or dialog that `hit` is part of says more than the innermost element does.
function coverOf(hit, element) {
  const apart = [...selfAndAncestors(hit)].filter((at) => !isInside(element, at));
  if (isInside(hit, element)) return apart.find(isInnerControl) ?? hit;
  return apart.find((at) => /^(fixed|sticky)$/.test(getComputedStyle(at).position)) ?? apart.find(isInnerControl) ?? hit;
}

function* pointsIn(boxes) {
  for (const [across, down] of SAMPLES) {
    for (const { left, top, right, bottom } of boxes) {
      yield { x: Math.floor(left + (right - left) * across), y: Math.floor(top + (bottom - top) * down) };
    }
  }
}

// A styled checkbox hides its input, or the box around that, and shows the label. A styled slider shows its thumb.
function standIn(element) {
  if (isInOpenSelect(element)) return dropDownOf(element);
  // A code editor takes its keys through a speck of an element.
  if (element instanceof HTMLTextAreaElement || element.editContext) return closest(element, CODE_EDITORS) ?? element;
  if (!(element instanceof HTMLInputElement) || !/^(checkbox|radio|range)$/.test(element.type)) return element;
  const isTiny = (each) => each.offsetWidth <= 1 || each.offsetHeight <= 1;
  const parent = renderedParent(element);
  const isClipped = isTiny(parent) && getComputedStyle(parent).overflow !== "visible";
  if (element.type === "range") return isClipped && isVisible(element) ? renderedParent(parent) : element;
  return ((!isVisible(element) || isTiny(element) || isClipped) && labelsOf(element).find(isVisible)) || element;
}

function* textsIn(node) {
  if (node instanceof Text) yield node;
  else if (node instanceof Element && !matches(node, "script, style")) for (const child of renderedChildren(node)) yield* textsIn(child);
}

// Where `words` are written in `node`, or in the run of text that it begins. A whole word beats a part of one.
function rangeOfWords(node, words) {
  const scope = node instanceof Text ? selfAndAncestors(node).drop(1).find((at) => getComputedStyle(at).display !== "inline") : node;
  const all = [...textsIn(scope)];
  const texts = all.slice(Math.max(all.indexOf(node), 0)).filter((text) => boxesOf(text).length > 0);
  const pattern = squeeze(words).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s+");
  const whole = texts.map((text) => text.data).join("");
  const found = new RegExp(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`, "iu").exec(whole) ?? new RegExp(pattern, "iu").exec(whole);
  if (!found) return null;
  const range = new Range();
  let start = 0;
  for (const text of texts) {
    const [first, last] = [found.index - start, found.index + found[0].length - start];
    if (first >= 0 && first < text.length) range.setStart(text, first);
    if (last > 0 && last <= text.length) range.setEnd(text, last);
    start += text.length;
  }
  return range;
}

// The element that has to get the input, and the part of it to aim at. `aim` may have `words` or a `position`.
function aimAt(id, aim) {
  const node = nodeById(id) instanceof Text ? nodeById(id) : byId(id);
  const element = dropDownOf(byId(id)) ?? standIn(byId(id));
  const whole = node instanceof Text ? node : element;
  if (aim?.position) return { element, part: new Position(whole, aim.position) };
  // Anywhere on a real button will do. A box that takes clicks may ask which of its parts got them.
  const range = aim?.words && (node instanceof Text || !matches(node, PRESSABLE)) ? rangeOfWords(node, aim.words) : null;
  if (!range || !isNoticeable(renderedParent(range.startContainer))) return { element, part: whole };
  const around = range.commonAncestorContainer;
  return { element: node instanceof Text ? closest(around, "*") : node, part: range };
}

// Says what stands between `id` and real input, or else where to aim.
api.inspect = (id, aim, { pointer, enabled }) => {
  const { element, part } = aimAt(id, aim);
  if (!isVisible(element)) return { obstacle: "hidden" };
  if (part instanceof Position) {
    const [width, height] = [part.whole().width, part.whole().height].map(Math.ceil);
    if (part.x >= width || part.y >= height) return { tooSmall: { width, height } };
  }
  if (enabled && isDisabled(byId(id))) return { obstacle: "disabled" };
  const boxes = boxesInView(element, part).slice(0, MAX_AIMED_BOXES);
  const middle = pointsIn(boxes).next().value;
  if (!middle) return { obstacle: "outOfView" };
  if (!pointer) return { point: middle };
  let second = null;
  for (const point of pointsIn(boxes)) {
    const hit = elementAt(point.x, point.y);
    if (!reaches(hit, element, part instanceof Position)) continue;
    if (isBare(hit, element) && !isWhereItsListSawThePointer(element, point)) return { point };
    second ??= point;
  }
  if (second) return { point: second };
  const hit = elementAt(middle.x, middle.y);
  return { obstacle: "covered", by: hit ? describe(coverOf(hit, element)) : null };
};

// A part can be far from the middle of a long text or a large picture.
function scrollToPart(element, part, scrollers) {
  for (const scroller of scrollers) {
    if (boxesInView(element, part).length > 0) break;
    const view = scroller === document.scrollingElement ? viewportBox() : scroller.getBoundingClientRect();
    const [from, to] = [centreOf(view), centreOf(part.getBoundingClientRect())];
    scroller.scrollBy({ left: to.x - from.x, top: to.y - from.y, behavior: "instant" });
  }
}

api.scrollIntoView = (id, aim, block) => {
  const { element, part } = aimAt(id, aim);
  // A drop-down list closes when the page behind it scrolls.
  const list = listScrollerOf(element);
  if (list) {
    const [own, view] = [element.getBoundingClientRect(), list.getBoundingClientRect()];
    const distance = { start: own.top - view.top, center: centreOf(own).y - centreOf(view).y, end: own.bottom - view.bottom };
    list.scrollBy({ top: distance[block], behavior: "instant" });
    if (boxesInView(element).length > 0) return;
  }
  const inPlace = element instanceof HTMLAreaElement ? imageOf(element) : element.firstElementChild;
  const boxed = element.getClientRects().length > 0 ? element : (inPlace ?? element);
  boxed.scrollIntoView({ block, inline: block === "center" ? "center" : "nearest", behavior: "instant" });
  if (part instanceof Range) scrollToPart(element, part, selfAndAncestors(element));
  if (part instanceof Position) scrollToPart(element, part, selfAndAncestors(element).drop(1));
};

// How many elements with its role and name are scrolled out of view.
api.twinsOutOfView = (id) => {
  const element = byId(id);
  const role = roleOf(element);
  const [name, text] = [nameOf(element, role), squeeze(element.textContent)];
  const hasItsText = (other) => squeeze(other.textContent) === text;
  // Working out a name costs far more than comparing texts.
  const isTwin = (other) => (FIELD_ROLES.test(role) || hasItsText(other)) && roleOf(other) === role && nameOf(other, role) === name;
  const others = selectAll(document, CSS.escape(element.localName)).filter((other) => other !== element);
  return others.filter((other) => isTwin(other) && presenceOf(other) === "outOfView").length;
};
