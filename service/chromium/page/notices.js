// What a person would notice after an act: dialogs, menus, messages, and a little new text.

const PANELS = 'dialog[open], [role="dialog"], [role="alertdialog"], [role="menu"], [role="listbox"], :popover-open';
const MESSAGES = `[role="alert"], [role="status"], [aria-live="polite"], [aria-live="assertive"],
  [class*="error" i], [class*="invalid" i], [class*="alert" i], [class*="toast" i]`;
const MAX_CANDIDATES = 60;
const MAX_MESSAGE_CHARS = 2000;
// More new text than this is a new view, which is for a read.
const MAX_NEW_TEXT_CHARS = 160;

// Text for screen readers only has a box of one pixel.
function isNoticeable(element) {
  const isLarge = (box) => box.width > 1 && box.height > 1;
  return element.checkVisibility({ visibilityProperty: true }) && boxesOf(element).some(isLarge);
}

// What a field holds is no message, and may be a secret.
function shownText(element) {
  const isSafe = (text) => {
    const parent = renderedParent(text);
    return !closest(parent, `:read-write, textarea, select, ${CODE_EDITORS}`) && isNoticeable(parent) && getComputedStyle(parent).webkitTextSecurity === "none";
  };
  const joint = (text) => (getComputedStyle(renderedParent(text)).display === "inline" || text.previousSibling ? "" : " ");
  return squeeze([...textsIn(element).filter(isSafe).map((text) => joint(text) + text.data)].join(""));
}

class Noticer {
  // Nodes that were added or unhidden, and the texts of those that were removed.
  appeared = new Set();
  removedTexts = new Set();
  invalid = [];

  // The panels and messages that earlier acts have seen.
  static known = null;

  // One that begins after the input goes by those. In a document that came during the act, each dialog and message is new.
  constructor(roots, isLate) {
    if (!isLate || !Noticer.known) {
      const panels = Noticer.showing(roots, PANELS).filter((panel) => !isLate || !matches(panel, DIALOGS));
      Noticer.known = { panels: new Set(panels), messages: new Map(isLate ? [] : Noticer.messagesIn(roots)) };
    }
    Object.assign(this, Noticer.known);
  }

  static showing(roots, selector) {
    return [...roots.values().flatMap((root) => root.querySelectorAll(selector)).filter(isNoticeable).take(MAX_CANDIDATES)];
  }

  static messagesIn(roots) {
    const isMessage = (element) => element.textContent.length < MAX_MESSAGE_CHARS && !element.querySelector("input, select, textarea");
    return Noticer.showing(roots, MESSAGES).filter(isMessage).map((element) => [element, shownText(element)]);
  }

  record({ type, target, addedNodes, removedNodes, attributeName, oldValue }) {
    if (this.appeared.size > MAX_CANDIDATES) return;
    const wasHidden = (attributeName === "hidden" && oldValue !== null) || (attributeName === "style" && /display: ?none/.test(oldValue));
    if (type === "characterData" || wasHidden) this.appeared.add(target);
    for (const node of addedNodes) this.appeared.add(node);
    for (const node of removedNodes) if (this.removedTexts.size < MAX_CANDIDATES) this.removedTexts.add(squeeze(node.textContent));
  }

  // Chromium shows its message at the first invalid field, and gives that the focus. One without a message was only probed by a script.
  validation() {
    const refused = this.invalid.find(({ event, field }) => !event.defaultPrevented && field === focusedElement() && field.validationMessage);
    return refused ? [{ kind: "validation", text: refused.field.validationMessage, about: describe(refused.field) }] : [];
  }

  newText(isTold) {
    if (this.appeared.size > MAX_CANDIDATES) return [];
    const isNew = (node) => node.isConnected && !animated.has(node) && !animated.has(node.parentNode) && !this.removedTexts.has(squeeze(node.textContent));
    const elements = new Set([...this.appeared].filter(isNew).map((node) => closest(node, "*")));
    const isOutermost = (element) => !selfAndAncestors(element).drop(1).some((above) => elements.has(above));
    const isShort = (element) => element.textContent.length < MAX_MESSAGE_CHARS;
    const fresh = [...elements].filter((each) => each && isOutermost(each) && !isTold(each) && isNoticeable(each) && boxesInView(each).length > 0);
    const texts = fresh.every(isShort) ? fresh.map(shownText).filter(Boolean) : [];
    return texts.join("").length > MAX_NEW_TEXT_CHARS ? [] : texts.map((text) => ({ kind: "text", text }));
  }

  notices() {
    const roots = [...rootsBelow(document)];
    const outermost = (all) => all.filter((element) => !all.some((other) => other !== element && isInside(element, other)));
    const now = { panels: new Set(Noticer.showing(roots, PANELS)), messages: new Map(Noticer.messagesIn(roots)) };
    Noticer.known = now;
    const panels = outermost([...now.panels].filter((panel) => !this.panels.has(panel) && boxesInView(panel).length > 0));
    const isInPanel = (element) => panels.some((panel) => isInside(element, panel));
    const oldTexts = new Set(this.messages.values());
    // The same message once more is news if the page has drawn it anew.
    const isNews = ([element, text]) => text && (!oldTexts.has(text) || (matches(element, '[role="alert"]') && !this.messages.has(element)));
    const messages = new Map([...now.messages].filter(isNews));
    const isTold = (element) => [...panels, ...messages.keys()].some((told) => isInside(element, told) || isInside(told, element));
    const isAlert = (element) => !matches(element, '[role="status"], [aria-live="polite"]:not([role="alert"])');
    const told = outermost([...messages.keys()]).filter((element) => !isInPanel(element));
    const notices = [
      ...this.validation(),
      ...told.map((element) => ({ kind: isAlert(element) ? "alert" : "text", text: messages.get(element) })),
      ...panels.map((panel) => ({ kind: "panel", text: "", id: idOf(panel) })),
      ...this.newText(isTold),
    ];
    return notices.map((notice) => ({ ...notice, text: clip(notice.text, MAX_MESSAGE_CHARS) }));
  }
}
