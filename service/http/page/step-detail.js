// Everything that the journal says about one step.

class StepDetail {
  element = el("section.detail.card.scrolls", { "aria-label": "Step", tabindex: 0 });
  #step = null;
  // What the reader has folded stays so from step to step.
  #folded = new Set();

  constructor(journal) {
    this.journal = journal;
  }

  show(step) {
    if (step.id !== this.#step?.id) this.element.scrollTop = 0;
    this.#step = step;
    this.#draw(step);
    if (step.isPartial) this.#complete().catch(showError);
  }

  #complete = coalesced(async () => {
    const whole = await this.journal.whole(this.#step);
    if (whole.id === this.#step.id) this.#draw(whole);
  });

  #draw(step) {
    const place = this.journal.placeOf(step);
    const position = joined(
      [place === undefined ? "Step" : `Step ${(place + 1).toLocaleString("en")}`, step.parent && "in a batch"],
      " · ",
    );
    const tone = isFailure(step) ? "bad" : step.status === "ok" ? "good" : "open";
    const repeatsError = step.error && step.text?.includes(step.error.message) && !step.request?.steps;
    fill(
      this.element,
      el("div.detail-head", {}, el("span.eyebrow", {}, position), el(`span.badge.${tone}`, {}, step.status)),
      el("h2", {}, el("b", {}, step.action), " ", subjectOf(step).slice(0, 300)),
      step.label && el("p.detail-label", {}, step.label),
      isFailure(step) && this.#fault(step),
      this.#facts(step),
      step.text && !repeatsError && this.#part("Reply", el("pre", {}, step.text)),
      step.request && this.#part("Request", jsonView(step.request)),
      step.error?.details && this.#part("Error details", jsonView(step.error.details)),
      Object.keys(step.result ?? {}).length > 0 && this.#part("Result", jsonView(step.result)),
      repeatsError && this.#part("Reply", el("pre", {}, step.text)),
    );
  }

  #fault(step) {
    const stderr = step.result?.stderr?.trim();
    return el(
      "div.fault",
      {},
      step.error && el("code", {}, step.error.code),
      el("p.fault-message", {}, faultOf(step)),
      step.error?.remedy && el("p", {}, step.error.remedy),
      stderr && el("pre", {}, stderr.split("\n").slice(-6).join("\n").slice(-600)),
    );
  }

  #facts(step) {
    const { queueMs, settleMs } = step.result?.timings ?? {};
    const shares = joined(
      [queueMs >= 1 && `${spanText(queueMs)} queued`, settleMs >= 1 && `${spanText(settleMs)} settling`],
      ", ",
    );
    const facts = {
      Took: step.durationMs != null && joined([spanText(step.durationMs), shares && `(${shares})`]),
      Began: timeElement(step.startedAt, TIME_FORMAT),
      Target: step.target,
      Element: joined((step.hits ?? []).map(elementText), " → "),
      Window: step.window && joined([step.window.title, step.window.app], " · "),
      Caller: joined([step.token, step.door], " via "),
      Id: step.id,
    };
    return el(
      "dl.facts",
      {},
      Object.entries(facts).map(([name, value]) => value && [el("dt", {}, name), el("dd", {}, value)]),
    );
  }

  #part(title, content) {
    const ontoggle = ({ target }) => (target.open ? this.#folded.delete(title) : this.#folded.add(title));
    return el("details", { open: !this.#folded.has(title), ontoggle }, el("summary", {}, icon("down"), title), content);
  }
}
