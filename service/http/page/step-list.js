// The list of steps. Only the rows in sight exist, so its length costs nothing.

const ROW_HEIGHT = 50;
const SPARE_ROWS = 6;

class StepList {
  #steps = [];
  #rows = new Map();
  #selected = null;
  #sizer = el("div.step-rows", { role: "presentation" });

  constructor(journal, onChoose, signal) {
    this.journal = journal;
    this.onChoose = onChoose;
    const attributes = { role: "listbox", tabindex: 0, "aria-label": "Steps", onscroll: () => this.#draw() };
    this.element = styled(el("div.step-list", attributes, this.#sizer), { "--row-height": `${ROW_HEIGHT}px` });
    const observer = new ResizeObserver(() => this.#reveal());
    observer.observe(this.element);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  show(steps) {
    const isOtherList = steps !== this.#steps;
    this.#steps = steps;
    this.#sizer.style.height = `${steps.length * ROW_HEIGHT}px`;
    if (isOtherList) {
      this.#rows.clear();
      fill(this.#sizer);
    }
    this.#draw();
  }

  select(step) {
    this.#selected = step;
    this.#reveal();
  }

  #reveal() {
    const isWholeList = this.#steps === this.journal.steps;
    const index = isWholeList
      ? this.journal.placeOf(this.#selected)
      : this.#steps.findIndex((step) => step.id === this.#selected?.id);
    if (index >= 0) {
      const { scrollTop, clientHeight } = this.element;
      const top = index * ROW_HEIGHT;
      // A neighbour stays in sight. After a jump, the steps that led here matter as much as those that follow.
      const near = clamp(scrollTop, top + 2 * ROW_HEIGHT - clientHeight, top - ROW_HEIGHT);
      const isJump = Math.abs(near - scrollTop) > 3 * ROW_HEIGHT;
      this.element.scrollTop = isJump ? top - (clientHeight - ROW_HEIGHT) / 2 : near;
    }
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const inSight = this.#steps.slice(first, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS);
    // Rows that stay are left in place: one that is replaced between press and release loses its click.
    const rows = new Map(
      inSight.map((step, offset) => [step, this.#rows.get(step) ?? this.#row(step, first + offset)]),
    );
    for (const [step, row] of this.#rows) if (!rows.has(step)) row.remove();
    this.#rows = rows;
    this.element.removeAttribute("aria-activedescendant");
    let next = this.#sizer.firstChild;
    for (const [step, row] of rows) {
      if (row === next) next = next.nextSibling;
      else this.#sizer.insertBefore(row, next);
      const isSelected = step.id === this.#selected?.id;
      row.ariaSelected = String(isSelected);
      row.ariaSetSize = this.#steps.length;
      if (isSelected) this.element.setAttribute("aria-activedescendant", row.id);
    }
  }

  #row(step, index) {
    const row = el(
      "div.step",
      {
        id: `step-${step.id}`,
        role: "option",
        "aria-posinset": index + 1,
        "data-status": step.status,
        onclick: () => this.onChoose(step),
      },
      stepSummary(step),
      el(
        "span.step-times",
        {},
        el("span", {}, clockText(step.start - this.journal.start)),
        el("span", {}, step.durationMs == null ? step.status : spanText(step.durationMs)),
      ),
    );
    row.classList.toggle("failure", isFailure(step));
    row.classList.toggle("in-batch", Boolean(step.parent) && this.#steps === this.journal.steps);
    return styled(row, { top: `${index * ROW_HEIGHT}px` });
  }
}
