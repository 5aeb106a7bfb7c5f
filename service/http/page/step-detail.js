// Everything that the journal says about one step.

// Why a step failed, in the service's words or, for a failure note, the caller's.
function faultView(step) {
  const stderr = typeof step.result?.stderr === "string" && lastLines(step.result.stderr, 6).slice(-600);
  const isCode = isNote(step) && Boolean(step.result?.source || step.result?.traceback);
  return el(
    "div.fault",
    {},
    step.error && el("code", {}, step.error.code),
    el(isCode ? "p.fault-message.from-code" : "p.fault-message", {}, faultOf(step)),
    step.error?.remedy && el("p.aside", {}, step.error.remedy),
    stderr && el("pre", {}, stderr),
  );
}

// The statement that a failure note was raised in, and its traceback.
function sourceView(note) {
  const { source, traceback } = note.result ?? {};
  const lines = source?.code ? plainText(source.code).split("\n") : [];
  const numbered = (text, index) =>
    el("span", { "data-line": Number.isInteger(source.line) ? source.line + index : "" }, `${text}\n`);
  return [
    source && el("figure.source", {}, el("figcaption", {}, sourceText(note)), el("pre", {}, lines.map(numbered))),
    traceback && fold("Traceback", () => el("pre", {}, plainText(traceback))),
  ];
}

const reasoningView = (text) => el("blockquote.reasoning", { title: "The model's reasoning" }, text);

class StepDetail {
  element = el("section.detail.scrolls", { "aria-label": "Step", tabindex: 0 });
  #id = null;
  // What the reader has opened stays so from step to step.
  #opened = new Set(["Reply"]);

  constructor(journal) {
    this.journal = journal;
  }

  // With `isExplained`, its failure is already on the screen.
  show(step, isExplained) {
    if (step.id !== this.#id) this.element.scrollTop = 0;
    this.#id = step.id;
    const { journal } = this;
    const tone = isFailure(step) ? "bad" : step.status === "ok" ? "good" : "open";
    const thought = journal.thoughtFor(step);
    fill(
      this.element,
      el(
        "div.detail-head",
        {},
        el("h2", {}, stepTitle(step, 300)),
        el("span.eyebrow", {}, joined([journal.nameOf(step), step.parent && "in a batch"], " · ")),
        el(`span.badge.${tone}`, {}, step.status),
      ),
      step.label && el("p.detail-label", {}, step.label),
      thought?.text && reasoningView(thought.text),
      isFailure(step) && !isExplained && [faultView(step), isNote(step) && sourceView(step)],
      isNote(step) && !isFailure(step) && el("p.note-text", {}, step.text),
      step.attachment && attachmentView(journal.source, step.attachment, true),
      this.#errors(step),
      this.#facts(step),
      !isNote(step) && this.#parts(step),
    );
  }

  #errors({ logs }) {
    const errors = (logs ?? []).filter((entry) => entry.isError);
    if (!errors.length) return null;
    return el(
      "ul.detail-errors",
      { "aria-label": "Errors logged" },
      errors.slice(0, 3).map((entry) => el("li", {}, firstLine(entry.text).slice(0, 300))),
      errors.length > 3 && el("li", {}, `and ${errors.length - 3} more`),
    );
  }

  #facts(step) {
    const { queueMs, settleMs } = step.result?.timings ?? {};
    const share = (ms, name) => Number.isFinite(ms) && ms >= 1 && `${spanText(ms)} ${name}`;
    const shares = joined([share(queueMs, "queued"), share(settleMs, "settling")], ", ");
    return factList([
      [
        "Took",
        !isNote(step) && step.durationMs != null && joined([spanText(step.durationMs), shares && `(${shares})`]),
      ],
      ["Began", timeElement(step.startedAt, TIME_FORMAT)],
      ["Target", step.target],
      ["Element", joined((step.hits ?? []).map(elementText), " → ")],
      ["Window", step.window && joined([step.window.title, step.window.app], " · ")],
      ["Caller", joined([step.token, step.door], " via ")],
      ["Id", step.id],
    ]);
  }

  #parts({ text, request, result, error }) {
    const repeatsError = error && text?.includes(error.message) && !request?.steps;
    const data = Object.entries({ Request: request, "Error details": error?.details, Result: result });
    return [
      text && this.#part(repeatsError ? "Whole reply" : "Reply", () => el("pre", {}, text)),
      el(
        "div.raw",
        {},
        data.map(([title, value]) => Object.keys(value ?? {}).length > 0 && this.#part(title, () => jsonView(value))),
      ),
    ];
  }

  #part(title, makeContent) {
    const onToggle = (isOpen) => (isOpen ? this.#opened.add(title) : this.#opened.delete(title));
    return fold(title, makeContent, { isOpen: this.#opened.has(title), onToggle });
  }
}
