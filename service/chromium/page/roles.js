// An element's role, in ARIA's words. Mere layout has none.

const ROLE_OF_TAG = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    audio: "audio",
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
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    progress: "progressbar",
    search: "search",
    section: "region",
    summary: "button",
    svg: "img",
    table: "table",
    textarea: "textbox",
    ul: "list",
    video: "video",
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
    submit: "button",
  }),
);
const LISTED_ROLES = `alert alertdialog article banner button cell checkbox columnheader combobox complementary contentinfo
  dialog feed figure form grid gridcell group heading img link list listbox listitem log main marquee math menu menubar
  menuitem menuitemcheckbox menuitemradio meter navigation note option progressbar radio radiogroup region row rowheader
  search searchbox separator slider spinbutton status switch tab table tablist tabpanel textbox timer toolbar tooltip
  tree treegrid treeitem`;
const LAYOUT_ROLES = `application blockquote caption code definition deletion document emphasis generic insertion mark none
  paragraph presentation rowgroup scrollbar strong subscript superscript term time`;
// What each word that `role` may hold comes to.
const ROLE_OF_WORD = new Map([
  ...LISTED_ROLES.split(/\s+/).map((role) => [role, role]),
  ...LAYOUT_ROLES.split(/\s+/).map((role) => [role, ""]),
  ...["doc-backlink", "doc-biblioref", "doc-glossref", "doc-noteref"].map((role) => [role, "link"]),
  ...Object.entries({ directory: "list", image: "img", "graphics-document": "img", "graphics-object": "group", "graphics-symbol": "img" }),
]);
const NAMED_BY_CONTENT = /^(button|link|heading|tab|option|menuitem.*|treeitem|checkbox|radio|switch|columnheader|rowheader|tooltip)$/;
const FIELD_ROLES = /^(textbox|searchbox|combobox|slider|spinbutton)$/;
const CONTROL_ROLES = /^(button|link|tab|option|menuitem.*|treeitem|checkbox|radio|switch|textbox|searchbox|combobox|listbox|slider|spinbutton)$/;
const LIST_ROW_ROLES = /^(row|listitem|option|treeitem|article)$/;
const FOCUSABLE = "[tabindex], a[href], :is(button, input, select, textarea):enabled";
const PRESENTATIONAL = '[role="none"], [role="presentation"]';
const SECTIONS = 'article, aside, main, nav, section, [role="article"], [role="complementary"], [role="main"], [role="navigation"], [role="region"]';

const isLabelled = (element) => Boolean(aria(element, "label")?.trim() || element.hasAttribute("aria-labelledby"));

// Undefined if the page gives none that counts.
function explicitRole(element) {
  const word = givenRoles(element)?.toLowerCase().split(/\s+/).find((each) => ROLE_OF_WORD.has(each));
  // A page can't declare away what takes the focus or has a name.
  if (/^(none|presentation)$/.test(word) && (matches(element, FOCUSABLE) || isLabelled(element))) return undefined;
  // Only a splitter can be used.
  if (word === "separator" && !matches(element, FOCUSABLE)) return "";
  return ROLE_OF_WORD.get(word);
}

function roleInTable(element, tag) {
  const table = element.closest("table");
  const tableRole = table && roleOf(table);
  if (tableRole === "") return "";
  if (tag === "tr") return "row";
  if (tag === "td") return /grid$/.test(tableRole) ? "gridcell" : "cell";
  if (element.scope) return element.scope.startsWith("row") ? "rowheader" : "columnheader";
  const isData = (cell) => cell?.localName === "td" && cell.firstChild !== null;
  return isData(element.nextElementSibling) || isData(element.previousElementSibling) ? "rowheader" : "columnheader";
}

function implicitRole(element) {
  if (element instanceof HTMLInputElement) {
    return ROLE_OF_INPUT.get(element.type) ?? (element.list ? "combobox" : element.type === "search" ? "searchbox" : "textbox");
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element.isContentEditable === true && !element.parentElement?.isContentEditable) return "textbox";
  const tag = tagOf(element);
  switch (tag) {
    case "a":
    case "area":
      return matches(element, "[*|href]") ? "link" : "";
    case "tr":
    case "td":
    case "th":
      return roleInTable(element, tag);
    case "li":
      return element.parentElement && matches(element.parentElement, PRESENTATIONAL) ? "" : "listitem";
    case "header":
    case "footer":
      return closest(element, SECTIONS) ? "" : tag === "header" ? "banner" : "contentinfo";
    default:
      return ROLE_OF_TAG.get(tag) ?? roleOfNamedBox(element);
  }
}

// A named icon or shape is a picture, though it says nothing of its role.
function roleOfNamedBox(element) {
  if (element instanceof SVGGraphicsElement && (isLabelled(element) || element.querySelector(":scope > title"))) {
    return element instanceof SVGGElement ? "group" : element instanceof SVGTextContentElement ? "" : "img";
  }
  return aria(element, "label")?.trim() && !element.firstElementChild && !withoutGlyphs(element.textContent).trim() ? "img" : "";
}

const roleOf = (element) => explicitRole(element) ?? implicitRole(element);
