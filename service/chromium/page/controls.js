// Focusing form controls, and reading and setting their values.

const TOGGLES = 'input[type="checkbox"], input[type="radio"], [aria-checked], [aria-pressed]';
const PICKED_FORMATS = {
  date: "2026-12-31",
  time: "23:59",
  "datetime-local": "2026-12-31T23:59",
  month: "2026-12",
  week: "2026-W53",
  color: "#ff8800",
  range: "5",
};

// A label or a wrapper stands for its one control, and text in an editor for the editor.
function controlOf(element) {
  if (element.isContentEditable) return closest(element, '[contenteditable]:not([contenteditable="false"])') ?? document.body;
  if (matches(element, `input, textarea, select, ${TOGGLES}`)) return element;
  const inside = selectAll(element, 'input, textarea, select, [contenteditable]:not([contenteditable="false"])');
  const shown = inside.filter(isVisible);
  return closest(element, "label")?.control ?? (shown.length === 1 ? shown[0] : element);
}

function kindOf(control) {
  if (matches(control, TOGGLES)) return "toggle";
  if (control instanceof HTMLSelectElement) return "choice";
  if (control instanceof HTMLTextAreaElement || control.isContentEditable) return "text";
  if (!(control instanceof HTMLInputElement) || /^(button|submit|reset|image|hidden|file)$/.test(control.type)) return "other";
  if (control.type === "range") return "range";
  return control.type in PICKED_FORMATS ? "picked" : "text";
}

// One line for each block, whatever margins the editor gives it.
function editorText(editor) {
  const blocks = [...editor.childNodes];
  const isBlock = (node) => node instanceof HTMLElement && getComputedStyle(node).display === "block";
  const lines = blocks.length > 0 && blocks.every(isBlock) ? blocks : [editor];
  return lines.map((line) => line.innerText.replace(/\n$/, "")).join("\n").replaceAll("\u00a0", " ");
}

function contentOf(control) {
  switch (kindOf(control)) {
    case "toggle":
      if (control instanceof HTMLInputElement) return control.checked;
      return (control.ariaChecked ?? control.ariaPressed) === "true";
    case "choice": {
      const labels = [...control.selectedOptions].map((option) => option.label);
      return control.multiple ? labels : (labels[0] ?? "");
    }
    case "range":
      return control.valueAsNumber;
    default:
      return (control.isContentEditable ? editorText(control) : String(control.value ?? "")).toWellFormed();
  }
}

api.control = (id) => {
  const control = controlOf(byId(id));
  const kind = kindOf(control);
  const limit = (text, usual) => (text === "" ? usual : Number(text));
  return {
    id: idOf(control),
    kind,
    isFrame: isFrame(control),
    value: contentOf(control),
    isPassword: isPassword(control),
    takesSecrets: takesSecrets(control),
    isReadOnly: (kind !== "toggle" && control.readOnly === true) || control.ariaReadOnly === "true",
    isRadio: matches(control, 'input[type="radio"], [role="radio"]'),
    range: kind === "range" ? [limit(control.min, 0), limit(control.max, 100)] : null,
    example: PICKED_FORMATS[control.type] ?? null,
    options: kind === "choice" ? [...control.options].map((it) => [it.label, it.value, !matches(it, ":disabled")]) : [],
    takesSeveral: control.multiple === true,
  };
};

// `caret` is "keep", "end" (unless the field had the focus already) or "all". Null for a frame, which the service looks into.
api.focus = (id, caret) => {
  const named = byId(id);
  const element = caret === "keep" && named.tabIndex >= 0 ? named : controlOf(named);
  // The body is also where the focus is when nothing has it.
  const hadFocus = focusedElement() === element && (element !== document.body || document.hasFocus());
  if (isFrame(element)) return null;
  element.focus();
  if (!focusedElement() || !isInside(focusedElement(), element)) return false;
  if (kindOf(element) !== "text" || caret === "keep" || (caret === "end" && hadFocus)) return true;
  if (element.isContentEditable) getSelection().selectAllChildren(element);
  else element.select();
  if (caret === "end") getSelection().modify("move", "forward", "documentboundary");
  return true;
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

api.choose = (id, indexes) => {
  const select = byId(id);
  select.focus();
  for (const option of select.options) option.selected = indexes.includes(option.index);
  announce(select);
};

api.fileInput = (id) => {
  const input = closest(byId(id), "label")?.control ?? byId(id);
  const isFileInput = input instanceof HTMLInputElement && input.type === "file";
  return isFileInput ? { id: idOf(input), takesSeveral: input.multiple, isDisabled: isDisabled(input) } : null;
};
