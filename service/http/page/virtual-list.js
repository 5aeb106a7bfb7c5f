// A list in which only the rows in sight exist, so that its length costs nothing.

const ROW_HEIGHT = 50;
const SPARE_ROWS = 6;

class VirtualList {
  #items = [];
  #rows = new Map();
  #selected = -1;
  #sizer = el("div.virtual-rows", { role: "presentation" });

  // `makeRow(item)` gives an element with an id. It is kept for as long as the item is the same object.
  constructor(label, makeRow, signal) {
    this.makeRow = makeRow;
    const attributes = { role: "listbox", tabindex: 0, "aria-label": label, onscroll: () => this.#draw() };
    this.element = styled(el("div.virtual-list", attributes, this.#sizer), { "--row-height": `${ROW_HEIGHT}px` });
    const observer = new ResizeObserver(() => this.select(this.#selected));
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  show(items) {
    if (items !== this.#items) this.#rows.clear();
    this.#items = items;
    this.#sizer.style.height = `${items.length * ROW_HEIGHT}px`;
    this.#draw();
  }

  // Marks the row at `index`, or with -1 none, and brings it into sight.
  select(index) {
    this.#selected = index;
    if (index >= 0) {
      const { scrollTop, clientHeight } = this.element;
      const top = index * ROW_HEIGHT;
      // A neighbour stays in sight. After a jump, the rows that led here matter as much as those that follow.
      const near = clamp(scrollTop, top + 2 * ROW_HEIGHT - clientHeight, top - ROW_HEIGHT);
      const isJump = Math.abs(near - scrollTop) > 3 * ROW_HEIGHT;
      this.element.scrollTop = isJump ? top - (clientHeight - ROW_HEIGHT) / 2 : near;
    }
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const inSight = this.#items.slice(first, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
    this.#rows = new Map(inSight.map((item) => [item, this.#rows.get(item) ?? this.makeRow(item)]));
    const rows = [...this.#rows.values()];
    this.element.removeAttribute("aria-activedescendant");
    for (const [offset, row] of rows.entries()) {
      const index = first + offset;
      const isSelected = index === this.#selected;
      Object.assign(row, { role: "option", ariaPosInSet: index + 1, ariaSetSize: this.#items.length });
      row.ariaSelected = String(isSelected);
      row.style.top = `${index * ROW_HEIGHT}px`;
      if (isSelected) this.element.setAttribute("aria-activedescendant", row.id);
    }
    arrange(this.#sizer, rows);
  }
}
