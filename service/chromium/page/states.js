// What a row tells of an element besides its role and name: its value, states and details.

const PLAIN_INPUTS = /^(text|search|password|number|range|checkbox|radio|button|submit|reset|image)$/;
const MAX_OPTIONS_CHARS = 160;

const isConcealed = (element) => isPassword(element) || /^(disc|circle|square)$/.test(getComputedStyle(element).webkitTextSecurity);

function valueShownBy(element, role, longest) {
  if (isPassword(element)) return element.value ? MASK : null;
  if (element instanceof HTMLInputElement && element.type === "file") return faceOf(element).toWellFormed();
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (!FIELD_ROLES.test(role) && !/^(progressbar|meter|separator)$/.test(role)) return null;
  const kind = kindOf(element);
  if (kind !== "other" && (kind !== "range" || (element instanceof HTMLInputElement && !element.ariaValueText))) {
    return isConcealed(element) ? MASK : clip(String(contentOf(element)), longest);
  }
  return clip(aria(element, "valuetext") ?? aria(element, "valuenow") ?? wordsIn(element), longest);
}

function statesOf(element, role, focused) {
  const isNative = element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
  const details = element.localName === "summary" ? element.parentElement : null;
  const expanded = aria(element, "expanded") ?? (details instanceof HTMLDetailsElement ? String(details.open) : isOpenSelect(element) ? "true" : null);
  const hasAria = isCustom(element) || element.getAttributeNames().some((name) => name.startsWith("aria-"));
  const says = (name, word = "true") => hasAria && aria(element, name) === word;
  const states = {
    focused: element === focused,
    checked: isNative ? element.checked : says("checked"),
    mixed: isNative ? element.indeterminate : says("checked", "mixed"),
    pressed: says("pressed"),
    selected: element.selected === true || says("selected"),
    expanded: expanded === "true",
    collapsed: expanded === "false",
    disabled: says("disabled") || matches(element, ":disabled"),
    readonly: element.readOnly === true || says("readonly"),
    required: element.required === true || says("required"),
    invalid: says("invalid") || matches(element, ":user-invalid"),
    modal: role.endsWith("dialog") && (says("modal") || matches(element, ":modal")),
    password: isPassword(element),
  };
  return Object.keys(states).filter((state) => states[state]);
}

// The columns, from 1, of the cells that a cell from a row above pushes to the right.
const shiftedColumnsIn = perRun((section) => {
  const shifted = new Map();
  let spans = [];
  for (const row of section?.querySelector(":scope > tr > [rowspan]") ? (section.rows ?? []) : []) {
    let column = 0;
    for (const cell of row.cells) {
      const expected = column;
      while (spans[column] > 0) column += 1;
      if (column > expected) shifted.set(cell, column + 1);
      for (const end = column + cell.colSpan; column < end; column += 1) spans[column] = cell.rowSpan;
    }
    spans = spans.map((left) => left - 1);
  }
  return shifted;
});

function kindShownBy(element, role) {
  if (element instanceof HTMLInputElement) return PLAIN_INPUTS.test(element.type) ? undefined : element.type;
  if (element instanceof HTMLTableCellElement) {
    const spans = [element.colSpan > 1 && `${element.colSpan} columns`, element.rowSpan > 1 && `${element.rowSpan} rows`];
    const column = shiftedColumnsIn(element.parentElement?.parentElement).get(element);
    if (column) spans.unshift(`column ${column}`);
    return spans.filter(Boolean).join(", ") || undefined;
  }
  const takesLines = element instanceof HTMLTextAreaElement || (aria(element, "multiline") ?? String(!givenRoles(element))) === "true";
  return role === "textbox" && takesLines ? "multiline" : undefined;
}

function rangeShownBy(element, role) {
  const hasLimits = element instanceof HTMLInputElement ? element.min && element.max : aria(element, "valuemin") && aria(element, "valuemax");
  return role === "slider" || (role === "spinbutton" && hasLimits) ? rangeOf(element) : undefined;
}

function optionsShownBy(element, role, most) {
  if (!(element instanceof HTMLSelectElement) || role !== "combobox" || element.length > most || isOpenSelect(element)) return undefined;
  const labels = [...element.options].filter((option) => !matches(option, ":disabled, [hidden]")).map((option) => option.label.toWellFormed());
  return labels.length > 1 && labels.join("").length <= MAX_OPTIONS_CHARS ? labels : undefined;
}

function addressOf(link) {
  const written = link.getAttribute("href") ?? link.getAttribute("xlink:href");
  return written === null ? undefined : clip(URL.parse(written, link.baseURI)?.href ?? written, 2000);
}
