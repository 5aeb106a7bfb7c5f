// The live desktop, beside the steps as they happen.

const FEED_LENGTH = 100;

class LivePage {
  title = "Live";
  #place = el("div.live-desktop.card");
  #state = el("p.session-facts");
  #feed = el("div.feed");
  #empty = notice("clock", "Nothing yet", "Steps show here as they happen.");
  #mode = null;
  #viewing = null;

  constructor(machine, signal) {
    Object.assign(this, { machine, signal });
    this.takeButton = button(
      "plain",
      guarded(() => machine.control.take()),
      icon("pointer"),
      "Take control",
    );
    const enlarge = iconButton("expand", "Full screen", () => this.#place.requestFullscreen().catch(showError));
    this.element = el(
      "div.live",
      {},
      el(
        "header.session-head",
        {},
        el("div.session-title", {}, el("h1", {}, "Live desktop"), this.#state),
        el("div.tools", {}, this.takeButton, enlarge),
      ),
      this.#place,
      el(
        "section.activity.card",
        { "aria-label": "Activity" },
        el("h2.eyebrow", {}, "Activity"),
        this.#empty,
        this.#feed,
      ),
    );
    machine.events.on("step", (step) => this.#add(step), signal);
    machine.control.on("change", () => this.open(), signal);
    signal.addEventListener("abort", () => this.#viewing?.abort());
  }

  async open() {
    const { api, control, health, can, isMany } = this.machine;
    if (isMany) {
      this.takeButton.hidden = true;
      fill(this.#place, notice("screen", "Choose a machine", "Pick one in the top bar to watch it, or to stop it."));
      return;
    }
    const mode = control.isMine ? "control" : "view";
    const state = {
      control: "Your keys and pointer reach the desktop. No key is logged.",
      view: "View only",
    }[mode];
    fill(
      this.#state,
      [health.screen && `${health.screen.width} × ${health.screen.height}`, state].map(
        (fact) => fact && el("span.fact", {}, fact),
      ),
    );
    this.takeButton.hidden = control.isMine || !can("machine.supervise");
    if (mode === this.#mode) return;
    this.#mode = mode;
    this.#viewing?.abort();
    this.#viewing = new AbortController();
    fill(this.#place, new Viewer(ticketsFor(api, mode), this.#viewing.signal, { takesFocus: true }).element);
  }

  #add(step) {
    const time = el(
      "span.step-times",
      {},
      timeElement(step.startedAt, TIME_FORMAT),
      step.durationMs != null && el("span", {}, spanText(step.durationMs)),
    );
    this.#empty.remove();
    this.#feed.prepend(
      el(
        isFailure(step) ? "a.step.failure" : "a.step",
        { href: sessionAddress(step.session, step.id) },
        stepSummary(step),
        time,
      ),
    );
    this.#feed.children[FEED_LENGTH]?.remove();
  }
}
