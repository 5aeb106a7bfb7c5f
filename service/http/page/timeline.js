// The session from start to end: a bar for each step, a mark for each failure and logged error, and the playhead.

// Steps that share one of these columns are drawn once.
const COLUMNS = 1000;
const MARK_PLACES = 120;

class Timeline {
  #bars = el("path.timeline-steps");
  #failedBars = el("path.timeline-failures");
  #marks = el("div.timeline-marks");
  #span = el("div.timeline-span");
  #head = el("div.timeline-head");
  #tip = el("div.timeline-tip");

  constructor(journal, { onScrub, onChoose }) {
    this.journal = journal;
    this.onChoose = onChoose;
    const drawing = el(
      "svg",
      { viewBox: `0 0 ${COLUMNS} 1`, preserveAspectRatio: "none" },
      this.#bars,
      this.#failedBars,
    );
    const attributes = { role: "slider", tabindex: 0, "aria-label": "Timeline", "aria-valuemin": 0 };
    this.track = el("div.timeline-track", attributes, this.#span, drawing, this.#head);
    this.track.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.track.setPointerCapture(event.pointerId);
      onScrub(this.#timeAt(event));
    });
    this.track.addEventListener("pointermove", (event) => {
      this.#showTip(this.#timeAt(event));
      if (this.track.hasPointerCapture(event.pointerId)) onScrub(this.#timeAt(event));
    });
    this.element = el("div.timeline", {}, this.#marks, this.track, this.#tip);
  }

  draw() {
    const { steps, failures } = this.journal;
    this.#bars.setAttribute("d", this.#path(steps));
    this.#failedBars.setAttribute("d", this.#path(failures));
    const withErrors = steps.filter((step) => step.tally.errors);
    fill(
      this.#marks,
      this.#marksOf("timeline-error", withErrors, ({ tally }) => [tally.firstErrorAt, tally.firstError]),
      this.#marksOf("timeline-mark", failures, (step) => [step.start, `${step.action}: ${faultOf(step)}`]),
    );
  }

  // `describe(step)` gives a mark's time and title. Of those that would overlap, the first is drawn.
  #marksOf(kind, steps, describe) {
    const marks = new Map();
    for (const step of steps) {
      const [time, title] = describe(step);
      const place = Math.round(this.#share(time) * MARK_PLACES);
      if (marks.has(place)) continue;
      const onclick = () => this.onChoose(step);
      const mark = el(`button.${kind}`, { type: "button", tabindex: -1, title: title.slice(0, 300), onclick });
      marks.set(place, styled(mark, { left: percent(this.#share(time), 1) }));
    }
    return [...marks.values()];
  }

  showPlace(time, step) {
    const { start, end } = this.journal;
    this.#head.style.left = percent(this.#share(time), 1);
    this.#span.hidden = !step;
    if (step)
      styled(this.#span, {
        left: percent(this.#share(step.start), 1),
        width: percent(this.#share(step.end) - this.#share(step.start), 1),
      });
    this.track.ariaValueMax = Math.round((end - start) / 1000);
    this.track.ariaValueNow = Math.round((time - start) / 1000);
    this.track.ariaValueText = clockText(time - start);
  }

  #share(time) {
    const { start, end } = this.journal;
    return clamp((time - start) / (end - start), 0, 1);
  }

  #timeAt({ clientX }) {
    const [box, { start, end }] = [this.track.getBoundingClientRect(), this.journal];
    return start + clamp((clientX - box.left) / box.width, 0, 1) * (end - start);
  }

  #path(steps) {
    const { start, end } = this.journal;
    const scale = COLUMNS / (end - start);
    let [path, drawnTo] = ["", 0];
    for (const step of steps) {
      // A batch's bar would hide those of its steps.
      if (step.request?.steps && !isFailure(step)) continue;
      const left = Math.min(Math.floor((step.start - start) * scale), COLUMNS - 3);
      const right = Math.max(left + 3, Math.floor((step.end - start) * scale) - 2);
      if (right > drawnTo) path += `M${left} 0H${right}V1H${left}z`;
      drawnTo = Math.max(drawnTo, right);
    }
    return path;
  }

  #showTip(time) {
    const step = this.journal.stepAt(time);
    fill(this.#tip, el("b", {}, clockText(time - this.journal.start)), step && [" ", stepTitle(step, 80)]);
    styled(this.#tip, { "--at": percent(this.#share(time), 1) });
  }
}
