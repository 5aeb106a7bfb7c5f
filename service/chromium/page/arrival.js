// Checking who gets each press, release and key at the moment that it arrives, and stopping what would go astray.
// These listeners are on the window and older than the page's own, so they run first.

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEY_EVENTS = ["keydown", "keypress", "keyup", "beforeinput"];
const MODIFIER_KEYS = /^(Shift|Control|Alt|Meta)$/;
// If the service never ends a guard, it must not go on stopping a person's input.
const MAX_IDLE_GUARD_MS = 10_000;
let guard = null;

// A closed shadow root hides an event's real target from the window.
function targetOf(event) {
  const target = event.composedPath()[0];
  if (!(target instanceof Element)) return document.documentElement;
  const inner = closedRoots.has(target) ? elementAt(event.clientX, event.clientY) : null;
  return inner && isInside(inner, target) ? inner : target;
}

// Without an element it is in a frame that should get nothing.
class Guard {
  isStopping = false;
  lastUsed = performance.now();

  constructor(number, element) {
    Object.assign(this, { number, element });
  }

  report(what, by = null) {
    globalThis.deskhandArrival?.(JSON.stringify({ guard: this.number, what, by: by && describe(by) }));
  }

  stop(what, by) {
    this.isStopping = true;
    this.report(what, by);
  }
}

class HoverGuard extends Guard {
  check(event) {
    if (event.type === "pointermove" && this.element && isInside(targetOf(event), this.element)) this.report("arrived");
  }
}

// With no `clicks`, the press is all that has to arrive.
class ClickGuard extends Guard {
  presses = 0;
  isComplete = false;

  constructor(number, element, { clicks = 0, optionText = null }, isAtPosition) {
    super(number, element);
    Object.assign(this, { clicks, optionText, isAtPosition });
    this.statesBefore = this.states();
  }

  states() {
    const owner = this.element && closest(this.element, "[aria-expanded], [aria-selected], [aria-checked], [aria-pressed]");
    return String([owner?.ariaExpanded, owner?.ariaSelected, owner?.ariaChecked, owner?.ariaPressed]);
  }

  // Many menus open on the press, and then lie under the release.
  hasAnsweredThePress() {
    const isField = /^(text|choice|range)$/.test(kindOf(this.element)) && focusedElement() === this.element;
    return isField || this.states() !== this.statesBefore;
  }

  isAnotherOptionNow() {
    return this.optionText !== null && this.element.textContent.toWellFormed() !== this.optionText;
  }

  complete() {
    this.isComplete = true;
    this.report("arrived");
  }

  // A listener further out may yet keep the click from its target.
  followTo(target) {
    this.isComplete = true;
    this.report("dispatched");
    const receiver = isInside(target, this.element) ? this.element : target;
    EventTarget.prototype.addEventListener.call(receiver, "click", () => this.report("arrived"), { capture: true, once: true });
  }

  check(event) {
    if (this.isComplete || !/^(pointerdown|pointerup|click)$/.test(event.type)) return;
    const target = targetOf(event);
    // The first click of a double click often draws its element anew.
    const isRedrawn = this.presses > 0 && this.clicks > 1 && !this.element.isConnected;
    const isOnIt = this.element !== null && (isRedrawn || reaches(target, this.element, this.isAtPosition));
    const other = () => coverOf(target, this.element);
    if (event.type === "pointerdown") {
      if (!isOnIt) return this.stop(this.presses === 0 ? "stopped" : "missed", other());
      if (this.isAnotherOptionNow()) return this.stop("stopped", this.element);
      this.presses += 1;
      if (this.clicks === 0 || (isRedrawn && this.presses === this.clicks)) this.complete();
      else this.report("pressed");
    } else if (this.presses === 0) {
      // The press was another frame's, or came before this guard.
    } else if (this.presses === this.clicks && isOnIt && event.type === "click") {
      if (isRedrawn) this.complete();
      else this.followTo(target);
    } else if (this.presses === this.clicks && !isOnIt && this.hasAnsweredThePress()) {
      this.complete();
    } else if (!isOnIt && !(event.type === "click" && this.wasReleasedOnIt)) {
      this.stop("slipped", other());
    }
    this.wasReleasedOnIt = isOnIt;
  }
}

// The first `guarded` keys have to go to the element. Later ones are only counted.
class KeyGuard extends Guard {
  keys = 0;
  caret = null;

  constructor(number, element, { guarded, mayAdvance, isInsertion }) {
    super(number, element);
    this.isInsertion = isInsertion;
    Object.assign(this, { mayAdvance, guarded: element && !/^(text|range)$/.test(kindOf(element)) ? Math.min(guarded, 1) : guarded });
    this.saveCaret();
  }

  saveCaret() {
    const { element } = this;
    const range = element?.isContentEditable && getSelection().rangeCount > 0 ? getSelection().getRangeAt(0).cloneRange() : null;
    this.caret = range ?? [element?.selectionStart, element?.selectionEnd];
  }

  hasFocus() {
    return this.element !== null && focusedElement() !== null && isInside(focusedElement(), this.element);
  }

  // A code that is spread over several boxes moves on to the next one, and some pages draw a field anew at each key.
  isSuccessor(next) {
    const { element } = this;
    if (!element || !next || kindOf(next) !== "text") return false;
    if (!element.isConnected) return selectorFor(next) === selectorFor(element);
    const length = element.value?.length;
    const isFull = element.maxLength > 0 ? length >= element.maxLength : length === 1 && element.offsetWidth < 2 * element.offsetHeight;
    return this.mayAdvance && this.keys > 0 && isFull;
  }

  takeFocusBack() {
    const { caret, element } = this;
    element?.focus();
    if (!this.hasFocus()) return false;
    if (caret instanceof Range) getSelection().setBaseAndExtent(caret.startContainer, caret.startOffset, caret.endContainer, caret.endOffset);
    else if (Number.isInteger(caret[0])) element.setSelectionRange(...caret);
    return true;
  }

  // The key's text goes to what has the focus after this event, so only the event itself has to be sent again.
  redirect(event) {
    event.stopImmediatePropagation();
    if (!focusedElement().dispatchEvent(new KeyboardEvent(event.type, event))) event.preventDefault();
  }

  // Some fields move their caret a moment after they get the focus.
  admitInsertion() {
    Object.assign(this, { isInsertion: false, guarded: 0, isLastKeyGuarded: false });
    focusedElement().select?.();
    this.report("arrived");
  }

  check(event) {
    if (event.type === "focusout" && event.composedPath()[0] === this.element) return this.saveCaret();
    // The guard outlives the act, and what is entered after a click is no part of that.
    if (event.type === "pointerdown") this.isLastKeyGuarded = false;
    const isKey = event.type === "keydown" && !MODIFIER_KEYS.test(event.key);
    // An insertion is guarded as long as the key before it was.
    const isGuarded = isKey ? this.keys < this.guarded : event.type === "beforeinput" && (this.isLastKeyGuarded || this.isInsertion);
    if (isGuarded && !this.hasFocus()) {
      const receiver = focusedElement() ?? document.documentElement;
      if (this.isSuccessor(receiver)) this.element = receiver;
      else if (isKey && this.takeFocusBack()) this.redirect(event);
      else return this.stop("missed", receiver);
    }
    if (isGuarded && !isKey && this.isInsertion) this.admitInsertion();
    if (!isKey) return;
    this.isLastKeyGuarded = isGuarded && kindOf(this.element) === "text" && !/^(Enter|Tab)$/.test(event.key);
    this.keys += 1;
    this.report("key");
  }
}

function checkArrival(event) {
  if (!guard || !event.isTrusted) return;
  if (performance.now() - guard.lastUsed > MAX_IDLE_GUARD_MS) return api.endGuard();
  const isKeyEvent = KEY_EVENTS.includes(event.type);
  if (!guard.isStopping) guard.check(event);
  if (isKeyEvent) guard.lastUsed = performance.now();
  if (guard.isStopping && (guard instanceof KeyGuard ? isKeyEvent : POINTER_EVENTS.includes(event.type))) {
    event.stopImmediatePropagation();
    event.preventDefault();
  }
}

for (const name of [...POINTER_EVENTS, ...KEY_EVENTS, "pointermove", "focusout"]) alwaysListen(name, checkArrival, { passive: false });

// False if the input can't be observed, since it may go into a frame, which keeps its events to itself.
api.startGuard = (id, aim, number, expected) => {
  guard = null;
  const isKeys = expected.kind === "keys";
  const element = id === null ? null : isKeys ? keyTargetOf(byId(id)) : aimAt(id, aim).element;
  const embeds = "iframe, frame, embed, object";
  if (element && (matches(element, embeds) || (!isKeys && element.querySelector(embeds)))) return false;
  if (isKeys) guard = new KeyGuard(number, element, expected);
  else if (expected.kind === "hover") guard = new HoverGuard(number, element);
  else guard = new ClickGuard(number, element, expected, Boolean(aim?.position));
  return true;
};

// It may have left the document by now.
api.guarded = () => guard.element;

// Whether the element that was pressed still shows, and whether the browser itself acts on a click on it.
api.afterPress = () => {
  const { element } = guard;
  const needsClick = matches(element, "a[href], summary, input, label") || Boolean(element.form && element.type === "submit");
  return { shows: element.isConnected && isVisible(element), needsClick };
};

api.endGuard = () => {
  guard = null;
};
