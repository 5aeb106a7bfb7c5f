// The options of a drop-down `select`. Its list is a window of the browser's, so they have no boxes in the page.

const isOpenSelect = (element) => element instanceof HTMLSelectElement && matches(element, ":open");

// Null for any other element, and for an option that the list leaves out.
function dropDownOf(element) {
  const isOption = element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement;
  const select = isOption && element.getClientRects().length === 0 ? element.closest("select") : null;
  return select && roleOf(select) === "combobox" && getComputedStyle(element).display !== "none" ? select : null;
}

const isInOpenSelect = (element) => isOpenSelect(dropDownOf(element));

api.choose = (id, indexes) => {
  const select = controlOf(byId(id));
  // Losing the focus closes its list.
  if (isOpenSelect(select)) select.blur();
  select.focus();
  for (const option of select.options) option.selected = indexes.includes(option.index);
  announce(select);
};
