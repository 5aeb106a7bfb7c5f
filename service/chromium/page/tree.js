// The page as nodes, parents first. The service prunes them.

const UNREAD_TAGS = new Set("script style noscript template head defs symbol clipPath mask marker pattern title desc metadata annotation".split(" "));
const LEAF_TAGS = new Set("iframe frame textarea video audio img br input".split(" "));
const ROWS = /^(row|listitem|option|treeitem)$/;
const CELL_ROLES = /^(cell|gridcell|columnheader|rowheader)$/;
const MAX_NESTING = 250;
const STAYS_OVER_MODALS = '[role="alert"], [role="status"], [role="tooltip"], [aria-live]:not([aria-live="off"])';

class TreeReader {
  nodes = [];
  frames = [];
  unread = 0;
  isCut = false;
  // The text that is being gathered across inline elements.
  run = null;
  range = new Range();
  focused = document.activeElement === document.body ? null : focusedElement();

  constructor({ extent, listeners, view, maxNodes, maxValueChars, maxOptions, wanted }) {
    Object.assign(this, { reach: extent.reach, scope: new Scope(extent), maxNodes, maxValueChars, maxOptions });
    clickListeners = new Set(listeners);
    this.wanted = new Set(wanted.map((id) => nodeOfId.get(id)?.deref()));
    this.view = view ? overlap(view, viewportBox()) : viewportBox();
  }

  presenceOf(box, place) {
    if (place.isHidden) return "hidden";
    return place.clip && overlap(box, place.clip) ? "inView" : "outOfView";
  }

  // For a text or a picture. A transparent control is often shown under the pointer, and what is out of view may fade in.
  presenceOfContent(box, place) {
    const presence = this.presenceOf(box, place);
    return place.isTransparent && presence === "inView" ? "hidden" : presence;
  }

  // A row comes whole, so that its text is the same however far it is scrolled.
  isInReach(presence, place) {
    if (presence === "hidden") return this.reach === "everything";
    return presence === "inView" || this.reach !== "inView" || place.isInRow;
  }

  // `node` has `source`, `depth`, `box` and `presence`, and any of `role`, `name`, `value`, `states` and `details`.
  add(node) {
    this.isCut ||= this.nodes.length >= this.maxNodes;
    if (!this.isCut) this.nodes.push(node);
  }

  endRun() {
    const { run } = this;
    this.run = null;
    const { name, marked } = run ? plainAndMarked(run.text, this.maxValueChars) : {};
    if (!name || (run.place.isInControl && !/[\p{L}\p{N}]/u.test(name))) return;
    if (!this.isInReach(run.presence, run.place)) this.unread += 1;
    else this.add({ ...run, role: "text", name, details: marked && { marked } });
  }

  extendRun(source, text, box, depth, place) {
    const presence = box.width <= 0 || place.isTiny ? "hidden" : this.presenceOfContent(box, place);
    if (this.run && (this.run.presence === "hidden") !== (presence === "hidden")) this.endRun();
    this.run ??= { source, depth, place, box, presence, text: "" };
    if (this.run.source instanceof GeneratedText) this.run.source = source;
    this.run.text += place.isMasked ? MASK : withMarks(text, place.marks);
    this.run.box = union(this.run.box, box);
    if (presence === "inView") this.run.presence = presence;
  }

  readText(node, depth, place) {
    if (place.isNamed) return;
    if (node.data.trim() === "") {
      if (this.run) this.run.text += " ";
      return;
    }
    this.range.selectNode(node);
    this.extendRun(node, withoutGlyphs(node.data), this.range.getBoundingClientRect(), depth, place);
  }

  readGenerated(element, pseudo, box, depth, place) {
    const text = place.isNamed || place.isHidden ? "" : shownGeneratedText(element, pseudo);
    if (text) this.extendRun(GeneratedText.of(element, pseudo), text, box, depth, place);
  }

  // The places of the element itself, and of what is in it.
  placeInside(element, style, box, place, isGone) {
    const { position } = style;
    const isFixed = position === "fixed" || (element.popover && matches(element, ":popover-open"));
    const clip = isFixed ? this.view : position === "absolute" ? place.positionedClip : place.clip;
    const isHidden = place.isHidden || isGone;
    const isTransparent = place.isTransparent || style.opacity === "0";
    const own = { clip, isGone, isHidden: isHidden || style.visibility !== "visible", isTransparent, marks: place.marks };
    const clips = clipsItsContents(element, style) && element !== document.body;
    const clipped = clips ? clip && overlap(clip, box) : clip;
    const holdsPositioned = clipped !== place.positionedClip && (position !== "static" || style.transform !== "none");
    const inside = {
      ...place,
      isHidden,
      isTransparent,
      clip: clipped,
      positionedClip: holdsPositioned ? clipped : place.positionedClip,
      // Text for screen readers only, or a folded panel.
      isTiny: (place.isTiny && !isFixed) || (clips && (box.width <= 1 || box.height <= 1)),
      isMasked: style.webkitTextSecurity !== "none",
      hasPointer: style.cursor === "pointer",
      marks: marksInside(element, style, place.marks),
    };
    return [own, inside];
  }

  // Whether nothing in `root` shows.
  isAllAway(root) {
    const shadow = root instanceof Element && shadowOf(root);
    if (shadow && !this.isAllAway(shadow)) return false;
    for (const each of root.querySelectorAll("*")) {
      if (touches(each.getBoundingClientRect(), this.view) && each.getClientRects().length > 0) return false;
      if (shadowOf(each) && !this.isAllAway(shadowOf(each))) return false;
    }
    return true;
  }

  // Most of a long page is scrolled away, and places are far cheaper to ask for than styles and names.
  skipIfAway(element, box) {
    if (!this.view || touches(box, this.view) || element instanceof HTMLInputElement) return false;
    if ((!this.scope.isWhole && sizeOf(element) >= LARGE_BOX_ELEMENTS) || !this.isAllAway(element)) return false;
    this.unread += Math.max(element.querySelectorAll(NATIVE_CONTROLS).length, 1);
    return true;
  }

  presenceOfElement(role, box, own, around) {
    const isEmpty = box.width * box.height === 0;
    // A cell that shows nothing still has its column.
    if (CELL_ROLES.test(role) && !own.isGone && (own.isHidden || isEmpty)) return around.rowPresence ?? "hidden";
    if (around.isTiny || (isEmpty && ROWS.test(role))) return "hidden";
    return role === "img" ? this.presenceOfContent(box, own) : this.presenceOf(box, own);
  }

  // A label that stands in is outside whatever hides its input.
  presenceOfStandIn(shownBy, box, own) {
    return this.presenceOf(box, { clip: withinScrollers(shownBy, this.view), isHidden: own.isHidden });
  }

  // The role that its row has, and whether it is a card.
  roleShownBy(element, style, box, place) {
    const role = roleOf(element);
    const isPicture = role === "img" || (role === "group" && element instanceof SVGElement);
    const mayBeClickable = !place.isInControl && (role === "" || (isPicture && !(givenRoles(element) && isLabelled(element))));
    const kind = mayBeClickable ? clickableKind(element, style, box, place.hasPointer) : null;
    if (kind) return [element instanceof HTMLAnchorElement ? "link" : "button", kind === "card"];
    return [role === "" && this.wanted.has(element) ? "generic" : role, false];
  }

  // Adds the element's own node, unless it is a decoration. Returns where its name comes from, or null.
  addElement(element, { role, isCard, box, presence, depth }, place) {
    const marks = place.marks.filter((mark) => mark === STRUCK);
    const { name, marked, source } = isCard ? { name: titleOfCard(element), source: "label" } : namingOf(element, role, { isHidden: presence === "hidden" && place.isHidden, marks });
    const isChart = role === "img" && isLargeDrawing(element, box) && (listensForClicks(element) || element.querySelector("text") !== null);
    const isWanted = this.wanted.has(element);
    if (role === "img" && name === "" && !isChart && !isWanted) return null;
    const needsHint = name === "" && (CONTROL_ROLES.test(role) || isChart);
    const details = {
      hint: needsHint ? (hintOf(element, role) ?? (isChart ? "drawing" : undefined)) : CELL_ROLES.test(role) ? hintOfCell(element) : undefined,
      kind: kindShownBy(element, role),
      range: rangeShownBy(element, role),
      options: optionsShownBy(element, role, this.maxOptions),
      marked,
      selection: element === this.focused ? selectionInField(element, this.maxValueChars) : undefined,
      href: role === "link" && this.reach === "everything" ? addressOf(element) : undefined,
    };
    const states = [...statesOf(element, role, this.focused), ...(source === "unspoken" ? ["guessed"] : [])];
    this.add({ source: element, depth, role, name, value: valueShownBy(element, role, this.maxValueChars), states, box, presence, details });
    return source;
  }

  readElement(element, depth, place, nesting = 0) {
    if (this.isCut || UNREAD_TAGS.has(tagOf(element)) || (element instanceof HTMLInputElement && element.type === "hidden")) return;
    if (depth > MAX_NESTING || nesting > 4 * MAX_NESTING) {
      this.isCut = true;
      return;
    }
    const itsBox = element.getBoundingClientRect();
    if (this.reach === "inView" && !place.isInRow && this.skipIfAway(element, itsBox)) return;
    const style = getComputedStyle(element);
    const isShown = isRendered(element, style);
    const shownBy = isShown || element instanceof HTMLInputElement || isInOpenSelect(element) ? standIn(element) : element;
    const isGone = !isShown && shownBy === element;
    if (isGone && this.reach !== "everything") {
      this.unread += matches(element, `${NATIVE_CONTROLS}, option, optgroup`) + element.querySelectorAll(NATIVE_CONTROLS).length;
      return;
    }
    const ownBox = shownBy === element ? itsBox : shownBy.getBoundingClientRect();
    const [own, inside] = this.placeInside(shownBy, shownBy === element ? style : getComputedStyle(shownBy), ownBox, place, isGone);
    const [role, isCard] = this.roleShownBy(element, style, ownBox, place);
    const isInline = role === "" && flowsInline(element, style) && !matches(element, "br, label");
    if (!isInline) this.endRun();
    else if (this.run) this.run.text += beginsSvgLine(element) ? " " : mathSignBefore(element);

    const box = ownBox.width * ownBox.height > 0 || isGone ? ownBox : (boxesOf(element)[0] ?? ownBox);
    const presence = shownBy === element ? this.presenceOfElement(role, box, own, place) : this.presenceOfStandIn(shownBy, box, own);
    inside.rowPresence = role === "row" ? presence : place.rowPresence;
    const isRead = role !== "" && this.isInReach(presence, place);
    const naming = isRead ? this.addElement(element, { role, isCard, box, presence, depth }, own) : null;
    if (isRead) {
      if (isFrame(element) && !this.isCut) this.addFrame(element, box, own, presence);
      inside.isInRow ||= ROWS.test(role) && presence === "inView" && box.height < innerHeight;
    } else if (role !== "") {
      this.unread += NAMED_BY_CONTENT.test(role) || FIELD_ROLES.test(role) ? 1 : 0;
    }
    // Boxes stay as layout nodes, since a list of plain boxes is known by them.
    const holdsSeveral = element.childElementCount > 1 || (element.childElementCount === 1 && matches(element.firstElementChild, NATIVE_CONTROLS));
    const isBox = !naming && !isInline && holdsSeveral && this.isInReach(presence, place);
    if (isBox) this.add({ source: element, depth, box, presence });
    inside.isInControl ||= CONTROL_ROLES.test(role) && !isCard && !/^(treeitem|listbox)$/.test(role);
    // The text in a control that is named some other way may say more than that name.
    const isNamedByIt = NAMED_BY_CONTENT.test(role) && naming !== "label";
    inside.isNamed = (inside.isNamed && role !== "group") || isNamedByIt || FIELD_ROLES.test(role) || (place.isInControl && aria(element, "hidden") === "true");
    const isIcon = element instanceof SVGSVGElement && inside.isInControl && !element.querySelector("text");
    if (!isIcon && !LEAF_TAGS.has(tagOf(element))) {
      this.readChildren(element, box, depth + (naming || isBox ? 1 : 0), inside, own.isHidden, nesting + 1);
    }
    if (!isInline) this.endRun();
  }

  // Visibility is inherited, and an element can turn it back on; a text can't.
  readChildren(element, box, depth, inside, hidesText, nesting) {
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    const forText = hidesText || isFolded ? { ...inside, isHidden: true } : inside;
    this.readGenerated(element, "::before", box, depth, forText);
    for (const child of this.scope.childrenOf(element)) {
      if (child instanceof Element) this.readElement(child, depth, inside, nesting);
      else if (child instanceof Text) this.readText(child, depth, forText);
    }
    this.readGenerated(element, "::after", box, depth, forText);
  }

  addFrame(element, box, place, presence) {
    const matrix = matrixOutOf(element);
    const shown = presence === "inView" && overlap(box, place.clip);
    const { left, top, right, bottom } = shown ? transformedBox(shown, matrix.inverse()) : new DOMRect();
    const { a, b, c, d, e, f } = matrix;
    this.frames.push({ index: this.nodes.length - 1, matrix: [a, b, c, d, e, f], view: { left, top, right, bottom } });
  }

  // A modal dialog's own lists and menus are often outside it, so only the pointer's reach tells what it blocks.
  markBehindModal() {
    const dialogs = this.nodes.filter((node) => node.role?.endsWith("dialog") && node.presence === "inView");
    const declared = dialogs.findLast((node) => node.states.includes("modal"));
    // Many are modal only by their backdrop.
    const cover = !declared && dialogs.length > 0 && backdrop();
    const modal = (declared ?? (cover ? dialogs.at(-1) : null))?.source;
    for (const node of modal ? this.nodes.filter((each) => each.role) : []) {
      const element = elementFor(node.source);
      const isText = node.role === "text";
      if (isInside(element, modal) || (cover && isInside(element, cover)) || (!isText && isInside(modal, element)) || closest(element, STAYS_OVER_MODALS)) continue;
      const shown = node.presence === "inView" && overlap(node.box, this.view);
      const hit = shown && elementAt(centreOf(shown).x, centreOf(shown).y);
      node.isBehindModal = !hit || !(isText ? hit === element : isInside(hit, standIn(element)));
    }
  }
}

const hasAny = (details) => Object.values(details ?? {}).some((each) => each !== undefined);

// As JSON text, which crosses to the service several times faster than objects do.
api.tree = (options) => {
  const reader = new TreeReader(options);
  const root = document.body ?? document.documentElement;
  const isTop = root && window === window.top;
  const selection = selectionInPage(options.maxValueChars);
  const whole = new DOMRect(0, 0, innerWidth, innerHeight);
  const page = { source: document.documentElement, depth: 0, role: "document", name: clip(document.title, MAX_NAME_CHARS), box: whole, presence: "inView", details: { selection } };
  if (isTop || selection) reader.add(page);
  if (root) reader.readElement(root, reader.nodes.length, { clip: reader.view, positionedClip: reader.view, marks: [] });
  reader.endRun();
  reader.markBehindModal();
  const nodes = reader.nodes.map(({ source, depth, role = "", name = "", value = null, states = [], box, presence, isBehindModal = false, details }) => [
    idOf(source), depth, role, name, value, states, plainRect(box), presence, isBehindModal, hasAny(details) ? details : null,
  ]);
  return JSON.stringify({ nodes, frames: reader.frames, unread: reader.unread + reader.scope.skipped, isCut: reader.isCut });
};
