// The page as text and as HTML. Both come as pieces: strings, and the ids of frames whose contents go there.

const VOID_TAGS = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const RAW_TAGS = /^(script|style)$/;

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

// What a control or picture shows in place of children; null for any other element.
function faceOf(element) {
  if (element instanceof HTMLSelectElement) {
    const isList = element.multiple || element.size > 1;
    return [...(isList ? element.options : element.selectedOptions)].map((option) => option.label).join("\n");
  }
  if (element instanceof HTMLImageElement) return element.alt;
  if (element instanceof HTMLTextAreaElement) return element.value || element.placeholder;
  if (!(element instanceof HTMLInputElement)) return matches(element, "video, audio") ? "" : null;
  if (element.type === "checkbox" || element.type === "radio") return element.checked ? "[x]" : "[ ]";
  if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
  return isPassword(element) && element.value ? MASK : element.value || element.placeholder;
}

function gapAround(element, style) {
  if (style.display === "table-cell") return "\t";
  if (matches(element, "button, input, select, textarea, img")) return style.display.startsWith("inline") ? " " : "\n";
  if (/^(inline|contents|ruby)/.test(style.display)) return "";
  if (matches(element, "p, h1, h2, h3, h4, h5, h6")) return "\n\n";
  const parent = renderedParent(element);
  const row = parent && getComputedStyle(parent);
  return row?.display.endsWith("flex") && row.flexDirection.startsWith("row") && element.children.length === 0 ? " " : "\n";
}

function writeText(node, style, prose) {
  if (style.visibility !== "visible") return;
  const masked = style.webkitTextSecurity !== "none" && node.data.trim() !== "";
  if (masked) prose.write(MASK);
  else if (style.whiteSpaceCollapse === "collapse") prose.writeFlowing(node.data);
  else prose.write(node.data);
}

function writeElement(element, prose) {
  const style = getComputedStyle(element);
  if (prose.room <= 0 || (style.display !== "contents" && !element.checkVisibility())) return;
  if (element instanceof HTMLBRElement) return prose.separate(prose.gap.startsWith("\n") ? "\n\n" : "\n");
  const [gap, face] = [isFrame(element) ? "\n" : gapAround(element, style), faceOf(element)];
  prose.separate(gap);
  if (isFrame(element)) {
    if (isVisible(element)) prose.addFrame(element);
    prose.started = false;
  } else if (face !== null) {
    if (style.visibility === "visible") prose.write(face);
  } else if (style.contentVisibility !== "hidden") {
    const isFolded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of renderedChildren(element)) {
      if (child instanceof Element) writeElement(child, prose);
      else if (child instanceof Text && !isFolded) writeText(child, style, prose);
    }
  }
  prose.separate(gap);
}

api.text = (id, limit) => {
  const [prose, root] = [new Prose(limit), id === null ? document.documentElement : byId(id)];
  if (root) writeElement(root, prose);
  return prose.finish();
};

const escapeText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// With what the controls hold now, which the attributes don't follow.
function attributesOf(element) {
  const attributes = new Map(element.getAttributeNames().map((name) => [name, element.getAttribute(name)]));
  const setFlag = (name, isOn) => (isOn ? attributes.set(name, "") : attributes.delete(name));
  if (element instanceof HTMLOptionElement) setFlag("selected", element.selected);
  if (element instanceof HTMLInputElement) {
    if (element.type === "checkbox" || element.type === "radio") setFlag("checked", element.checked);
    else if (element.value || attributes.has("value")) attributes.set("value", isPassword(element) ? MASK : element.value);
  }
  // The frame's own document follows, with its passwords masked.
  if (isFrame(element)) attributes.delete("srcdoc");
  return [...attributes].map(([name, value]) => ` ${name}="${escapeText(value).replaceAll('"', "&quot;")}"`).join("");
}

function writeHtml(node, html) {
  if (html.room <= 0) return;
  if (node instanceof Text) html.add(RAW_TAGS.test(node.parentNode.localName) ? node.data : escapeText(node.data));
  if (!(node instanceof Element)) return;
  const [tag, shadow] = [node instanceof HTMLFormElement ? "form" : node.localName, shadowOf(node)];
  html.add(`<${tag}${attributesOf(node)}>`);
  if (shadow) {
    html.add(`<template shadowrootmode="${shadow.mode}">`);
    for (const child of shadow.childNodes) writeHtml(child, html);
    html.add("</template>");
  }
  if (isFrame(node)) html.addFrame(node);
  else if (node instanceof HTMLTextAreaElement) html.add(escapeText(node.value));
  else for (const child of nativeChildNodes.call(node)) writeHtml(child, html);
  if (!VOID_TAGS.test(tag)) html.add(`</${tag}>`);
}

api.html = (id, limit) => {
  const html = new Pieces(limit);
  writeHtml(id === null ? document.documentElement : byId(id), html);
  return html.finish();
};
