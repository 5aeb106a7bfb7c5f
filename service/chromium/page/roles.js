// An element's role, name, value and states, by ARIA's rules as far as they matter for pointing at it.

const ROLE_OF_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    button: "button",
    canvas: "canvas",
    dialog: "dialog",
    fieldset: "group",
    form: "form",
    frame: "iframe",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    iframe: "iframe",
    img: "img",
    li: "listitem",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    progress: "progressbar",
    section: "region",
    summary: "button",
    svg: "img",
    table: "table",
    td: "cell",
    textarea: "textbox",
    tr: "row",
    ul: "list",
  }),
);
const ROLE_OF_INPUT = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);
const LAYOUT_ROLES = /^(none|presentation|generic|paragraph|rowgroup|separator|scrollbar|banner|contentinfo|application|document)$/;
const NAMED_BY_CONTENT = /^(button|link|heading|tab|option|menuitem.*|checkbox|radio|switch|columnheader|rowheader|tooltip)$/;
const FIELD_ROLES = /^(textbox|searchbox|combobox|spinbutton|slider)$/;
const MAX_NAME_CHARS = 300;

function roleOf(element) {
  const given = element.getAttribute("role")?.trim().split(/\s+/)[0].toLowerCase();
  if (given && /^[a-z-]{1,30}$/.test(given)) return LAYOUT_ROLES.test(given) ? "" : given.replace(/^image$/, "img");
  if (element instanceof HTMLInputElement) return ROLE_OF_INPUT.get(element.type) ?? (element.list ? "combobox" : "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
  const tag = element instanceof HTMLFormElement ? "form" : element.localName;
  if (tag === "a" || tag === "area") return element.hasAttribute("href") ? "link" : "";
  if (tag === "th") return element.scope === "row" || element.nextElementSibling?.localName === "td" ? "rowheader" : "columnheader";
  return ROLE_OF_TAG.get(tag) ?? "";
}

// The words in `node`, with pictures by their descriptions and without what fields hold.
function wordsIn(node, withHidden) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || matches(node, "script, style, input, select, textarea")) return "";
  const { display } = getComputedStyle(node);
  if (!withHidden && display === "none") return "";
  const own = node.getAttribute("aria-label") || (node instanceof HTMLImageElement && (node.alt || node.title));
  const words = own || (node.localName === "title" ? node.textContent : childWords(node, withHidden));
  return display === "inline" && !own && node.localName !== "br" ? words : ` ${words} `;
}

function childWords(element, withHidden) {
  const children = [...renderedChildren(element)];
  const words = (nodes) => nodes.map((child) => wordsIn(child, withHidden || child.localName === "title")).join("");
  // An icon font's glyph is hidden from readers; if there is nothing else, it is all that a person has to go by.
  const spoken = children.filter((child) => child.ariaHidden !== "true");
  const text = words(spoken);
  return text.trim() || spoken.length === children.length ? text : words(children);
}

function* namesOf(element, role, isHidden) {
  const labelIds = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  yield labelIds.map((id) => wordsIn(element.getRootNode().getElementById(id), true)).join(" ");
  yield element.getAttribute("aria-label");
  yield labelsOf(element).map((label) => childWords(label, isHidden)).join(" ");
  if (element instanceof HTMLInputElement && role === "button") {
    const usual = { submit: "Submit", reset: "Reset", file: "Choose file" };
    yield element.type === "file" ? usual.file : element.alt || element.value || usual[element.type];
  }
  if (element instanceof HTMLImageElement || element instanceof HTMLAreaElement) yield element.alt;
  if (element instanceof HTMLOptionElement) yield element.label;
  if (NAMED_BY_CONTENT.test(role)) yield childWords(element, isHidden);
  if (/^(group|table|img)$/.test(role)) yield element.querySelector(":scope > :is(legend, caption, title)")?.textContent;
  yield element.getAttribute("title");
  yield element.getAttribute("placeholder");
}

function nameOf(element, role, isHidden) {
  const name = namesOf(element, role, isHidden).find((each) => each?.trim());
  return name ? clip(squeeze(name), MAX_NAME_CHARS) : "";
}

function valueShownBy(element, role, longest) {
  if (isPassword(element)) return element.value ? MASK : null;
  if (element instanceof HTMLInputElement && element.type === "file") return faceOf(element).toWellFormed();
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (!FIELD_ROLES.test(role) && role !== "progressbar") return null;
  if (kindOf(element) !== "other" && (kindOf(element) !== "range" || (element instanceof HTMLInputElement && !element.ariaValueText))) {
    return getComputedStyle(element).webkitTextSecurity === "none" ? clip(String(contentOf(element)), longest) : MASK;
  }
  return clip(element.ariaValueText ?? element.ariaValueNow ?? squeeze(childWords(element, false)), longest);
}

function statesOf(element, role, focused) {
  const isToggle = element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
  const details = element.localName === "summary" ? element.parentElement : null;
  const expanded = element.ariaExpanded ?? (details instanceof HTMLDetailsElement ? String(details.open) : null);
  const states = {
    focused: element === focused,
    checked: isToggle ? element.checked : element.ariaChecked === "true",
    mixed: isToggle ? element.indeterminate : element.ariaChecked === "mixed",
    pressed: element.ariaPressed === "true",
    selected: element.selected === true || element.ariaSelected === "true",
    expanded: expanded === "true",
    collapsed: expanded === "false",
    disabled: element.ariaDisabled === "true" || matches(element, ":disabled"),
    readonly: element.readOnly === true || element.ariaReadOnly === "true",
    required: element.required === true || element.ariaRequired === "true",
    invalid: element.ariaInvalid === "true" || matches(element, ":user-invalid"),
    modal: role.endsWith("dialog") && (element.ariaModal === "true" || matches(element, ":modal")),
    password: isPassword(element),
  };
  return Object.keys(states).filter((state) => states[state]);
}
