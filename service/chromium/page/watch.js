// Watching what an act does to the page.

// A node that keeps changing this far from the pointer is an animation, not an answer.
const NEARBY = 400;
const CHANGES_OF_AN_ANIMATION = 3;
const MAX_WATCH_MS = 60_000;
// A page whose queue of tasks is not empty by then is not idle.
const MAX_DRAIN_MS = 8;
const SCROLL_END_MS = 100;
const EVENTS = ["input", "change", "scroll", "toggle", "focusin", "selectionchange"];
const EVERY_MUTATION = { subtree: true, childList: true, attributes: true, characterData: true };
const DECORATED_CONTROLS = 'label, button, input, [role="button"], [role="checkbox"], [role="switch"], [role="radio"]';
const animated = new WeakSet();
let watch = null;

function isNear(node, point) {
  const element = node instanceof Element ? node : renderedParent(node);
  const focus = point ? new DOMRect(point.x, point.y, 1, 1) : focusedElement()?.getBoundingClientRect();
  if (!element || !focus || (!point && focusedElement() === document.body)) return false;
  const around = new DOMRect(focus.x - NEARBY, focus.y - NEARBY, focus.width + 2 * NEARBY, focus.height + 2 * NEARBY);
  return overlap(element.getBoundingClientRect(), around) !== null;
}

const isOfAColour = (transition) => /color|shadow/.test(transition.transitionProperty);

// A colour that fades, or a field's label that floats up, changes nothing that a reply or a read would say.
function isDecoration(animation) {
  if (window !== window.top || !(animation instanceof CSSTransition)) return false;
  return isOfAColour(animation) || Boolean(closest(animation.effect.target, DECORATED_CONTROLS));
}

class Watch {
  // Node by node, at how many looks it had changed.
  changes = new Map();
  sinceLastLook = new Set();
  events = 0;
  eventsAtLastLook = 0;
  edited = false;
  ended = new AbortController();
  oldAnimations = new Set(document.getAnimations());

  constructor(point, isLate) {
    const roots = [...rootsBelow(document)];
    this.point = point;
    this.hasCanvas = roots.some((root) => root.querySelector("canvas, video, embed, object"));
    this.noticer = new Noticer(roots, isLate);
    const observer = new MutationObserver((records) => {
      for (const record of records) {
        this.sinceLastLook.add(record.target);
        if (!isLate) this.noticer.record(record);
      }
    });
    const signal = AbortSignal.any([this.ended.signal, AbortSignal.timeout(MAX_WATCH_MS)]);
    const noteInvalid = (event) => this.noticer.invalid.length < MAX_CANDIDATES && this.noticer.invalid.push({ event, field: event.target });
    for (const root of roots) {
      observer.observe(root, { ...EVERY_MUTATION, attributeOldValue: true });
      root.addEventListener("invalid", noteInvalid, { capture: true, signal });
      for (const name of EVENTS) root.addEventListener(name, (event) => this.count(event), { capture: true, signal });
    }
    signal.addEventListener("abort", () => observer.disconnect());
  }

  // A click on bare page moves an empty selection, which nobody sees.
  count(event) {
    const isUnseen = event.type === "selectionchange" && getSelection().isCollapsed && !(focusedElement() && matches(focusedElement(), ":read-write"));
    if (!isUnseen) this.events += 1;
    this.edited ||= event.type === "input" && event.target === document.activeElement;
  }

  look() {
    let isBusy = this.events > this.eventsAtLastLook;
    this.eventsAtLastLook = this.events;
    for (const node of this.sinceLastLook) {
      const count = (this.changes.get(node) ?? 0) + 1;
      this.changes.set(node, count);
      const repeats = count >= CHANGES_OF_AN_ANIMATION || animated.has(node);
      if (repeats && !isNear(node, this.point)) animated.add(node);
      else animated.delete(node);
      isBusy ||= !animated.has(node);
    }
    this.sinceLastLook.clear();
    const animations = this.newAnimations();
    const isAnimating = !animations.every(isDecoration);
    const mutated = this.changes.keys().some((node) => !animated.has(node));
    const changed = mutated || this.events > 0;
    return { isBusy: isBusy || isAnimating, isAnimating, isInTransition: animations.length > 0, mutated, changed, edited: this.edited };
  }

  // Those that are running, and will end.
  newAnimations() {
    const isNewAndEnds = (it) => !this.oldAnimations.has(it) && Number.isFinite(it.effect?.getComputedTiming().endTime);
    return document.getAnimations().filter((it) => it.playState === "running" && isNewAndEnds(it));
  }
}

// A task of the lowest priority runs once all that were ready have.
const drainTasks = () =>
  new Promise((resolve) => {
    scheduler.postTask(() => resolve(true), { priority: "background" });
    setTimeout(() => resolve(false), MAX_DRAIN_MS);
  });

// schedule-hook.js answers at once, from the page's own world. No answer counts as work.
const hasNothingScheduled = () => !dispatchEvent(new Event("deskhandidle", { cancelable: true }));

let lastScroll = -Infinity;
alwaysListen("scroll", () => (lastScroll = performance.now()));

api.isAtRest = (id) => {
  const mayMoveIt = (it) => it.playState === "running" && !(isDecoration(it) && (isOfAColour(it) || !isInside(byId(id), it.effect.target)));
  const isAnimated = (root) => root.getAnimations().some(mayMoveIt) || root.querySelector("animate, animateMotion, animateTransform, marquee");
  const isScrolling = performance.now() - lastScroll < SCROLL_END_MS;
  return document.readyState === "complete" && !isScrolling && hasNothingScheduled() && !rootsBelow(document).some(isAnimated);
};

api.dropWatch = () => {
  watch?.ended.abort();
  watch = null;
};

// Returns what a person would have noticed.
api.stopWatching = () => {
  const notices = watch?.noticer.notices() ?? [];
  api.dropWatch();
  return notices;
};

api.watch = (point) => {
  watch?.ended.abort();
  watch = new Watch(point, false);
  return { hasCanvas: watch.hasCanvas };
};

// A document that came after the act began, or that a dialog blocked, is watched from the first look on.
api.look = async (mayBeDone) => {
  watch ??= new Watch(null, true);
  const own = watch;
  const isDrained = window === window.top && (mayBeDone || own.edited) && (await drainTasks());
  const activity = own.look();
  // An inner frame may be unable to run the task that shows its queue to be empty.
  const isQuiet = window === window.top ? isDrained : !activity.changed;
  return { ...activity, isIdle: isQuiet && !activity.isAnimating && hasNothingScheduled() };
};

let sawPointer = false;

api.expectPointer = () => {
  sawPointer = false;
  addEventListener("pointermove", () => (sawPointer = true), { capture: true, once: true });
};

api.sawPointer = () => sawPointer;

api.nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => resolve(null)));

api.finishPainting = async (frames) => {
  await Promise.allSettled(watch?.newAnimations().map((it) => it.finished) ?? []);
  for (let frame = 0; frame < frames; frame += 1) await api.nextFrame();
};

// Style and layout change with no event, so this also ends after a while.
api.nextChange = (limitMs) =>
  new Promise((resolve) => {
    const observer = new MutationObserver(finish);
    const timer = setTimeout(finish, limitMs);
    function finish() {
      observer.disconnect();
      clearTimeout(timer);
      resolve(null);
    }
    for (const root of rootsBelow(document)) observer.observe(root, EVERY_MUTATION);
  });
