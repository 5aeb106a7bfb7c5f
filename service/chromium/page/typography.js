// What style adds to a text's meaning: generated content, and struck-out, raised or lowered words.

// While text is gathered, its marks are Unicode's noncharacters, which no page's text should have.
const STRUCK = "\ufdd0\ufdd1";
const RAISED = "\ufdd2\ufdd3";
const LOWERED = "\ufdd4\ufdd5";
const SIGNS = ["~~", "~~", "^{", "}", "_{", "}"];
const MARKS = /[\ufdd0-\ufdd5]/g;
const SEAMS = /\ufdd1( *)\ufdd0|\ufdd3( *)\ufdd2|\ufdd5( *)\ufdd4/g;
// Other generated text is a bullet, an arrow or a separator.
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%✓✔✗✘★☆]/u;

// An icon font's glyphs mean nothing outside that font.
const withoutGlyphs = (text) => text.replace(/\p{Co}/gu, "");

function shiftOf(element, style) {
  if (element instanceof MathMLElement) {
    const place = element.previousElementSibling && element.parentElement.localName;
    if (place === "msubsup") return element.nextElementSibling ? LOWERED : RAISED;
    return { msup: RAISED, msub: LOWERED }[place];
  }
  if (style.display !== "inline") return undefined;
  // Style resets move these two by other means than alignment.
  return { sup: RAISED, sub: LOWERED }[tagOf(element)] ?? { super: RAISED, sub: LOWERED }[style.verticalAlign];
}

// The marks of the text in `element`, given those around it.
function marksInside(element, style, outer) {
  // A line through a text stops at a box that is laid out by itself.
  const isApart = () => style.display.startsWith("inline-") || /^(absolute|fixed)$/.test(style.position) || style.float !== "none";
  const around = outer.includes(STRUCK) && isApart() ? outer.filter((mark) => mark !== STRUCK) : outer;
  const isStruck = !around.includes(STRUCK) && style.textDecorationLine.includes("line-through");
  const shift = shiftOf(element, style);
  return isStruck || shift ? [...around, isStruck && STRUCK, shift].filter(Boolean) : around;
}

function withMarks(text, marks) {
  const words = marks.length > 0 && text.trim();
  return words ? text.replace(words, () => marks.reduceRight((inner, [open, close]) => open + inner + close, words)) : text;
}

const unmarked = (text) => text.replace(MARKS, "");

// Such as `~~$100~~ $80 for 10^{3}`.
const spelledOut = (text) => text.replace(SEAMS, "$1$2$3").replace(MARKS, (mark) => SIGNS[mark.charCodeAt(0) - STRUCK.charCodeAt(0)]);

// What stands between a formula's part and the one before it.
const mathSignBefore = (element) => (element instanceof MathMLElement && element.previousElementSibling && element.parentElement.localName === "mfrac" ? "/" : "");

const unescapeCss = (text) => text.replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, code, letter) => letter ?? String.fromCodePoint(Number.parseInt(code, 16)));

// The text of `::before` or `::after`, or the alternative that follows its slash. No script can read a counter.
function generatedText(element, pseudo) {
  if (!(element instanceof HTMLElement)) return "";
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  const parts = [...content.matchAll(/[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//g)];
  const slash = parts.findIndex(([part]) => part === "/");
  const text = withoutGlyphs(parts.slice(slash + 1).map(([, string]) => unescapeCss(string ?? "")).join(""));
  return text && (style.display !== "inline" || slash >= 0) ? ` ${text} ` : text;
}

// The same, if a person would read it. A tooltip that waits for the pointer is often drawn transparent.
function shownGeneratedText(element, pseudo) {
  const text = generatedText(element, pseudo);
  return MEANINGFUL.test(text) && getComputedStyle(element, pseudo).opacity !== "0" ? text : "";
}
