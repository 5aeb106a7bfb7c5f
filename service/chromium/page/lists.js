// A page's own combo boxes and list boxes: their options, and what they show as chosen.

const OPTIONS = '[role="option"], [role="menuitem"], [role="menuitemradio"], [role="menuitemcheckbox"], [role="treeitem"]';
const LISTS = '[role="listbox"], [role="menu"], [role="tree"]';
const OTHER_FIELDS = `input:not([type="hidden"]), select, textarea, ${ARIA_LISTS}`;
const MAX_WRAPPER_DEPTH = 4;
const MAX_SHOWN_CHARS = 5000;
// The lists that showed when a control was last seen closed, and so are not its own.
const otherLists = new WeakMap();

const saysWhenOpen = new WeakSet();

// Many lists heed only a pointer that has moved since they last saw it, and else take a click as one on the old option.
const lastPointerIn = new WeakMap();
alwaysListen("pointermove", (event) => {
  const list = closest(targetOf(event), LISTS);
  if (list) lastPointerIn.set(list, { x: Math.floor(event.clientX), y: Math.floor(event.clientY) });
});

function isWhereItsListSawThePointer(element, { x, y }) {
  const last = lastPointerIn.get(closest(element, LISTS));
  return last?.x === x && last.y === y;
}

// The box that scrolls an option within its list.
function listScrollerOf(option) {
  const list = matches(option, OPTIONS) && closest(option, LISTS);
  const inner = list ? [...between(option, list), ...selfAndAncestors(list).take(MAX_WRAPPER_DEPTH)] : [];
  return inner.find((box) => box !== document.scrollingElement && scrollsAlong(box, true));
}

const comboOf = (control) => closest(control, '[role="combobox"], [aria-haspopup="listbox"]');

// An input with a `datalist` takes any text, and its list is the browser's.
const hasList = (control) => matches(control, '[role="listbox"]') || (Boolean(comboOf(control)) && !control.list && !closest(control, CODE_EDITORS));

function listsOf(control) {
  if (matches(control, '[role="listbox"]')) return [control];
  const owners = [control, comboOf(control) ?? control];
  const ids = owners.flatMap((owner) => `${owner.getAttribute("aria-controls") ?? ""} ${owner.getAttribute("aria-owns") ?? ""}`.split(" "));
  const named = [...new Set(ids)].map((id) => control.getRootNode().getElementById(id)).filter((list) => list && isVisible(list));
  const withOptions = named.filter((list) => matches(list, LISTS) || list.querySelector(OPTIONS));
  if (withOptions.length > 0) return withOptions;
  const showing = selectAll(document, LISTS).filter(isVisible);
  if (!otherLists.has(control)) otherLists.set(control, new Set(comboOf(control)?.ariaExpanded === "true" ? [] : showing));
  return showing.filter((list) => !otherLists.get(control).has(list));
}

// A choice shows in the control itself, or as a text or a chip beside it, within a box that is about one control high.
function textsAround(control, lists) {
  const own = comboOf(control) ?? control;
  const isAlone = (box) => selectAll(box, OTHER_FIELDS).every((field) => isInside(field, own) || !isNoticeable(field) || lists.includes(field));
  let wrapper = own;
  for (const box of selfAndAncestors(own).drop(1).take(MAX_WRAPPER_DEPTH)) {
    if (matches(box, "body, form") || box.textContent.length > MAX_SHOWN_CHARS || !isAlone(box)) break;
    wrapper = box;
  }
  const isShown = (text) => isNoticeable(renderedParent(text)) && !closest(text, '[role="listbox"]');
  return [...textsIn(wrapper).filter(isShown).map((text) => squeeze(text.data))].filter(Boolean);
}

const optionsIn = (lists) => [...new Set(lists.flatMap((list) => selectAll(list, OPTIONS)))].filter(isVisible);

// How far the options around their scroller's view reach in it. Some lists also keep the chosen one, far from the rest.
function drawnPart(options) {
  const scroller = options[0] && listScrollerOf(options[0]);
  if (!scroller) return null;
  const origin = scroller.getBoundingClientRect().top - scroller.scrollTop;
  const spans = options.map((option) => option.getBoundingClientRect()).map(({ top, bottom }) => [top - origin, bottom - origin]);
  const slack = scroller.clientHeight / 2;
  const distance = ([start]) => Math.abs(start - scroller.scrollTop - slack);
  let [top, bottom] = spans.reduce((nearest, span) => (distance(span) < distance(nearest) ? span : nearest));
  for (const [start, end] of spans.toSorted((one, other) => one[0] - other[0])) if (start <= bottom + slack) bottom = Math.max(bottom, end);
  for (const [start, end] of spans.toSorted((one, other) => other[0] - one[0])) if (end >= top - slack) top = Math.min(top, start);
  const rowHeight = options[0].offsetHeight * 0.9;
  return { top, bottom, hasMoreAbove: top > rowHeight, hasMoreBelow: scroller.scrollHeight - bottom > rowHeight };
}

api.scrollList = (id, offset) => {
  const [option] = optionsIn(listsOf(byId(id)));
  if (option) listScrollerOf(option)?.scrollTo({ top: offset - option.offsetHeight, behavior: "instant" });
};

api.list = (id) => {
  const control = byId(id);
  const lists = listsOf(control);
  const options = optionsIn(lists);
  // A list that fades out still shows, and has said by then that it is closed.
  const saysExpanded = comboOf(control)?.ariaExpanded;
  if (saysExpanded === "true") saysWhenOpen.add(control);
  const isOpen = saysExpanded === "true" || (lists.length > 0 && !saysWhenOpen.has(control));
  const isListBox = matches(control, '[role="listbox"]');
  const own = kindOf(control) === "text" ? contentOf(control) : wordsIn(control);
  return {
    isOpen: isOpen && !isListBox,
    isListBox,
    drawn: drawnPart(options) ?? { top: 0, bottom: 0, hasMoreAbove: false, hasMoreBelow: false },
    takesSeveral: lists.some((list) => matches(list, '[aria-multiselectable="true"]') || list.querySelector('[aria-multiselectable="true"]')),
    shown: isListBox ? [] : [own, ...textsAround(control, lists)].filter(Boolean).map((text) => text.toWellFormed()),
    options: options.map((option) => ({
      id: idOf(option),
      label: nameOf(option, "option"),
      text: option.textContent.toWellFormed(),
      isSelected: option.ariaSelected === "true" || option.ariaChecked === "true",
      isEnabled: !isDisabled(option),
    })),
  };
};
