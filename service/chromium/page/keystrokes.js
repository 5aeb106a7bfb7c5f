// Telling the service what kind of field each character goes to, at the moment that it arrives. Never the character.

const SECRET_AUTOCOMPLETE = /\b(current-password|new-password|one-time-code|cc-number|cc-csc)\b/i;
const shownPasswords = new WeakSet();

// A "show password" button turns its field into an ordinary one.
new MutationObserver((records) => {
  for (const record of records) if (record.oldValue?.toLowerCase() === "password") shownPasswords.add(record.target);
}).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

const takesSecrets = (element) =>
  isPassword(element) ||
  shownPasswords.has(element) ||
  SECRET_AUTOCOMPLETE.test(Element.prototype.getAttribute.call(element, "autocomplete") ?? "") ||
  /^(disc|circle|square)$/.test(getComputedStyle(element).webkitTextSecurity);

// A text field counts as ordinary only once the text is inserted: a terminal in a page takes its keys through one.
function receiverNow(isInserting) {
  const element = focusedElement();
  if (!element) return "unknown";
  if (takesSecrets(element)) return "password";
  const kind = kindOf(element);
  return kind === "other" || (kind === "text" && !isInserting) ? "unknown" : "plain";
}

function reportKeystroke(event, isInserting) {
  if (event.isTrusted) globalThis.deskhandKeystroke?.(JSON.stringify({ receiver: receiverNow(isInserting), isInserting }));
}

alwaysListen("keydown", (event) => [...(event.key ?? "")].length === 1 && reportKeystroke(event, false));
alwaysListen("beforeinput", (event) => event.data && reportKeystroke(event, true));

api.ping = () => null;
