// The first thing to read about a failed session: what failed, the errors before it, and the last acts.

const SHOWN_ERRORS = 3;
// A model decides in its last sentences. The step's panel has them all.
const REASON_CHARS = 200;
const THUMBNAIL_VIEW = { width: 240, height: 150 };

// Pages log errors all the time, so a crash, a failed request or an exception goes before those.
const errorWeight = ({ entry }) => (!entry.isError ? 0 : entry.kind === "console" ? 1 : 2);

function errorContent({ entry, stderr }) {
  const { exchange } = entry;
  if (exchange) {
    const body = exchange.response?.body && bodyGist(exchange.response).slice(0, 1000);
    return [
      el("p.error-title", {}, statusBadge(entry), ` ${exchange.method} ${exchange.url.slice(0, 300)}`),
      (exchange.error || isUnanswered(entry)) && el("p", {}, exchange.error || "It had no answer yet."),
      body && el("pre", { title: "The response's body" }, body),
      !body && exchange.response?.omitted && el("p.aside", {}, `No body: ${exchange.response.omitted}`),
    ];
  }
  const [title, ...stack] = entry.text.trim().split("\n");
  return [
    el("p.error-title", {}, title.slice(0, 400)),
    entry.url && el("p.error-origin", {}, originText(entry).slice(-300)),
    stack.length > 0 &&
      el(
        "pre",
        {},
        stack.slice(0, 4).map((line) => `${line.trim()}\n`),
      ),
    stderr && [el("p.aside", {}, "Its last lines on stderr:"), el("pre.from-end", {}, el("span", {}, stderr))],
  ];
}

// The first line of an act's reply only repeats the request.
const resultText = ({ text, gist }) => gist ?? text?.slice(0, 1000).split("\n").slice(1).join(" · ");

class FailureView {
  element = el("section.verdict.card.scrolls", { "aria-label": "Failure", tabindex: 0, hidden: true });
  #verdict = null;
  #drawn = null;

  // `onChoose(step)` shows a step, and `onOpen(name)` a log's panel. `onEvidence(name)` names the panel that has most.
  constructor(journal, handlers) {
    Object.assign(this, { journal }, handlers);
  }

  show(verdict) {
    this.#verdict = verdict;
    this.element.hidden = !verdict;
    this.#draw().catch(showError);
  }

  // Drawing again would fold what the reader has opened, so it waits for something to differ.
  #draw = coalesced(async () => {
    const verdict = this.#verdict;
    if (!verdict) return;
    const { session, totals, failures, isLoaded } = this.journal;
    const { failure, note, leadUp } = verdict;
    const parts = [failure?.id, note?.id, leadUp.length, failures.length, totals, session.outcome, session.score];
    const state = JSON.stringify([...parts, isLoaded]);
    if (state === this.#drawn) return;
    const errors = await errorsBefore(this.journal, verdict);
    this.#drawn = state;
    // What came before the last acts is less likely to matter than they are.
    const isRecent = ({ entry }) => verdict.acts.length < LAST_ACTS || timeOf(entry.at) >= verdict.acts[0].start;
    const recent = errors.filter(isRecent);
    const ranked = (some) => some.toReversed().sort((a, b) => errorWeight(b) - errorWeight(a));
    const isLate = failure && recent.some(({ entry }) => timeOf(entry.at) > failure.end + 1);
    const title = failure ? `Errors ${isLate ? "around" : "before"} the failure` : "Errors near the end";
    fill(
      this.element,
      this.#headline(verdict),
      this.#errors(title, ranked(recent)),
      this.#acts(verdict),
      this.#errors("Earlier errors", ranked(errors.filter((error) => !isRecent(error)))),
      this.#otherFailures(verdict),
    );
    const [leading] = ranked(recent);
    if (verdict.focus === failure) this.onEvidence(leading ? PANEL_OF_KIND[leading.entry.kind] : "tree");
  });

  #link(step) {
    const name = this.journal.nameOf(step).toLowerCase();
    return button("link", () => this.onChoose(step), `${name}, `, stepTitle(step, 80));
  }

  #headline({ failure, note }) {
    const { session, failures } = this.journal;
    const heading = (...content) => el("h2", {}, icon("failure"), el("span", {}, content));
    if (!failure) {
      const score = session.score != null && `with a score of ${scoreText(session.score)}`;
      const told = joined([session.outcome && `as ${quoted(session.outcome.slice(0, 100))}`, score], ", ");
      const steps = failures.length ? "The run went on after each failed step." : "No step failed.";
      return el("header", {}, heading(`It ended ${told}`), el("p.aside", {}, `${steps} The caller gave no reason.`));
    }
    const title = isNote(failure) ? "The caller reported a failure" : ["Failed at ", this.#link(failure)];
    return el("header", {}, heading(title), faultView(failure), note && sourceView(note));
  }

  #errors(title, ranked) {
    if (!ranked.length) return null;
    const rest = ranked.slice(SHOWN_ERRORS);
    // Of equal weight, the earlier may have led to the later.
    const shown = ranked
      .slice(0, SHOWN_ERRORS)
      .sort((a, b) => errorWeight(b) - errorWeight(a) || timeOf(a.entry.at) - timeOf(b.entry.at));
    const more = () => this.onOpen(PANEL_OF_KIND[rest[0].entry.kind]);
    return el(
      "section",
      {},
      el("h3.eyebrow", {}, title),
      shown.map((error) => el("article.error", {}, errorContent(error), this.#moment(error))),
      rest.length > 0 && button("link", more, "More in the panels"),
    );
  }

  // Says when it happened, which is all that is known: a timer may have sent a request, and not the act.
  #moment({ entry, count }) {
    const at = timeOf(entry.at);
    const running = this.journal.stepAt(at);
    const act = isAct(running) || isScript(running) ? running : this.journal.before(running, isAct);
    const step = act ?? running;
    const when = at <= step.end ? "during" : `${spanText(at - step.end)} after`;
    const verb = { request: "Sent", exception: "Thrown", exit: "Ended" }[entry.kind] ?? "Logged";
    return el("p.aside", {}, count > 1 ? `${count} times, the last` : verb, ` ${when} `, this.#link(step));
  }

  #acts({ acts, leadUp }) {
    if (!acts.length) return null;
    const latest = acts.toReversed();
    const thoughts = latest.map((act) => this.journal.thoughtFor(act));
    const closing = leadUp.findLast((step) => step.kind === "thought");
    const hasClosing = closing?.text && closing !== thoughts[0];
    return el(
      "section",
      {},
      el("h3.eyebrow", {}, acts.length > 1 ? "The last acts, latest first" : "The last act"),
      latest.map((act, index) => this.#act(act, thoughts[index] !== thoughts[index - 1] && thoughts[index])),
      hasClosing && [el("h3.eyebrow", {}, "The model's last words"), reasoningView(closing.text)],
    );
  }

  #act(act, thought) {
    const thumbnail = el("span.thumbnail", { hidden: true });
    const name = targetOf(act) ? (act.before ?? act.after) : act.after;
    if (name)
      loadPicture(this.journal.source, { name, caption: "", aimedBy: act }).then((picture) => {
        if (picture.image) fill(thumbnail, zoomed(picture, act, THUMBNAIL_VIEW)).hidden = false;
      });
    const words = el(
      "span.act-words",
      {},
      el("span", {}, el("span.act-number", {}, this.journal.placeOf(act) + 1), stepTitle(act, 120)),
      isFailure(act) && el("span.act-fault", {}, faultOf(act)),
      act.label && el("span.aside", {}, act.label),
      thought?.text && reasoningView(endOf(thought.text, REASON_CHARS)),
      !isFailure(act) && el("span.act-result", {}, resultText(act)),
    );
    return button("act", () => this.onChoose(act), thumbnail, words);
  }

  #otherFailures({ failure, acts }) {
    const others = this.journal.failures.filter(({ id }) => ![failure, ...acts].some((step) => step?.id === id));
    if (!others.length) return null;
    const line = (step) => el("p.other-failure", {}, this.#link(step), el("span.aside", {}, firstLine(faultOf(step))));
    return el(
      "section",
      {},
      el("h3.eyebrow", {}, counted(others.length, "other failure")),
      others.slice(-SHOWN_ERRORS).map(line),
    );
  }
}
