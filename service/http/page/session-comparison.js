// Two sessions, step by step: their pictures side by side, over the aligned steps.

// One session's half: its name, and the picture and the words of the chosen step.
class ComparedSide {
  #step = null;
  #words = el("div.side-words.scrolls");

  constructor(journal) {
    const { session } = journal;
    this.journal = journal;
    this.stage = new Stage(journal);
    this.link = el("a", { href: sessionAddress(session.id) }, sessionName(session));
    const head = el(
      "header.session-name",
      {},
      el("h2", {}, this.link),
      outcomeBadge(session),
      scoreBadge(session),
      el("span.aside", {}, session.run ? `run ${session.run}` : timeElement(session.startedAt)),
    );
    this.element = el("section.side.card", {}, head, this.stage.element, this.#words);
  }

  show(step) {
    this.#step = step;
    this.element.classList.toggle("absent", !step);
    this.link.href = sessionAddress(this.journal.session.id, step?.id);
    if (step) this.stage.show(step);
    this.#draw().catch(showError);
  }

  #draw = coalesced(async () => {
    if (!this.#step) return fill(this.#words, notice("list", "This session has no such step"));
    const step = await this.journal.whole(this.#step);
    const thought = this.journal.thoughtFor(step);
    fill(
      this.#words,
      el("p", {}, el("span.act-number", {}, this.journal.placeOf(step) + 1), stepTitle(step)),
      step.tally.errors > 0 && el("ul.detail-errors", {}, el("li", {}, step.tally.firstError)),
      thought?.text && reasoningView(thought.text),
      isFailure(step) ? faultView(step) : step.text && el("pre", {}, step.text),
    );
  });
}

class SessionComparison {
  title = "Two sessions";
  element = el("div.page", {}, loadingNotice("Loading the sessions…"));
  #lines = [];
  #differing = [];
  #index = -1;

  constructor({ api }, signal, ids) {
    Object.assign(this, { api, signal, ids });
  }

  async open() {
    const { signal, ids } = this;
    const journals = await Promise.all(ids.map((id) => this.#load(id)));
    this.#lines = aligned(journals);
    this.#differing = this.#lines.filter((line) => line.difference);
    this.sides = journals.map((journal) => new ComparedSide(journal));
    this.list = new VirtualList("Aligned steps", (line) => this.#row(line), signal);
    fill(
      this.element,
      el(
        "div.comparison",
        {},
        comparisonHead(this.title, this.#summary(journals), comparisonAddress("sessions", ids[1], ids[0])),
        this.sides.map((side) => side.element),
        el("section.lines.card", {}, this.list.element),
      ),
    );
    this.list.show(this.#lines);
    this.#select(this.#differing[0] ?? this.#lines[0]);
    const onStages = (work) => () => this.sides.map(({ stage }) => work(stage));
    bindKeys(
      signal,
      [["j", "ArrowDown"], "Next step", () => this.#select(this.#lines[this.#index + 1])],
      [["k", "ArrowUp"], "Previous step", () => this.#select(this.#lines[this.#index - 1])],
      [["n"], "Next difference", () => this.#select(this.#differing.find(({ index }) => index > this.#index))],
      [["p"], "Previous difference", () => this.#select(this.#differing.findLast(({ index }) => index < this.#index))],
      [["b"], "Before or after", onStages((stage) => stage.flip())],
      [["z"], "The target or the whole screen", onStages((stage) => stage.toggleZoom())],
    );
  }

  async #load(id) {
    const source = serviceSource(this.api, id, this.signal);
    const journal = new Journal(source, await source.session());
    await journal.loadOn();
    return journal;
  }

  #summary(journals) {
    const [first] = this.#differing;
    if (!first) return "Both took the same steps, with the same results.";
    const side = first.steps[0] ? 0 : 1;
    const where = `${journals[side].nameOf(first.steps[side]).toLowerCase()} of the ${side ? "second" : "first"}`;
    return [
      el(
        "span.fact",
        {},
        button("link", () => this.#select(first), `They first differ at ${where}`),
      ),
      el("span.fact", {}, counted(this.#differing.length, "difference")),
    ];
  }

  #row(line) {
    const cell = (step) =>
      el(step && isFailure(step) ? "div.step.failure" : "div.step", {}, step && [stepSummary(step), errorCount(step)]);
    const isFirst = line === this.#differing[0];
    const mark = el("span.line-mark", {}, isFirst && el("b", {}, "First divergence"), line.difference);
    const attributes = { id: `line-${line.index}`, onclick: () => this.#select(line) };
    return el(
      line.difference ? "div.line.differs" : "div.line",
      attributes,
      cell(line.steps[0]),
      mark,
      cell(line.steps[1]),
    );
  }

  #select(line) {
    if (!line) return;
    this.#index = line.index;
    this.list.select(line.index);
    for (const [index, side] of this.sides.entries()) side.show(line.steps[index]);
  }
}
