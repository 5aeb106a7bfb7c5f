// One session's steps, as far as they are loaded. Emits "change".
//
// A source gives `session()`, `steps({after, limit, failed})`, and the addresses `picture(name)`, `video(video)` and
// `attachment(file)`. The service's also gives `attachmentText(file)`, and an export's lists what is `missing`.

const FIRST_PAGE = 200;
const LATER_PAGES = 1000;
// Past either limit, steps drop their replies and logs, which are most of their size, and fetch them again to be shown.
const WHOLE_STEPS = 2000;
const WHOLE_CHARS = 8_000_000;
const KEPT_NOTE_CHARS = 2000;

function prepared(step) {
  const start = timeOf(step.startedAt);
  return { ...step, start, end: start + Math.max(0, step.durationMs ?? 0), tally: tallyOf(step.logs) };
}

function lightened(step) {
  const light = { ...step, logs: null, tree: null, hasTree: Boolean(step.tree), isPartial: true };
  if (isFailure(step)) return light;
  // An act is shown with its thought, which is another step.
  const text = isNote(step) && step.text ? copied(endOf(step.text, KEPT_NOTE_CHARS)) : null;
  return { ...light, gist: copied(gistOf(step)?.slice(0, 120)), text, result: null };
}

// Whether a failure note only passes on the error of `step`, as when a client raised it and nobody caught it.
function repeats(note, step) {
  const { code, message, remedy } = step?.error ?? { message: step?.text };
  if (!message || isNote(step) || !note.text?.includes(message)) return false;
  const rest = [message, remedy, code].reduce((text, part) => text.replace(part ?? "", ""), note.text);
  return !/[\p{L}\p{N}]/u.test(rest.replace(/^[\w.]+:/, ""));
}

class Journal extends Emitter {
  steps = [];
  isLoaded = false;
  totals = { console: 0, network: 0, output: 0 };
  // The steps that have one, by id.
  attachments = new Map();
  #places = new Map();
  #failures = new Map();
  #sortedFailures = null;
  #failedBatches = new Set();
  #wholeChars = 0;
  // Steps whose event came before their page, which may still call them running.
  #early = new Map();
  #lastEnd = 0;

  constructor(source, session) {
    super();
    this.source = source;
    this.session = session;
  }

  get videos() {
    return (this.session.videos ?? []).filter(({ name }) => !this.source.missing?.has(name));
  }

  get start() {
    const first = !this.session.videos?.length && this.steps[0];
    return first ? first.start : timeOf(this.session.startedAt);
  }

  get end() {
    const { endedAt, lastStepAt, videos } = this.session;
    const last = Math.max(this.#lastEnd, timeOf((videos?.length && endedAt) || lastStepAt));
    // A grader's note may come hours after the end.
    return Math.max(this.start + 1, endedAt ? Math.min(last, timeOf(endedAt)) : last);
  }

  // A batch that failed in one of its steps is not a failure of its own, and neither is a note that repeats one.
  get failures() {
    return this.#sorted.failures;
  }

  // The caller's first failure note.
  get verdict() {
    return this.#sorted.verdict;
  }

  // The failed step whose error a failure note merely repeats.
  repeatedBy(note) {
    return this.#sorted.repeated.get(note.id);
  }

  get #sorted() {
    if (this.#sortedFailures) return this.#sortedFailures;
    const all = [...this.#failures.values()].filter(({ id }) => !this.#failedBatches.has(id));
    all.sort((a, b) => a.start - b.start);
    const repeated = new Map();
    for (const [index, note] of all.entries()) {
      const step = isVerdict(note) && all[index - 1];
      if (step && (repeats(note, step) || repeats(note, this.#failures.get(step.parent)))) repeated.set(note.id, step);
    }
    this.#sortedFailures = {
      failures: all.filter(({ id }) => !repeated.has(id)),
      verdict: all.find(isVerdict),
      repeated,
    };
    return this.#sortedFailures;
  }

  // The nearest step before `step` that passes `test`.
  before(step, test) {
    for (let place = this.placeOf(step) - 1; place >= 0; place -= 1)
      if (test(this.steps[place])) return this.steps[place];
    return undefined;
  }

  // A thought holds until the next one.
  thoughtFor(step) {
    return isNote(step) ? undefined : this.before(step, (each) => each.kind === "thought");
  }

  nameOf(step) {
    const place = this.placeOf(step);
    return place === undefined ? "Step" : `Step ${(place + 1).toLocaleString("en")}`;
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
    for (const step of steps) this.#note(lightened(prepared(step)));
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
    // The last step may have got more logs.
    for (const step of this.steps.filter((each) => each.status === "running" || each === this.steps.at(-1))) {
      const now = await this.#fetch(step);
      const kept = this.find(step.id);
      const isNewer = kept.status === "running" ? now.status !== "running" : now.logs?.length > kept.tally.all;
      if (isNewer) this.#keep(now);
    }
    await this.loadOn();
  }

  async whole(step) {
    return step.isPartial && this.#places.has(step.id) ? prepared(await this.#fetch(step)) : step;
  }

  // Yields the whole of each step that passes `test`, holding one page at a time.
  async *wholeSteps(test) {
    let page = new Map();
    for (const [place, step] of this.steps.entries()) {
      if (!test(step)) continue;
      if (step.isPartial && !page.has(step.id)) {
        const { steps } = await this.source.steps({ after: this.steps[place - 1]?.id, limit: FIRST_PAGE });
        page = new Map(steps.map((each) => [each.id, each]));
      }
      yield page.has(step.id) ? prepared(page.get(step.id)) : step;
    }
  }

  async #fetch(step) {
    const { steps } = await this.source.steps({ after: this.steps[this.placeOf(step) - 1]?.id, limit: 1 });
    return steps[0] ?? step;
  }

  #keep(received) {
    const place = this.#places.get(received.id) ?? this.steps.length;
    const former = this.steps[place];
    let step = prepared(received);
    this.#wholeChars -= former?.chars ?? 0;
    const chars = place < WHOLE_STEPS ? JSON.stringify(received).length : Infinity;
    if (this.#wholeChars + chars > WHOLE_CHARS) step = lightened(step);
    else step.chars = chars;
    this.#wholeChars += step.chars ?? 0;
    for (const name of Object.keys(this.totals)) this.totals[name] += step.tally[name] - (former?.tally[name] ?? 0);
    if (step.attachment) this.attachments.set(step.id, step);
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
