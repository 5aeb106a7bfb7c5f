// An element's name, by the W3C's Accessible Name and Description Computation.

const MAX_NAME_CHARS = 300;
const MAX_NAME_NESTING = 100;
const BUTTON_FACES = { submit: "Submit", reset: "Reset", file: "Choose file" };
// Roles whose contents are rows of their own, and no part of the name of what holds them.
const HOLDS_ROWS = /^(menu|tree|treegrid|grid|dialog|alertdialog)$/;

const firstWords = (candidates) => candidates.find((each) => each && unmarked(each).trim()) ?? "";

// One walk for the name of `target`. Its text has the marks of typography.js.
class Naming {
  visited = new Set();
  isByReference = false;
  marks = [];
  depth = 0;

  // `withUnspoken` takes in what is only hidden from screen readers, and `withValues` what fields hold.
  constructor(target, { withHidden = false, withUnspoken = false, withValues = true } = {}) {
    Object.assign(this, { target, withHidden, withUnspoken, withValues });
  }

  // Runs `gather` with some of the walk's settings changed.
  under(settings, gather) {
    const before = Object.fromEntries(Object.keys(settings).map((key) => [key, this[key]]));
    const text = gather(Object.assign(this, settings));
    Object.assign(this, before);
    return text;
  }

  // A label that is hidden as a whole still names, with all that is in it.
  ofLabel(label, settings) {
    const isHidden = Boolean(closest(label, '[aria-hidden="true"]')) || getComputedStyle(label).visibility !== "visible" || !isRendered(label);
    return this.under({ withHidden: this.withHidden || isHidden, marks: [], ...settings }, () => this.ofElement(label));
  }

  byReference(element) {
    const labels = this.isByReference ? null : element.ariaLabelledByElements;
    if (!labels?.length) return "";
    const text = labels.map((label) => this.ofLabel(label, { isByReference: true, visited: new Set() })).join(" ");
    for (const label of labels) this.visited.add(label);
    return text;
  }

  byHostLanguage(element) {
    const labels = labelsOf(element).filter((label) => !this.visited.has(label));
    const labelled = labels.map((label) => this.ofLabel(label)).join(" ");
    if (labelled.trim()) return labelled;
    if (element instanceof HTMLInputElement) {
      if (element.type === "file") return BUTTON_FACES.file;
      if (element.type === "image") return element.alt || element.value || element.title || BUTTON_FACES.submit;
      return ROLE_OF_INPUT.get(element.type) === "button" ? element.value || BUTTON_FACES[element.type] : "";
    }
    if (matches(element, "img, area")) return element.alt;
    if (matches(element, "option, optgroup")) return element.label;
    if (element instanceof SVGElement) return element.querySelector(":scope > title")?.textContent || element.getAttribute("xlink:title");
    const caption = matches(element, "fieldset, table") && element.querySelector(":scope > :is(legend, caption)");
    return caption && element === this.target ? this.ofElement(caption) : "";
  }

  // What a field inside a label adds to it. Null for any other element.
  valueOf(element, role) {
    if (!FIELD_ROLES.test(role) && role !== "listbox") return null;
    if (!this.withValues || takesSecrets(element) || getComputedStyle(element).webkitTextSecurity !== "none") return "";
    if (element instanceof HTMLSelectElement) return [contentOf(element)].flat().join(" ");
    if (/^(slider|spinbutton)$/.test(role)) return aria(element, "valuetext") ?? aria(element, "valuenow") ?? String(element.value ?? "");
    if (matches(element, "input, textarea")) return element.value;
    const chosen = element.querySelectorAll('[aria-selected="true"]');
    return role === "listbox" || chosen.length > 0 ? [...chosen].map((option) => this.ofElement(option)).join(" ") : this.ofContents(element);
  }

  ofContents(element, style = getComputedStyle(element)) {
    const showsText = this.withHidden || style.visibility === "visible";
    const isFolded = !this.withHidden && element instanceof HTMLDetailsElement && !element.open;
    const outer = this.marks;
    const marks = marksInside(element, style, outer);
    this.marks = marks;
    let text = withMarks(generatedText(element, "::before"), marks);
    for (const child of renderedChildren(element)) {
      if (text.length > 4 * MAX_NAME_CHARS && squeeze(text).length > MAX_NAME_CHARS) break;
      if (child instanceof Element && (!isFolded || child.localName === "summary")) text += (beginsSvgLine(child) ? " " : mathSignBefore(child)) + this.ofElement(child);
      else if (child instanceof Text && showsText && !isFolded) text += style.webkitTextSecurity === "none" ? withMarks(withoutGlyphs(child.data), marks) : MASK;
    }
    this.marks = outer;
    return text + withMarks(generatedText(element, "::after"), marks);
  }

  // What `element` adds to the name of another, or to its own when it refers to itself.
  ofElement(element) {
    if (this.visited.has(element) || this.depth > MAX_NAME_NESTING || matches(element, "script, style, noscript, template, title, desc, defs")) return "";
    const style = getComputedStyle(element);
    const isUnspoken = !this.withUnspoken && aria(element, "hidden") === "true";
    if (!this.withHidden && (style.display === "none" || isUnspoken)) return "";
    const role = roleOf(element);
    const isSubtree = HOLDS_ROWS.test(role) || (role === "group" && roleOf(this.target) === "treeitem");
    if (isSubtree && !this.isByReference) return " ";
    this.visited.add(element);
    this.depth += 1;
    const isNameless = element instanceof HTMLSlotElement || (style.visibility !== "visible" && !this.withHidden);
    const value = element === this.target || isNameless ? null : this.valueOf(element, role);
    const own = isNameless ? "" : firstWords(this.ownNames(element, value));
    const contents = own || value !== null || matches(element, "select, textarea, iframe") ? "" : this.ofContents(element, style);
    this.depth -= 1;
    // A plain box's tooltip names nothing, unless the box is the label itself.
    const mayName = role !== "" || this.withUnspoken || (this.isByReference && this.depth === 0);
    const takesTooltip = mayName && !isNameless && !contents.trim() && element.getAttribute("alt") !== "";
    const tooltip = takesTooltip ? element.getAttribute("title") : "";
    const isApart = own || tooltip || !flowsInline(element, style) || element instanceof HTMLBRElement;
    return isApart ? ` ${own || tooltip || contents} ` : contents;
  }

  *ownNames(element, value = null) {
    yield this.byReference(element);
    yield value;
    yield aria(element, "label");
    yield this.byHostLanguage(element);
  }
}

// `source` is "contents" if the name is the text in it, and "unspoken" if that text is hidden from screen readers.
function namingOf(element, role, { isHidden = false, marks = [] } = {}) {
  const walk = (settings) => {
    const naming = new Naming(element, { withHidden: isHidden, ...settings });
    naming.visited.add(element);
    naming.marks = marks;
    return naming;
  };
  function* candidates() {
    const own = firstWords(walk().ownNames(element));
    yield [own, element instanceof HTMLOptionElement ? "contents" : "label"];
    if (NAMED_BY_CONTENT.test(role)) yield [walk().ofContents(element), "contents"];
    yield [element.getAttribute("title"), "label"];
    yield [element.getAttribute("placeholder") ?? aria(element, "placeholder"), "label"];
    // With nothing else, an icon's ligature or symbol is all that a person has to go by.
    if (NAMED_BY_CONTENT.test(role)) yield [walk({ withUnspoken: true }).ofContents(element), "unspoken"];
  }
  const [text, source] = candidates().find(([each]) => each && unmarked(each).trim()) ?? ["", "contents"];
  return { ...plainAndMarked(text, MAX_NAME_CHARS), source };
}

// `marked` is undefined if it would be the same as `name`.
function plainAndMarked(text, longest) {
  const plain = unmarked(text);
  return { name: clip(squeeze(plain), longest), marked: plain === text ? undefined : clip(spelledOut(squeeze(text)), longest) };
}

const nameOf = (element, role) => namingOf(element, role).name;

// The words in `element`, with pictures by their descriptions and without what fields hold.
const wordsIn = (element) => squeeze(unmarked(new Naming(element, { withValues: false, withUnspoken: true }).ofContents(element)));

api.roleAndName = (id) => {
  const role = roleOf(byId(id)) || "generic";
  return [role, nameOf(byId(id), role)];
};
