// The console, the network or the applications' output: of the chosen step or the whole session, and filtered.

const MAX_LOG_ROWS = 500;
// How many steps later a request may end and still be listed with the step that sent it.
const STEPS_AHEAD = 100;
const LOG_NOUNS = { console: "console message", network: "request", output: "output line" };

class LogPanel {
  #name = null;
  #step = null;
  #isWhole = false;
  #onlyErrors = false;
  #drawn = null;
  #opened = new Set();
  #switches = el("div.tabs");
  #rows = el("div.log-rows.scrolls", { tabindex: 0 });
  #filter = el("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: () => this.#draw() });
  element = el("div.log-panel", {}, el("div.log-tools", {}, this.#switches, this.#filter), this.#rows);

  constructor(journal, onChoose) {
    Object.assign(this, { journal, onChoose });
    const change = (work) => () => {
      work();
      this.#draw();
    };
    this.buttons = [
      tabButton(
        true,
        change(() => this.widen(false)),
        "This step",
      ),
      tabButton(
        false,
        change(() => this.widen(true)),
        "Whole session",
      ),
      tabButton(
        false,
        change(() => {
          this.#onlyErrors = !this.#onlyErrors;
        }),
        "Only errors",
      ),
    ];
    fill(this.#switches, this.buttons);
  }

  show(name, step) {
    [this.#name, this.#step] = [name, step];
    this.#draw();
  }

  widen(isWhole) {
    this.#isWhole = isWhole;
  }

  // How many entries the steps that belong to `step` hold for a panel. It is exact unless one is partial.
  count(name, step) {
    const own = (holder) =>
      holder.logs?.filter((entry) => PANEL_OF_KIND[entry.kind] === name && this.#belongs(entry, holder, step)).length;
    return this.#holders(step).reduce((sum, holder) => sum + (own(holder) ?? holder.tally[name]), 0);
  }

  // A request is kept in the step in which it ended, and a batch's entries in its steps.
  #holders(step) {
    const place = this.journal.placeOf(step);
    const later = place === undefined ? [] : this.journal.steps.slice(place + 1, place + 1 + STEPS_AHEAD);
    return [step, ...later.filter((each) => each.parent === step.id || each.tally.earliest < later[0].start)];
  }

  #belongs(entry, holder, step) {
    return holder.id === step.id || holder.parent === step.id || this.journal.stepAt(timeOf(entry.at)).id === step.id;
  }

  #draw() {
    [!this.#isWhole, this.#isWhole, this.#onlyErrors].forEach((isPressed, index) => {
      this.buttons[index].ariaPressed = String(isPressed);
    });
    this.#load().catch(showError);
  }

  get #view() {
    return JSON.stringify([this.#name, this.#isWhole || this.#step.id, this.#onlyErrors, this.#filter.value]);
  }

  #load = coalesced(async () => {
    const [view, total] = [this.#view, this.journal.totals[this.#name]];
    const state = `${view} ${total} ${this.journal.isLoaded}`;
    if (state === this.#drawn?.state) return;
    const { rows, dropped } = await this.#gather(view);
    if (view !== this.#view) return;
    fill(
      this.#rows,
      rows.length ? el("ol", {}, rows.slice(0, MAX_LOG_ROWS)) : this.#nothing(total),
      rows.length > MAX_LOG_ROWS && el("p.aside", {}, `These are the first ${MAX_LOG_ROWS}. Filter to see others.`),
      dropped > 0 && el("p.aside", {}, `Too much was logged: ${dropped.toLocaleString("en")} more were not stored.`),
    );
    if (view !== this.#drawn?.view) this.#scrollToError();
    this.#drawn = { view, state };
  });

  // The last error shows, under what led up to it.
  #scrollToError() {
    const error = [...this.#rows.querySelectorAll(".log.bad")].at(-1);
    const shown = this.#rows.clientHeight;
    this.#rows.scrollTop = error ? error.offsetTop + Math.min(error.offsetHeight, shown) - shown : 0;
  }

  async #gather(view) {
    const [name, step, isWhole, onlyErrors] = [this.#name, this.#step, this.#isWhole, this.#onlyErrors];
    const wanted = this.#filter.value.trim().toLowerCase();
    const holders = new Set(isWhole ? [] : this.#holders(step).map(({ id }) => id));
    const mayHold = ({ id, tally }) => (isWhole || holders.has(id)) && tally[name] && (tally.errors || !onlyErrors);
    const matches = (entry) =>
      joined([entry.text, entry.source, entry.url, entry.exchange?.type, entry.exchange?.response?.body])
        .toLowerCase()
        .includes(wanted);
    let [rows, dropped] = [[], 0];
    for await (const holder of this.journal.wholeSteps(mayHold)) {
      dropped += holder.droppedLogs ?? 0;
      for (const [index, entry] of (holder.logs ?? []).entries()) {
        if (PANEL_OF_KIND[entry.kind] !== name || (onlyErrors && !entry.isError) || !matches(entry)) continue;
        if (isWhole || this.#belongs(entry, holder, step)) rows.push(this.#row(entry, `${holder.id} ${index}`));
      }
      if (rows.length > MAX_LOG_ROWS || view !== this.#view) break;
    }
    return { rows, dropped };
  }

  #row(entry, key) {
    const { journal } = this;
    const at = timeOf(entry.at);
    const onclick = () => this.onChoose(journal.stepAt(at));
    const title = `Go to ${journal.nameOf(journal.stepAt(at)).toLowerCase()}`;
    const time = el("button.log-time", { type: "button", title, onclick }, clockText(at - journal.start));
    const onToggle = (isOpen) => (isOpen ? this.#opened.add(key) : this.#opened.delete(key));
    return logRow(entry, time, { isOpen: this.#opened.has(key), onToggle });
  }

  #nothing(total) {
    if (this.#onlyErrors || this.#filter.value) return el("p.aside", {}, "Nothing matches.");
    const noun = LOG_NOUNS[this.#name];
    const all = button("link", () => this.buttons[1].click(), `Show the session's ${counted(total, noun)}`);
    return el("p.aside", {}, `No ${noun}s in this step. `, all);
  }
}
