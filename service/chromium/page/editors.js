// Code editors, which keep their text and selection to themselves, draw only the lines in view, and change typed text.
// They all take a paste as it is, and answer a copy with all that is selected. The real clipboard is not involved.

const CODE_EDITORS = ".monaco-editor, .cm-editor, .CodeMirror, .ace_editor";

// The element that takes the keys for the code editor that `element` is in, or is around.
function inputOfCodeEditor(element) {
  const inside = selectAll(element, CODE_EDITORS);
  const editor = closest(element, CODE_EDITORS) ?? (inside.length === 1 ? inside[0] : null);
  return editor?.querySelector(".native-edit-context, .cm-content") ?? editor?.querySelector('textarea:not([aria-hidden="true"])');
}

function sendClipboardEvent(control, type, text) {
  const clipboardData = new DataTransfer();
  if (text !== undefined) clipboardData.setData("text/plain", text);
  const isTaken = !control.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return isTaken ? clipboardData.getData("text/plain") : null;
}

// While Monaco believes that it has the focus, it puts a paste off until it may read the real clipboard, and so prompts.
api.paste = (id, text) => {
  const control = byId(id);
  const tellMonaco = (type) => closest(control, ".monaco-editor") && control.dispatchEvent(new FocusEvent(type));
  tellMonaco("blur");
  const isTaken = sendClipboardEvent(control, "paste", text) !== null;
  tellMonaco("focus");
  return isTaken;
};

// CodeMirror 5 puts the selection into its text area, and leaves the copying to the browser.
api.copy = (id) => (sendClipboardEvent(byId(id), "copy") ?? contentOf(byId(id))).replaceAll("\r\n", "\n").toWellFormed();
