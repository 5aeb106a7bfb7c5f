// Selecting text, and telling what is selected.

const MAX_SELECTABLE_CHARS = 2_000_000;
// An email or number field hides the place of its selection, so this keeps the one that was last asked for.
const selectedBlindly = new WeakMap();

const isTextField = (element) => element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && kindOf(element) === "text");
// It draws its own selection, and knows nothing of the page's.
const drawsItsSelection = (element) => matches(element, CODE_EDITORS) && !element.querySelector(".cm-content");

// The text of an element as a person could select it, and the text nodes and fields that it is made of.
class Selectable {
  text = "";
  parts = [];

  constructor(root) {
    this.gather(root);
  }

  add(node, text) {
    this.parts.push({ node, start: this.text.length, end: this.text.length + text.length });
    this.text += text;
  }

  gather(element) {
    const style = getComputedStyle(element);
    if (this.text.length > MAX_SELECTABLE_CHARS || !isRendered(element, style) || isConcealed(element) || drawsItsSelection(element)) return;
    const isApart = !flowsInline(element, style) || element instanceof HTMLBRElement;
    if (isApart) this.text += "\n";
    const isSelectable = style.visibility === "visible" && (style.userSelect !== "none" || element.isContentEditable);
    if (isTextField(element)) this.add(element, element.value);
    else {
      for (const child of element instanceof HTMLSelectElement ? [] : renderedChildren(element)) {
        if (child instanceof Element) this.gather(child);
        else if (child instanceof Text && isSelectable) this.add(child, child.data);
      }
    }
    if (isApart) this.text += "\n";
  }

  // The service counts characters, and the page UTF-16 units.
  unitsBefore(characters) {
    return this.text[Symbol.iterator]().take(characters).reduce((units, letter) => units + letter.length, 0);
  }

  charactersBefore(units) {
    return [...this.text.slice(0, units)].length;
  }

  // The place in the text of a boundary point, which an editor may have moved from a text to the element around it.
  placeOf(container, offset, isStart) {
    const own = this.parts.find(({ node }) => node === container);
    if (own) return own.start + offset;
    const point = new Range();
    point.setStart(container, offset);
    const inTree = this.parts.filter(({ node }) => node.getRootNode() === container.getRootNode());
    const next = inTree.findIndex(({ node }) => point.comparePoint(node, 0) > 0);
    const [before, after] = next < 0 ? [inTree.at(-1)] : [inTree[next - 1], inTree[next]];
    return !isStart && before && container.contains(before.node) ? before.end : (after?.start ?? before?.end);
  }

  selectedUnits() {
    const field = this.parts.find(({ node }) => node === focusedElement());
    if (field) return selectedUnitsOf(field.node)?.map((offset) => field.start + offset);
    const shadowRoots = [...new Set(this.parts.map(({ node }) => node.getRootNode()))].filter((root) => root instanceof ShadowRoot);
    const [range] = getSelection().getComposedRanges({ shadowRoots });
    return range && [this.placeOf(range.startContainer, range.startOffset, !range.collapsed), this.placeOf(range.endContainer, range.endOffset, false)];
  }
}

function selectedUnitsOf(field) {
  if (field.selectionStart !== null) return [field.selectionStart, field.selectionEnd];
  const asked = selectedBlindly.get(field);
  return asked && field.value.slice(...asked) === String(getSelection()) ? asked : null;
}

function selectInField(field, start, end) {
  field.focus();
  if (field.selectionStart !== null) return field.setSelectionRange(start, end);
  getSelection().modify("move", "backward", "documentboundary");
  for (let at = 0; at < end; at += 1) getSelection().modify(at < start ? "move" : "extend", "forward", "character");
  selectedBlindly.set(field, [start, end]);
}

// An editor's mention or chip can be selected only from outside it.
function boundaryAt(text, offset, editor) {
  const chip = editor && !renderedParent(text).isContentEditable ? closest(text, '[contenteditable="false"]') : null;
  return chip ? [chip.parentNode, [...chip.parentNode.childNodes].indexOf(chip) + (offset > 0 ? 1 : 0)] : [text, offset];
}

// Null if it is a code editor that has a selection of its own.
api.selectableText = (id) => {
  const root = id === null ? document.documentElement : byId(id);
  if (selfAndAncestors(root).some(drawsItsSelection)) return null;
  const { text } = new Selectable(root);
  return [text.toWellFormed(), text.length > MAX_SELECTABLE_CHARS];
};

api.select = (id, characters) => {
  const selectable = new Selectable(id === null ? document.documentElement : byId(id));
  const [start, end] = [characters.start, characters.end].map((each) => selectable.unitsBefore(each));
  const parts = selectable.parts.filter((part) => (start === end ? part.start <= start && start <= part.end : part.start < end && start < part.end));
  // A caret between two texts goes into the one whose words it touches.
  const first = parts.find((part) => start < end || selectable.text.slice(part.start, part.end).trim()) ?? parts[0];
  const last = start === end ? first : parts.at(-1);
  if (!first) return;
  focus();
  if (first.node instanceof Element) return selectInField(first.node, start - first.start, end - first.start);
  if (last.node instanceof Element) return;
  const parent = renderedParent(first.node);
  // The keys that follow have to go to the selection, not to a field that has kept the focus.
  const editor = closest(parent, EDITABLE) ?? (parent.isContentEditable ? document.body : null);
  if (editor) editor.focus({ preventScroll: true });
  else if (focusedElement() && matches(focusedElement(), ":read-write")) focusedElement().blur();
  getSelection().setBaseAndExtent(...boundaryAt(first.node, start - first.start, editor), ...boundaryAt(last.node, end - last.start, editor));
  const shown = new Range();
  shown.setStart(first.node, Math.min(start - first.start, first.node.length - 1));
  shown.setEnd(first.node, shown.startOffset + 1);
  scrollToPart(parent, shown, selfAndAncestors(parent));
};

api.selection = (id) => {
  const selectable = new Selectable(id === null ? document.documentElement : byId(id));
  const units = selectable.selectedUnits();
  if (!units?.every(Number.isInteger)) return null;
  return { start: selectable.charactersBefore(units[0]), end: selectable.charactersBefore(units[1]) };
};

const hasOwnSelection = (element) => isTextField(element) || element.isContentEditable === true;

// For the row of the element that has the focus.
function selectionInField(field, longest) {
  const text = hasOwnSelection(field) && !takesSecrets(field) && !selfAndAncestors(field).some(drawsItsSelection) ? String(getSelection()) : "";
  return text ? clip(text, longest) : undefined;
}

// For the document's row.
function selectionInPage(longest) {
  if (getSelection().type !== "Range" || (focusedElement() && hasOwnSelection(focusedElement()))) return undefined;
  return clip(String(getSelection()).trim(), longest) || undefined;
}
