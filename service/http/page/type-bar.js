// Types into the desktop what key events can't carry: composed text, pasted text, and a password manager's.

// X keysyms, for those who have no such keys on their screen's keyboard.
const SPECIAL_KEYS = { Tab: 0xff09, Enter: 0xff0d, Backspace: 0xff08, Escape: 0xff1b };

function typeBar({ sendText, sendKey }) {
  const label = "Text to type on the desktop";
  // A password field turns input methods off, so hiding the text is a choice.
  const input = el("input", {
    type: "text",
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const hide = button(
    "plain",
    () => {
      const isHidden = input.type === "text";
      input.type = isHidden ? "password" : "text";
      hide.ariaPressed = String(isHidden);
      input.focus();
    },
    "Hide text",
  );
  hide.ariaPressed = "false";
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value) sendText(input.value);
    input.value = "";
  };
  const keys = Object.entries(SPECIAL_KEYS).map(([name, keysym]) => button("quiet", () => sendKey(keysym, name), name));
  return el(
    "form.type-bar",
    { onsubmit, hidden: true },
    input,
    hide,
    el("button.primary", { type: "submit" }, "Type"),
    el("span.special-keys", {}, keys),
  );
}
