// Focusing form controls, and reading and setting their values.

const EDITABLE = '[contenteditable]:not([contenteditable="false"])';
const ARIA_RANGES = '[role="slider"], [role="spinbutton"][aria-valuenow]';
const ARIA_LISTS = '[role="combobox"], [role="listbox"], [aria-haspopup="listbox"]';
const PICKED_FORMATS = {
  date: "2026-12-31",
  time: "23:59",
  "datetime-local": "2026-12-31T23:59",
  month: "2026-12",
  week: "2026-W53",
  color: "#ff8800",
  range: "5",
};

const toggleStateOf = (element) => aria(element, "checked") ?? aria(element, "pressed");
const isToggle = (element) => matches(element, 'input[type="checkbox"], input[type="radio"]') || toggleStateOf(element) !== null;
const isAriaRange = (element) => matches(element, ARIA_RANGES) || (isCustom(element) && roleOf(element) === "slider");

// A label or a wrapper stands for its one control, and text in an editor for the editor.
function controlOf(element) {
  if (element.isContentEditable) return closest(element, EDITABLE) ?? document.body;
  if (matches(element, "input, textarea, select") || isToggle(element) || element.editContext) return element;
  if (dropDownOf(element)) return dropDownOf(element);
  const editorInput = inputOfCodeEditor(element);
  if (editorInput) return editorInput;
  const only = (selector) => {
    const shown = selectAll(element, selector).filter(isVisible);
    return shown.length === 1 ? shown[0] : null;
  };
  if (isAriaRange(element) || matches(element, '[role="listbox"]')) return element;
  return closest(element, "label")?.control ?? only(`input, textarea, select, ${EDITABLE}`) ?? only(`${ARIA_RANGES}, ${ARIA_LISTS}`) ?? element;
}

function kindOf(control) {
  if (isToggle(control)) return "toggle";
  if (control instanceof HTMLSelectElement) return "choice";
  if (control instanceof HTMLTextAreaElement || control.isContentEditable || control.editContext) return "text";
  if (!(control instanceof HTMLInputElement)) return isAriaRange(control) ? "range" : "other";
  if (/^(button|submit|reset|image|hidden|file)$/.test(control.type)) return "other";
  if (control.type === "range") return "range";
  return control.type in PICKED_FORMATS ? "picked" : "text";
}

function textStyleOf(control) {
  if (closest(control, CODE_EDITORS)) return "code";
  if (matches(control, 'input[type="number"], [role="spinbutton"]')) return "number";
  return control instanceof HTMLInputElement ? "line" : "lines";
}

// The least and the most. An ARIA spin button need not have either.
function rangeOf(control) {
  const limit = (text, usual) => (text && Number.isFinite(Number(text)) ? Number(text) : usual);
  if (control instanceof HTMLInputElement) return [limit(control.min, 0), limit(control.max, 100)];
  const [least, most] = roleOf(control) === "slider" ? [0, 100] : [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  return [limit(aria(control, "valuemin"), least), limit(aria(control, "valuemax"), most)];
}

// One line for each block, whatever margins the editor gives it.
function editorText(editor) {
  const blocks = [...editor.childNodes];
  const isBlock = (node) => node instanceof HTMLElement && getComputedStyle(node).display === "block";
  // In an editor that was empty, Chromium leaves the first line bare.
  const isLine = (node, index) => isBlock(node) || (index === 0 && node instanceof Text && node.data.trim() && blocks.length > 1);
  const lines = blocks.length > 0 && blocks.every(isLine) ? blocks : [editor];
  return lines.map((line) => (line.innerText ?? line.data).replace(/\n$/, "")).join("\n").replaceAll("\u00a0", " ");
}

function contentOf(control) {
  switch (kindOf(control)) {
    case "toggle":
      if (control.indeterminate || toggleStateOf(control) === "mixed") return "mixed";
      if (control instanceof HTMLInputElement) return control.checked;
      return toggleStateOf(control) === "true";
    case "choice": {
      const labels = [...control.selectedOptions].map((option) => option.label);
      return control.multiple ? labels : (labels[0] ?? "");
    }
    case "range":
      return control.valueAsNumber ?? Number(aria(control, "valuenow"));
    default:
      if (control.editContext) return control.editContext.text.toWellFormed();
      return (control.isContentEditable ? editorText(control) : String(control.value ?? "")).toWellFormed();
  }
}

api.control = (id) => {
  const control = controlOf(byId(id));
  const kind = kindOf(control);
  return {
    id: idOf(control),
    kind,
    isFrame: isFrame(control),
    value: contentOf(control),
    isPassword: isPassword(control),
    takesSecrets: takesSecrets(control),
    isReadOnly: (kind !== "toggle" && control.readOnly === true) || aria(control, "readonly") === "true",
    isRadio: matches(control, 'input[type="radio"]') || roleOf(control) === "radio",
    range: kind === "range" ? rangeOf(control) : null,
    step: control.type === "range" ? (control.step === "any" ? 0 : Number(control.step) || 1) : null,
    isOutOfRange: control.validity?.rangeOverflow === true || control.validity?.rangeUnderflow === true,
    isInvalid: control.ariaInvalid === "true",
    valueText: kind === "range" ? (aria(control, "valuetext")?.toWellFormed() ?? null) : null,
    textStyle: textStyleOf(control),
    hasList: kind !== "choice" && hasList(control),
    example: PICKED_FORMATS[control.type] ?? null,
    options: kind === "choice" ? [...control.options].map((it) => [it.label, it.value, !matches(it, ":disabled")]) : [],
    takesSeveral: control.multiple === true,
    option: dropDownOf(byId(id)) ? (byId(id).index ?? null) : null,
  };
};

// `caret` is "keep", "end" (unless the field had the focus already) or "all". Null for a frame, which the service looks into.
api.focus = (id, caret) => {
  const named = byId(id);
  const element = caret === "keep" && named.tabIndex >= 0 ? named : controlOf(named);
  const inner = element.tabIndex < 0 && matches(element, `${ARIA_RANGES}, ${ARIA_LISTS}`) ? element.querySelector('[tabindex="0"]') : null;
  // The body is also where the focus is when nothing has it.
  const hadFocus = focusedElement() === element && (element !== document.body || document.hasFocus());
  if (isFrame(element)) return null;
  (inner ?? element).focus();
  if (!focusedElement() || !isInside(focusedElement(), element)) return false;
  if (kindOf(element) !== "text" || caret === "keep" || (caret === "end" && hadFocus)) return true;
  if (element.isContentEditable) getSelection().selectAllChildren(element);
  else element.select?.();
  if (caret === "end") getSelection().modify("move", "forward", "documentboundary");
  return true;
};

// What has to get the keys for `named`.
const keyTargetOf = (named) => (focusedElement() === controlOf(named) || named.tabIndex < 0 ? controlOf(named) : named);

api.holdsFocus = (id) => focusedElement() !== null && isInside(focusedElement(), keyTargetOf(byId(id)));

// Many fields check or store their value only when they lose the focus.
api.blur = (id) => {
  if (focusedElement() && isInside(focusedElement(), byId(id))) focusedElement().blur();
};

// Focusing it again would take the focus from the field inside.
api.focusFrame = (id) => {
  const frame = controlOf(byId(id));
  if (focusedElement() !== frame) frame.focus();
  return focusedElement() === frame;
};

api.editableBody = () => (document.body?.isContentEditable ? idOf(document.body) : null);

function announce(control) {
  control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

// For inputs that are picked, not typed. False, with nothing changed, if the input can't hold `value`.
api.setValue = (id, value) => {
  const control = byId(id);
  const trial = control.cloneNode();
  trial.value = value;
  if (control.type === "color" ? !/^#[0-9a-f]{6}$/i.test(value) : trial.value === "" && value !== "") return false;
  control.focus();
  control.value = value;
  announce(control);
  return true;
};

api.fileInput = (id) => {
  const input = closest(byId(id), "label")?.control ?? byId(id);
  const isFileInput = input instanceof HTMLInputElement && input.type === "file";
  return isFileInput ? { id: idOf(input), takesSeveral: input.multiple, isDisabled: isDisabled(input) } : null;
};
