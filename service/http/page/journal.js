// One session's steps, as far as they are loaded. Emits "change".
//
// A source gives `session()`, `steps({after, limit, failed})`, and the addresses `picture(name)` and `video(video)`.

const FIRST_PAGE = 200;
const LATER_PAGES = 1000;
// Later steps drop their replies, which are most of their size, and fetch them again to be shown.
const WHOLE_STEPS = 2000;

function timed(step) {
  const start = Date.parse(step.startedAt);
  return { ...step, start, end: start + (step.durationMs ?? 0) };
}

class Journal extends Emitter {
  steps = [];
  isLoaded = false;
  #places = new Map();
  #failures = new Map();
  #sortedFailures = [];
  #failedBatches = new Set();
  // Steps whose event came before their page, which may still call them running.
  #early = new Map();
  #lastEnd = 0;

  constructor(source, session) {
    super();
    this.source = source;
    this.session = session;
  }

  get start() {
    const first = !this.session.videos?.length && this.steps[0];
    return first ? first.start : Date.parse(this.session.startedAt);
  }

  get end() {
    const { endedAt, lastStepAt, videos } = this.session;
    const last = Date.parse((videos?.length && endedAt) || lastStepAt) || 0;
    return Math.max(this.start + 1, this.#lastEnd, last);
  }

  // A batch that failed in one of its steps is not a failure of its own.
  get failures() {
    this.#sortedFailures ??= [...this.#failures.values()]
      .filter((step) => !this.#failedBatches.has(step.id))
      .sort((a, b) => a.start - b.start);
    return this.#sortedFailures;
  }

  placeOf(step) {
    return this.#places.get(step?.id);
  }

  find(id) {
    return this.steps[this.#places.get(id)] ?? this.#failures.get(id);
  }

  // The last step that had begun by `time`, or else the first.
  stepAt(time) {
    let [low, high] = [0, this.steps.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.steps[middle].start <= time) low = middle;
      else high = middle - 1;
    }
    return this.steps[low];
  }

  // Asked for apart, so that a long session can open on its failure before the list has got that far.
  async loadFailures() {
    if (!this.session.failureCount) return;
    const { steps } = await this.source.steps({ failed: true, limit: FIRST_PAGE });
    for (const step of steps) this.#note(timed(step));
  }

  loadOn = coalesced(async () => {
    for (let hasMore = true; hasMore; ) {
      const limit = this.steps.length ? LATER_PAGES : FIRST_PAGE;
      const page = await this.source.steps({ after: this.steps.at(-1)?.id, limit });
      for (const step of page.steps) this.#keep(this.#early.get(step.id) ?? step);
      hasMore = Boolean(page.next);
      this.isLoaded ||= !hasMore;
      this.emit("change");
    }
  });

  // Events come as steps finish, which is not the journal's order, so only a page may add a step.
  async receive(step) {
    if (this.#places.has(step.id)) {
      this.#keep(step);
      this.emit("change");
    } else {
      this.#early.set(step.id, step);
      await this.loadOn();
    }
  }

  // Catches up with whatever happened while no events came.
  async refresh() {
    this.session = await this.source.session();
    for (const step of this.steps.filter((each) => each.status === "running")) {
      const now = await this.#fetch(step);
      if (now.status !== "running") this.#keep(now);
    }
    await this.loadOn();
  }

  async whole(step) {
    return step.isPartial ? timed(await this.#fetch(step)) : step;
  }

  async #fetch(step) {
    const { steps } = await this.source.steps({ after: this.steps[this.placeOf(step) - 1]?.id, limit: 1 });
    return steps[0] ?? step;
  }

  #keep(received) {
    const place = this.#places.get(received.id) ?? this.steps.length;
    const step = timed(received);
    if (place >= WHOLE_STEPS && !isFailure(step)) {
      // Splitting and joining copies the line, which a slice would tie to the whole reply.
      const gist = gistOf(step)?.slice(0, 120).split("").join("");
      Object.assign(step, { gist, text: null, result: null, isPartial: true });
    }
    this.#early.delete(step.id);
    this.#places.set(step.id, place);
    this.steps[place] = step;
    this.#note(step);
  }

  #note(step) {
    this.#lastEnd = Math.max(this.#lastEnd, step.end);
    if (!isFailure(step)) return;
    this.#failures.set(step.id, step);
    if (step.parent) this.#failedBatches.add(step.parent);
    this.#sortedFailures = null;
  }
}
