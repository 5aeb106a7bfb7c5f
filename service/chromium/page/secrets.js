// Entering a named secret. Real keys go to whichever frame has the focus when they arrive, and a page can move that.
// An edit from in here can reach only this document, whose origin never changes.

// For a row of boxes to move its focus on.
const NEXT_BOX_MS = 30;
const MAX_ROW_DEPTH = 4;

api.origin = () => self.origin;

// Pictures can't be masked, and no read gives the text of what is shown as dots.
const conceal = (element) => element.style.setProperty("-webkit-text-security", "disc", "important");

function insertInto(field, text) {
  const key = (type) => new KeyboardEvent(type, { key: [...text].length === 1 ? text : "Unidentified", bubbles: true, cancelable: true, composed: true });
  conceal(field);
  // Some boxes take their digit from the key, and then stop the edit.
  const isWanted = field.dispatchEvent(key("keydown")) || [...text].length > 1;
  if (isWanted && focusedElement() === field) document.execCommand("insertText", false, text);
  focusedElement()?.dispatchEvent(key("keyup"));
}

const isBox = (field, text) => field.maxLength > 0 && field.maxLength < text.length;

api.enterSecret = async (id, text, caret) => {
  if (!api.focus(id, caret)) return false;
  const pieces = isBox(byId(id), text) ? [...text] : [text];
  let last = null;
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) await new Promise((resolve) => setTimeout(resolve, NEXT_BOX_MS));
    const field = focusedElement();
    // If the focus has moved on to an ordinary field, the rest would land where it was never meant to go.
    if (!field || kindOf(field) !== "text" || (index > 0 && !isBox(field, text))) break;
    if (index > 0 && field.value.length === field.maxLength) field.select();
    // It is too short, and no box of a row. No mask would find the part that it has.
    if (field === last && field.value.length === field.maxLength) {
      document.execCommand("delete");
      break;
    }
    last = field;
    insertInto(field, piece);
  }
  return api.holdsSecret(id, text, caret);
};

// It also conceals what the page has spread the text over: its boxes, or a drawing of them.
api.holdsSecret = (id, text, caret) => {
  const field = byId(id);
  const bare = (spelling) => spelling.replace(/[\s-]/g, "");
  const isIn = (held) => (caret === "all" ? bare(held) === bare(text) : bare(held).includes(bare(text)));
  // The text that an editor shows is dots by now.
  let holds = isIn(field.isContentEditable && !field.editContext ? field.textContent : String(contentOf(field)));
  for (const around of selfAndAncestors(field).drop(1).take(MAX_ROW_DEPTH)) {
    if (bare(around.textContent) === bare(text)) conceal(around);
    const boxes = selectAll(around, "input").filter((input) => kindOf(input) === "text");
    if (holds || !isIn(boxes.map((box) => box.value).join(""))) continue;
    boxes.forEach(conceal);
    holds = true;
  }
  return holds;
};
