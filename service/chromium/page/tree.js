// The page as nodes, parents first. The service prunes them.

const NATIVE_CONTROLS = "a[href], button, input, select, textarea, summary, [role], [contenteditable]";
const CLICK_EVENTS_SEEN_ON = `:not(${NATIVE_CONTROLS}, html, body, head *, script, style, option, label, form, svg *)`;
const ROWS = /^(row|listitem|option|treeitem)$/;
const MAX_NESTING = 250;
const MAX_HANDLER_TEXT_CHARS = 200;
const backendIds = new WeakMap();
let awaitingIds = [];
// As of the latest read of the tree.
let clickListeners = new Set();

const listensForClicks = (element) => clickListeners.has(backendIds.get(element));

// Scripts can't see listeners. DevTools lists them by its own ids, which it also tells us for these elements.
api.withoutBackendIds = () => {
  awaitingIds = selectAll(document, CLICK_EVENTS_SEEN_ON).filter((element) => !backendIds.has(element));
  return awaitingIds;
};

api.takeBackendIds = (ids) => {
  // Another read may have asked in between, and then answers for itself.
  if (ids.length !== awaitingIds.length) return;
  for (const [index, element] of awaitingIds.entries()) backendIds.set(element, ids[index]);
  awaitingIds = [];
};

const union = (one, other) =>
  new DOMRect(
    Math.min(one.left, other.left),
    Math.min(one.top, other.top),
    Math.max(one.right, other.right) - Math.min(one.left, other.left),
    Math.max(one.bottom, other.bottom) - Math.min(one.top, other.top),
  );

class TreeReader {
  nodes = [];
  frames = [];
  unread = 0;
  isCut = false;
  // The text that is being gathered across inline elements.
  run = null;
  range = new Range();
  focused = document.activeElement === document.body ? null : focusedElement();

  constructor({ reach, listeners, view, maxNodes, maxValueChars, wanted }) {
    Object.assign(this, { reach, maxNodes, maxValueChars });
    clickListeners = new Set(listeners);
    this.wanted = new Set(wanted.map((id) => nodeOfId.get(id)?.deref()));
    this.view = view ? overlap(view, viewportBox()) : viewportBox();
  }

  presenceOf(box, place) {
    if (place.isHidden) return "hidden";
    return place.clip && overlap(box, place.clip) ? "inView" : "outOfView";
  }

  // A row comes whole, so that its text is the same however far it is scrolled.
  isInReach(presence, place) {
    if (presence === "hidden") return this.reach === "everything";
    return presence === "inView" || this.reach !== "inView" || place.isInRow;
  }

  add(node, depth, role, name, value, states, box, presence) {
    this.isCut ||= this.nodes.length >= this.maxNodes;
    if (!this.isCut) this.nodes.push([idOf(node), depth, role, name, value, states, plainRect(box), presence]);
  }

  endRun() {
    const { run } = this;
    this.run = null;
    const text = run && squeeze(run.text);
    if (!text) return;
    if (!this.isInReach(run.presence, run.place)) this.unread += 1;
    else this.add(run.node, run.depth, "text", clip(text, this.maxValueChars), null, [], run.box, run.presence);
  }

  readText(node, depth, place) {
    if (place.isNamed) return;
    if (node.data.trim() === "") {
      if (this.run) this.run.text += " ";
      return;
    }
    this.range.selectNode(node);
    const box = this.range.getBoundingClientRect();
    const presence = box.width <= 0 || place.isTiny ? "hidden" : this.presenceOf(box, place);
    if (this.run && (this.run.presence === "hidden") !== (presence === "hidden")) this.endRun();
    this.run ??= { node, depth, place, box, presence, text: "" };
    this.run.text += place.isMasked ? MASK : node.data;
    this.run.box = union(this.run.box, box);
    if (presence === "inView") this.run.presence = presence;
  }

  // A box that only a listener, or the pointer's shape, gives away. One with controls in it merely listens for them.
  takesClicks(element, style, place) {
    if (place.isNamed || !matches(element, CLICK_EVENTS_SEEN_ON)) return false;
    const isMarked = listensForClicks(element) || (style.cursor === "pointer" && !place.hasPointer);
    if (!isMarked || element.querySelector(NATIVE_CONTROLS) || element.textContent.length > MAX_HANDLER_TEXT_CHARS) return false;
    return ![...element.querySelectorAll("*")].some(listensForClicks);
  }

  placeInside(element, style, box, place) {
    const isFixed = style.position === "fixed" || matches(element, ":popover-open");
    let clipped = isFixed ? this.view : style.position === "absolute" ? place.positionedClip : place.clip;
    const own = { ...place, clip: clipped, isHidden: place.isHidden || style.visibility !== "visible" };
    const clips = style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display) && element !== document.body;
    if (clips) clipped &&= overlap(clipped, box);
    const inside = {
      ...place,
      clip: clipped,
      positionedClip: style.position === "static" && style.transform === "none" ? place.positionedClip : clipped,
      // Text for screen readers only, or a folded panel.
      isTiny: (place.isTiny && !isFixed) || (clips && (box.width <= 1 || box.height <= 1)),
      isMasked: style.webkitTextSecurity !== "none",
      hasPointer: style.cursor === "pointer",
    };
    return [own, inside];
  }

  // Most of a long page is scrolled away, and places are far cheaper to ask for than styles and names.
  skipIfAway(element) {
    const isAway = (each) => this.view && !touches(each.getBoundingClientRect(), this.view);
    if (!isAway(element) || element instanceof HTMLInputElement) return false;
    const inside = selectAll(element, "*");
    const hasNoBox = (each) => each.getClientRects().length === 0;
    if (!inside.every((each) => isAway(each) || hasNoBox(each))) return false;
    const controls = [element, ...inside].filter((each) => matches(each, NATIVE_CONTROLS));
    this.unread += Math.max(controls.length, 1);
    return true;
  }

  readElement(element, depth, place) {
    if (this.isCut || matches(element, "script, style, noscript, template, head, input[type=hidden]")) return;
    if (depth > MAX_NESTING) {
      this.isCut = true;
      return;
    }
    if (this.reach === "inView" && !place.isInRow && this.skipIfAway(element)) return;
    const style = getComputedStyle(element);
    const isOption = element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement;
    const isShown = isOption ? element.getClientRects().length > 0 : style.display === "contents" || element.checkVisibility();
    const shownBy = isShown || element instanceof HTMLInputElement ? standIn(element) : element;
    const isGone = !isShown && shownBy === element;
    if (isGone && this.reach !== "everything") {
      this.unread += matches(element, NATIVE_CONTROLS) + element.querySelectorAll(NATIVE_CONTROLS).length;
      return;
    }
    const box = shownBy.getBoundingClientRect();
    const [own, inside] = this.placeInside(shownBy, shownBy === element ? style : getComputedStyle(shownBy), box, { ...place, isHidden: place.isHidden || isGone });
    let role = roleOf(element);
    if (/^(|img|listitem|cell)$/.test(role) && this.takesClicks(element, style, place)) role = role === "" || role === "img" ? "button" : role;
    if (role === "" && this.wanted.has(element)) role = "generic";
    const isInline = role === "" && /^(inline|contents)$/.test(style.display) && !matches(element, "br, label");
    if (!isInline) this.endRun();

    // A label that stands in is outside whatever hides its input.
    const seenFrom = shownBy === element ? own : { clip: withinScrollers(shownBy, this.view), isHidden: own.isHidden };
    const isTiny = place.isTiny && shownBy === element;
    const presence = isTiny ? "hidden" : this.presenceOf(box.width * box.height > 0 ? box : (boxesOf(element)[0] ?? box), seenFrom);
    const isRead = role !== "" && this.isInReach(presence, place);
    if (isRead) {
      const name = nameOf(element, role, own.isHidden);
      const value = valueShownBy(element, role, this.maxValueChars);
      const isFigure = role === "img" && name === "";
      if (!isFigure) this.add(element, depth, role, name, value, statesOf(element, role, this.focused), box, presence);
      if (isFrame(element) && !this.isCut) this.addFrame(element, box, own, presence);
      inside.isInRow ||= ROWS.test(role) && presence === "inView" && box.height < innerHeight;
    } else if (role !== "") {
      this.unread += NAMED_BY_CONTENT.test(role) || FIELD_ROLES.test(role) ? 1 : 0;
    }
    // Boxes stay as layout nodes, since a list of plain boxes is known by them.
    const isBox = !isRead && !isInline && element.childElementCount > 1 && this.isInReach(presence, place);
    if (isBox) this.add(element, depth, "", "", null, [], box, presence);
    inside.isNamed ||= NAMED_BY_CONTENT.test(role) || FIELD_ROLES.test(role);
    if (!isFrame(element) && !matches(element, "textarea, svg, video, audio")) {
      this.readChildren(element, depth + (isRead || isBox ? 1 : 0), inside, own.isHidden);
    }
    if (!isInline) this.endRun();
  }

  // Visibility is inherited, and an element can turn it back on; a text can't.
  readChildren(element, depth, inside, hidesText) {
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    const forText = hidesText || isFolded ? { ...inside, isHidden: true } : inside;
    for (const child of renderedChildren(element)) {
      if (child instanceof Element) this.readElement(child, depth, inside);
      else if (child instanceof Text) this.readText(child, depth, forText);
    }
  }

  addFrame(element, box, place, presence) {
    const matrix = matrixOutOf(element);
    const shown = presence === "inView" && overlap(box, place.clip);
    const { left, top, right, bottom } = shown ? transformedBox(shown, matrix.inverse()) : new DOMRect();
    const { a, b, c, d, e, f } = matrix;
    this.frames.push({ index: this.nodes.length - 1, matrix: [a, b, c, d, e, f], view: { left, top, right, bottom } });
  }
}

// As JSON text, which crosses to the service several times faster than objects do.
api.tree = (options) => {
  const reader = new TreeReader(options);
  const root = document.body ?? document.documentElement;
  const isTop = root && window === window.top;
  const whole = new DOMRect(0, 0, innerWidth, innerHeight);
  if (isTop) reader.add(document.documentElement, 0, "document", clip(document.title, MAX_NAME_CHARS), null, [], whole, "inView");
  if (root) reader.readElement(root, isTop ? 1 : 0, { clip: reader.view, positionedClip: reader.view });
  reader.endRun();
  const { nodes, frames, unread, isCut } = reader;
  return JSON.stringify({ nodes, frames, unread, isCut });
};

api.roleAndName = (id) => {
  const role = roleOf(byId(id)) || "generic";
  return [role, nameOf(byId(id), role, false)];
};
