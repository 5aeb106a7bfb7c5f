// The part of a large page that a read has to visit: what is in view, and the rows that a search may mean.

// A smaller page is visited whole.
const LARGE_PAGE_ELEMENTS = 10_000;
// Something smaller is cheaper to read than to rule out.
const LARGE_BOX_ELEMENTS = 500;
const MIN_LIST_ROWS = 20;
// Rows are ruled out of view this many at a time, by the first and the last.
const STRIDE = 64;
// If more rows than this have a clue's words, they must also have them in order.
const MAX_LOOSE_ROWS = 500;
const MAX_SCOPE_ELEMENTS = 30_000;
const FLOATING = 'dialog[open], :popover-open, [role$="dialog"], [role="menu"], [role="listbox"], [role="alert"]';
const MAX_FLOATERS = 100;
// The reader gives these to elements that have another role, or none.
const INFERRED_ROLES = ["text", "button", "link", "img"];

const sizeOf = (element) => Element.prototype.getElementsByTagName.call(element, "*").length;

// All that a row's names, values and hints can be made of, except for what style sheets add.
function searchableText(row) {
  const named = [row, ...row.querySelectorAll("[aria-labelledby], input, select, textarea")];
  const outside = named.map((each) => [...(each.ariaLabelledByElements ?? []), ...labelsOf(each)].map((label) => label.textContent).join(" "));
  return [row.textContent, row.outerHTML, ...outside, ...named.map((each) => each.value ?? "")].join("\n").toLowerCase();
}

function holdsRole(row, roles) {
  if (roles.length === 0 || roles.some((role) => INFERRED_ROLES.includes(role))) return true;
  return [row, ...row.querySelectorAll("*")].some((each) => roles.includes(roleOf(each)));
}

class Scope {
  skipped = 0;

  // `filter` is the model's `RowFilter`, with `ids` for its keys.
  constructor({ reach, filter }) {
    this.isWhole = document.getElementsByTagName("*").length <= LARGE_PAGE_ELEMENTS || (reach !== "inView" && !filter);
    if (this.isWhole) return;
    this.view = viewportBox();
    this.clues = reach === "inView" ? [] : filter.clues;
    this.isSearch = reach !== "inView";
    this.keyed = new Set(this.isSearch ? filter.ids.map((id) => nodeOfId.get(id)?.deref()).filter((node) => node instanceof Node) : []);
    this.needed = new Set([...this.floaters(), ...this.keyed].flatMap((node) => [...selfAndAncestors(node)]));
    this.wholeRows = new Set();
  }

  // What may be in view though the box around it is not.
  floaters() {
    const thirds = [0.02, 0.5, 0.98];
    const hits = thirds.flatMap((across) => thirds.map((down) => elementAt(this.view.right * across, this.view.bottom * down)));
    const panels = document.querySelectorAll(FLOATING).values().filter((each) => each.checkVisibility()).take(MAX_FLOATERS);
    return [...hits, ...panels, focusedElement()].filter(Boolean);
  }

  // On which side of the view `element` lies with all that overflows it: "" if on none, and null if it has no box.
  sideOf(element) {
    const { left, top, width, height } = element.getBoundingClientRect();
    if (width === 0 && height === 0) return getComputedStyle(element).display === "contents" ? "" : null;
    if (top > this.view.bottom) return "below";
    if (top + Math.max(height, element.scrollHeight) < 0) return "above";
    if (left > this.view.right) return "right";
    return left + Math.max(width, element.scrollWidth) < 0 ? "left" : "";
  }

  // Those of `rows` that may show. Anything small at either end is kept, since pop-ups are added there.
  nearView(rows) {
    const near = new Set();
    for (let start = 0; start < rows.length; start += STRIDE) {
      const stride = rows.slice(start, start + STRIDE);
      const isAtEnd = start === 0 || start + 2 * STRIDE > rows.length;
      const [first, last] = [stride, stride.toReversed()].map((each) => each.values().map((row) => this.sideOf(row)).find((side) => side !== null));
      if (!isAtEnd && first === last && /^(above|below|undefined)$/.test(first)) continue;
      const usualTag = tagOf(rows[rows.length >> 1]);
      const mayFloat = (row) => (rows.length <= STRIDE || !matches(row, "tr, li") || tagOf(row) !== usualTag) && sizeOf(row) < LARGE_BOX_ELEMENTS;
      for (const row of stride) if (this.sideOf(row) === "" || (isAtEnd && mayFloat(row))) near.add(row);
    }
    return near;
  }

  // Those of `rows` that may have a match.
  withClues(rows) {
    const texts = new Map(this.clues.some((clue) => clue.words.length > 0) ? rows.map((row) => [row, searchableText(row)]) : []);
    return this.clues.flatMap(({ roles, words }) => {
      if (words.length === 0) return rows.filter((row) => holdsRole(row, roles));
      const loose = rows.filter((row) => words.every((word) => texts.get(row).includes(word)));
      const phrase = new RegExp(words.join("[^\\p{L}\\p{N}]*"), "u");
      const found = loose.length > MAX_LOOSE_ROWS ? loose.filter((row) => phrase.test(texts.get(row))) : loose;
      for (const row of found) if (roles.includes(roleOf(row)) && LIST_ROW_ROLES.test(roleOf(row))) this.wholeRows.add(row);
      return found;
    });
  }

  // The rows to visit for a search. A field's label may be the row before or after it, and the first rows are headers.
  searched(element, rows) {
    const isWholeRow = (at) => this.wholeRows.has(at) || (this.keyed.has(at) && LIST_ROW_ROLES.test(roleOf(at)));
    if (rows.length < MIN_LIST_ROWS || selfAndAncestors(element).some(isWholeRow)) return null;
    const found = new Set(this.withClues(rows));
    const isOpaque = (row) => isFrame(row) || row.querySelector("iframe") || [row, ...row.querySelectorAll("*")].some(shadowOf);
    const isBeside = (index) => !matches(rows[index], "tr, li") && (found.has(rows[index - 1]) || found.has(rows[index + 1]));
    const kept = rows.filter((row, index) => index < 2 || found.has(row) || isBeside(index) || isOpaque(row));
    return new Set([...kept, ...this.nearView(rows)]);
  }

  childrenOf(element) {
    const children = renderedChildren(element);
    if (this.isWhole || children.length === 0 || sizeOf(element) < LARGE_BOX_ELEMENTS) return children;
    const all = [...children];
    const rows = all.filter((child) => child instanceof Element);
    const kept = this.isSearch ? this.searched(element, rows) : this.nearView(rows);
    if (!kept) return children;
    const isKept = (node) => kept.has(node) || this.needed.has(node);
    // A search reads every text between the rows, since no row holds it.
    const isTextKept = (text) => (this.isSearch && text.data.trim() !== "") || [text.previousSibling, text.nextSibling].some((beside) => !beside || isKept(beside));
    this.skipped += rows.length - kept.size;
    return all.filter((child) => (child instanceof Text ? isTextKept(child) : isKept(child)));
  }

  // The elements in scope that match `selector`.
  select(selector) {
    if (this.isWhole) return selectAll(document, selector).slice(0, MAX_SCOPE_ELEMENTS);
    const found = [];
    const visit = (element, depth) => {
      if (matches(element, selector)) found.push(element);
      if (found.length >= MAX_SCOPE_ELEMENTS || depth > MAX_NESTING) return;
      for (const child of this.childrenOf(element)) if (child instanceof Element) visit(child, depth + 1);
    };
    visit(document.documentElement, 0);
    return found;
  }
}
