// The page as text and as HTML. Both come as pieces: strings, and the ids of frames whose contents go there.

const VOID_TAGS = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const RAW_TAGS = /^(script|style)$/;
const CELLS = 'td, th, [role="cell"], [role="gridcell"], [role="columnheader"], [role="rowheader"]';
const MAX_CELL_CHARS = 1000;

class Pieces {
  constructor(limit) {
    this.pieces = [""];
    this.room = limit;
  }

  add(text) {
    this.pieces[this.pieces.length - 1] += text.slice(0, Math.max(this.room, 0));
    this.room -= text.length;
  }

  addFrame(frame) {
    this.pieces.push(idOf(frame), "");
  }

  finish() {
    const pieces = this.pieces.map((piece) => (typeof piece === "string" ? piece.toWellFormed() : piece));
    return { pieces, isCut: this.room <= 0 };
  }
}

// Holds a gap back until text follows it, and keeps only the widest.
class Prose extends Pieces {
  static GAPS = ["", " ", "\t", "\n", "\n\n"];
  gap = "";
  started = false;
  // For each part of a table, how many more rows each column's cell reaches down.
  rowSpans = new Map();

  constructor(limit, isMarked) {
    super(limit);
    this.isMarked = isMarked;
  }

  finish() {
    this.pieces = this.pieces.map((piece) => (typeof piece !== "string" ? piece : this.isMarked ? spelledOut(piece) : unmarked(piece)));
    return super.finish();
  }

  separate(gap) {
    if (Prose.GAPS.indexOf(gap) > Prose.GAPS.indexOf(this.gap)) this.gap = gap;
  }

  write(text) {
    if (text === "") return;
    this.add(this.started ? this.gap + text : text);
    [this.gap, this.started] = ["", true];
  }

  writeFlowing(text) {
    if (/^[ \t\r\n]/.test(text)) this.separate(" ");
    this.write(text.replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, ""));
    if (/[ \t\r\n]$/.test(text)) this.separate(" ");
  }
}

const shownValueOf = (field) => (field.value && isConcealed(field) ? MASK : field.value);

// What a control or picture shows in place of children; null for any other element.
function faceOf(element) {
  if (element instanceof HTMLSelectElement) {
    const isList = element.multiple || element.size > 1;
    return [...(isList ? element.options : element.selectedOptions)].map((option) => option.label).join("\n");
  }
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof HTMLTextAreaElement) return shownValueOf(element) || element.placeholder;
  if (!(element instanceof HTMLInputElement)) return matches(element, "video, audio") ? "" : null;
  if (element.type === "checkbox" || element.type === "radio") return element.checked ? "[x]" : "[ ]";
  if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  return shownValueOf(element) || element.placeholder;
}

function gapAround(element, style) {
  if (style.display === "table-cell") return "\t";
  if (matches(element, "button, input, select, textarea, img")) return style.display.startsWith("inline") ? " " : "\n";
  if (beginsSvgLine(element)) return " ";
  if (/^(inline|ruby)/.test(style.display) || flowsInline(element, style)) return "";
  if (matches(element, "p, h1, h2, h3, h4, h5, h6")) return "\n\n";
  const parent = renderedParent(element);
  const row = parent && getComputedStyle(parent);
  return row?.display.endsWith("flex") && row.flexDirection.startsWith("row") && element.children.length === 0 ? " " : "\n";
}

function writeText(text, style, prose, marks) {
  if (style.visibility !== "visible" || text === "") return;
  const masked = style.webkitTextSecurity !== "none" && text.trim() !== "";
  if (masked) prose.write(MASK);
  else if (style.whiteSpaceCollapse === "collapse") prose.writeFlowing(withMarks(text, marks));
  else prose.write(withMarks(text, marks));
}

// Null unless it is a row of data. A table that lays a page out has tables or long texts in its cells.
function cellsOf(row, style) {
  if (style.display !== "table-row" && row.getAttribute("role") !== "row") return null;
  const parts = [...renderedChildren(row)].filter((child) => (child instanceof Element ? isRendered(child) : child instanceof Text && child.data.trim()));
  const isCell = (part) => part instanceof Element && matches(part, CELLS) && !part.querySelector("table, iframe") && part.textContent.length <= MAX_CELL_CHARS;
  return parts.length > 0 && parts.every(isCell) && (parts.length > 1 || row.parentElement?.querySelector(":scope > * > :nth-child(2)")) ? parts : null;
}

// One line, with a tab between columns. A cell that spans several leaves the others empty.
function writeRow(row, cells, prose, marks) {
  const spans = prose.rowSpans.get(row.parentElement) ?? [];
  const columns = [];
  for (const cell of cells) {
    while (spans[columns.length] > 0) columns.push("");
    const inner = new Prose(prose.room, prose.isMarked);
    writeElement(cell, inner, marks);
    for (let span = 0; span < (cell.colSpan ?? 1); span += 1) {
      spans[columns.length] = cell.rowSpan ?? 1;
      columns.push(span === 0 ? squeeze(inner.pieces[0]) : "");
    }
  }
  prose.rowSpans.set(row.parentElement, spans.map((left) => left - 1));
  if (columns.some(Boolean)) prose.write(columns.join("\t"));
}

function writeChildren(element, style, prose, marks) {
  const isFolded = element instanceof HTMLDetailsElement && !element.open;
  writeText(shownGeneratedText(element, "::before"), style, prose, marks);
  for (const child of renderedChildren(element)) {
    if (child instanceof Element) writeElement(child, prose, marks);
    else if (child instanceof Text && !isFolded) writeText(child.data, style, prose, marks);
  }
  writeText(shownGeneratedText(element, "::after"), style, prose, marks);
}

function writeElement(element, prose, marksAround = []) {
  const style = getComputedStyle(element);
  if (prose.room <= 0 || (style.display !== "contents" && !element.checkVisibility())) return;
  if (element instanceof HTMLBRElement) return prose.separate(prose.gap.startsWith("\n") ? "\n\n" : "\n");
  const [face, cells, marks] = [faceOf(element), cellsOf(element, style), marksInside(element, style, marksAround)];
  const gap = isFrame(element) || cells ? "\n" : gapAround(element, style);
  prose.separate(gap);
  prose.write(mathSignBefore(element));
  if (isFrame(element)) {
    if (isVisible(element)) prose.addFrame(element);
    prose.started = false;
  } else if (face !== null) {
    if (style.visibility === "visible") prose.write(face);
  } else if (cells) {
    writeRow(element, cells, prose, marks);
  } else if (style.contentVisibility !== "hidden") {
    writeChildren(element, style, prose, marks);
  }
  prose.separate(gap);
}

function proseOf(id, limit, isMarked) {
  const [prose, root] = [new Prose(limit, isMarked), id === null ? document.documentElement : byId(id)];
  if (root) writeElement(root, prose);
  return prose.finish();
}

api.text = (id, limit) => proseOf(id, limit, true);
api.plainText = (id, limit) => proseOf(id, limit, false);

const escapeText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// With what the controls hold now, which the attributes don't follow.
function attributesOf(element) {
  const attributes = new Map(element.getAttributeNames().map((name) => [name, element.getAttribute(name)]));
  const setFlag = (name, isOn) => (isOn ? attributes.set(name, "") : attributes.delete(name));
  if (element instanceof HTMLOptionElement) setFlag("selected", element.selected);
  if (element instanceof HTMLInputElement) {
    if (element.type === "checkbox" || element.type === "radio") setFlag("checked", element.checked);
    else if (element.value || attributes.has("value")) attributes.set("value", isConcealed(element) ? MASK : element.value);
  }
  // The frame's own document follows, with its passwords masked.
  if (isFrame(element)) attributes.delete("srcdoc");
  return [...attributes].map(([name, value]) => ` ${name}="${escapeText(value).replaceAll('"', "&quot;")}"`).join("");
}

function writeHtml(node, html) {
  if (html.room <= 0) return;
  if (node instanceof Text && RAW_TAGS.test(node.parentNode.localName)) html.add(node.data);
  else if (node instanceof Text) html.add(node.data.trim() && isConcealed(renderedParent(node)) ? MASK : escapeText(node.data));
  if (!(node instanceof Element)) return;
  const [tag, shadow] = [tagOf(node), shadowOf(node)];
  html.add(`<${tag}${attributesOf(node)}>`);
  if (shadow) {
    html.add(`<template shadowrootmode="${shadow.mode}">`);
    for (const child of shadow.childNodes) writeHtml(child, html);
    html.add("</template>");
  }
  if (isFrame(node)) html.addFrame(node);
  else if (node instanceof HTMLTextAreaElement) html.add(escapeText(shownValueOf(node)));
  else for (const child of nativeChildNodes.call(node)) writeHtml(child, html);
  if (!VOID_TAGS.test(tag)) html.add(`</${tag}>`);
}

api.html = (id, limit) => {
  const html = new Pieces(limit);
  writeHtml(id === null ? document.documentElement : byId(id), html);
  return html.finish();
};
