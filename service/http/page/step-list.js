// The list of a session's steps, or of its failures.

function errorCount({ tally }) {
  return tally.errors > 0 && el("span.error-count", { title: tally.firstError }, counted(tally.errors, "error"));
}

class StepList {
  #steps = [];
  #selected = null;
  #index = -1;

  constructor(journal, onChoose, signal) {
    Object.assign(this, { journal, onChoose });
    this.rows = new VirtualList("Steps", (step) => this.#row(step), signal);
    this.element = this.rows.element;
  }

  show(steps) {
    this.#steps = steps;
    this.rows.show(steps);
    // Otherwise each new step would scroll the reader back to the selected one.
    if (this.#indexOf(this.#selected) !== this.#index) this.select(this.#selected);
  }

  select(step) {
    this.#selected = step;
    this.#index = this.#indexOf(step);
    this.rows.select(this.#index);
  }

  #indexOf(step) {
    if (this.#steps === this.journal.steps) return this.journal.placeOf(step) ?? -1;
    return this.#steps.findIndex(({ id }) => id === step?.id);
  }

  #row(step) {
    const { journal } = this;
    const repeated = journal.repeatedBy(step);
    const note =
      repeated && joined([`The error of ${journal.nameOf(repeated).toLowerCase()}`, sourceText(step)], " at ");
    const row = el(
      "div.step",
      { id: `step-${step.id}`, "data-status": step.status, onclick: () => this.onChoose(step) },
      stepSummary(step, note),
      el(
        "span.step-times",
        {},
        el("span", {}, clockText(step.start - journal.start)),
        errorCount(step) ||
          (!isNote(step) && el("span", {}, step.durationMs == null ? step.status : spanText(step.durationMs))),
      ),
    );
    row.classList.toggle("failure", isFailure(step) && !repeated);
    row.classList.toggle("in-batch", Boolean(step.parent) && this.#steps === journal.steps);
    return row;
  }
}
