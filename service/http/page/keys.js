// Keyboard shortcuts, and the dialog that lists those in force.

const shortcuts = new Set();
const KEY_CAPS = { " ": "Space", ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→" };

// Each binding is [keys, what they do, function].
function bindKeys(signal, ...bindings) {
  // The dialog lists the last bound first, which puts a view's own keys before the page's.
  for (const binding of bindings.reverse()) {
    shortcuts.add(binding);
    signal?.addEventListener("abort", () => shortcuts.delete(binding));
  }
}

const keyCap = (key) => el("kbd", {}, KEY_CAPS[key] ?? key);

function showShortcuts() {
  const rows = [...shortcuts]
    .reverse()
    .map(([keys, text]) => el("div", {}, el("dt", {}, text), el("dd", {}, keys.map(keyCap))));
  openDialog("shortcuts", "Keyboard shortcuts", el("dl", {}, rows));
}

function isMeantForElement({ key, target }) {
  if (target.closest("input, select, textarea, canvas, dialog")) return true;
  if (key === " ") return target.closest("button, summary");
  return /^(Arrow|Page|Home|End)/.test(key) && target.closest(".scrolls");
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || isMeantForElement(event)) return;
  const binding = [...shortcuts].find(([keys]) => keys.includes(event.key));
  if (!binding) return;
  event.preventDefault();
  binding[2](event);
});

bindKeys(null, [["t"], "Light or dark", toggleTheme], [["?"], "This list", showShortcuts]);
