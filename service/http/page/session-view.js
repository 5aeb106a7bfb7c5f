// One session, on the page and in an export: it keeps the list, the player and the panels on one step.

const SKIP_MS = 5000;

class SessionView {
  #selected = null;
  #wantedId = null;
  #verdict = null;
  // Until the reader or the address picks a step, the view goes to whichever tells most.
  #hasChosen = false;
  #showsOnlyFailures = false;
  // Set while the view follows an open session; aborting it closes the live desktop.
  #following = null;
  #head = el("div.session-title");
  #progress = el("p.steps-foot");

  // `addressOf(step)` is the hash that opens a step. The rest is for the page: `back` and `tools` go in the head,
  // `runAddress(run)` lists a run, and `liveView(signal)` makes the live desktop.
  constructor(journal, { addressOf, back, tools, runAddress, liveView }, signal) {
    Object.assign(this, { journal, addressOf, runAddress, liveView, signal });
    const onChoose = (step) => this.#choose(step);
    this.followButton = button("plain.follow", () => this.#toggleFollowing(), "Follow");
    this.failureButton = button(
      "plain.next-failure",
      () => this.#moveToFailure(1),
      icon("failure"),
      el("span", {}, "Next failure"),
    );
    const buttons = [
      this.followButton,
      this.failureButton,
      iconButton("up", "Previous step", () => this.#move(-1)),
      iconButton("down", "Next step", () => this.#move(1)),
    ];
    this.list = new StepList(journal, onChoose, signal);
    this.player = new Player(journal, { onChoose, buttons }, signal);
    this.stage = this.player.stage;
    this.panels = new Panels(journal, onChoose);
    this.failure = new FailureView(journal, {
      onChoose,
      onOpen: (name) => this.panels.open(name, true),
      onEvidence: (name) => this.#hasChosen || this.panels.suggest(name),
    });
    this.tabs = [false, true].map((onlyFailures) => button("tab", () => this.#filter(onlyFailures)));
    this.element = el(
      "div.session",
      {},
      el("header.session-head", {}, back, this.#head, el("div.tools", {}, tools)),
      this.failure.element,
      el("section.steps.card", {}, el("div.tabs", {}, this.tabs), this.list.element, this.#progress),
      this.player.element,
      this.panels.element,
    );
    this.player.on("time", (time) => {
      this.#takeOver();
      const step = journal.stepAt(time);
      if (step !== this.#selected) this.#select(step);
    });
    journal.on("change", () => this.#update(), signal);
    signal.addEventListener("abort", () => this.#stopFollowing());
    this.#bindKeys();
  }

  // Opens on the step that was asked for, else on the failure, else on what is newest in an open session.
  async open(stepId) {
    this.#wantedId = stepId;
    this.#hasChosen = Boolean(stepId);
    await this.journal.loadFailures();
    if (!stepId && !this.journal.failures.length && this.#canFollow) this.#follow();
    this.#update();
    await this.journal.loadOn();
  }

  get #canFollow() {
    return Boolean(this.liveView) && !this.journal.session.endedAt;
  }

  get #listed() {
    return this.#showsOnlyFailures ? this.journal.failures : this.journal.steps;
  }

  #bindKeys() {
    bindKeys(
      this.signal,
      [["j", "ArrowDown"], "Next step", () => this.#move(1)],
      [["k", "ArrowUp"], "Previous step", () => this.#move(-1)],
      [["n"], "Next failure", () => this.#moveToFailure(1)],
      [["p"], "Previous failure", () => this.#moveToFailure(-1)],
      [["Home", "End"], "First or last step", ({ key }) => this.#choose(this.#listed.at(key === "Home" ? 0 : -1))],
      [["f"], "Only failures, or all steps", () => this.#filter(!this.#showsOnlyFailures)],
      [[" "], "Play or pause", () => this.player.toggle()],
      [
        ["ArrowLeft", "ArrowRight"],
        "Five seconds back or on",
        ({ key }) => this.player.skip(key === "ArrowLeft" ? -SKIP_MS : SKIP_MS),
      ],
      [["x"], "Change the speed", () => this.player.changeSpeed()],
      [["b"], "Before or after", () => this.stage.flip()],
      [["z"], "The target or the whole screen", () => this.stage.toggleZoom()],
      [["v"], "The video or the pictures", () => this.stage.toggleVideo()],
      [["e"], "Enlarge the pictures", () => this.stage.enlarge()],
      [["[", "]"], "Previous or next panel", ({ key }) => this.panels.move(key === "[" ? -1 : 1)],
    );
  }

  #update() {
    const { journal } = this;
    const hasJustEnded = this.#following && !this.#canFollow;
    if (hasJustEnded) this.#stopFollowing();
    // An agent that is being followed may yet recover.
    this.#verdict = this.#following ? null : verdictOf(journal);
    this.failure.show(this.#verdict);
    this.#drawHead();
    this.#drawList();
    this.player.draw();
    const wanted = journal.find(this.#wantedId);
    if (wanted || journal.isLoaded) this.#wantedId = null;
    const focus = !this.#hasChosen && this.#verdict?.focus;
    if (wanted) this.#goTo(wanted);
    else if (focus) this.#goTo(focus);
    else if (this.#following || hasJustEnded) this.#goTo(journal.steps.at(-1));
    // The selected step may have finished, or have got its place in the list.
    else if (this.#selected) this.#select(journal.find(this.#selected.id));
    else if (!this.#wantedId) this.#goTo(this.#verdict ? this.#verdict.focus : this.#usualStart);
    if (!this.#selected) this.#drawEmpty();
  }

  get #usualStart() {
    const { failures, steps } = this.journal;
    return failures.find((step) => !awaitsPerson(step)) ?? failures[0] ?? steps[0];
  }

  #drawEmpty() {
    const { isLoaded, session } = this.journal;
    const empty = session.endedAt
      ? ["No steps", "Nothing was done in this session."]
      : ["No steps yet", "Each action, command and file transfer will show here."];
    this.panels.showNotice(isLoaded ? notice("list", ...empty) : loadingNotice("Loading the steps…"));
    if (isLoaded) this.player.goTo(this.journal.start);
  }

  #drawHead() {
    fill(this.#head, sessionTitle(this.journal, this.runAddress));
    this.element.classList.toggle("unfilmed", !this.journal.videos.length);
    this.followButton.hidden = !this.#canFollow;
  }

  #drawList() {
    const { session, steps, failures, isLoaded } = this.journal;
    const counts = isLoaded ? [steps.length, failures.length] : [session.stepCount, session.failureCount];
    this.tabs.forEach((tab, index) => {
      fill(
        tab,
        ["Steps", "Failures"][index],
        " ",
        el(index && counts[1] ? "span.count.bad" : "span.count", {}, counts[index].toLocaleString("en")),
      );
      tab.ariaPressed = String(Boolean(index) === this.#showsOnlyFailures);
    });
    this.tabs[1].disabled = !failures.length;
    this.failureButton.hidden = !failures.length;
    const hint = [keyCap("j"), keyCap("k"), "step", keyCap("n"), "failure", keyCap("?"), "all keys"];
    fill(
      this.#progress,
      isLoaded
        ? hint
        : [el("span.spinner"), `Loaded ${steps.length.toLocaleString("en")} of ${counted(session.stepCount, "step")}`],
    );
    this.list.show(this.#listed);
  }

  #filter(onlyFailures) {
    this.#showsOnlyFailures = onlyFailures && this.journal.failures.length > 0;
    this.#drawList();
    const isListed = !this.#showsOnlyFailures || this.#listed.includes(this.#selected);
    if (isListed) this.list.select(this.#selected);
    else this.#moveToFailure(1);
  }

  #move(by) {
    if (this.#showsOnlyFailures) return this.#moveToFailure(by);
    this.#choose(this.journal.steps[this.journal.placeOf(this.#selected) + by]);
  }

  // Goes round at either end.
  #moveToFailure(by) {
    const failures = by > 0 ? this.journal.failures : this.journal.failures.toReversed();
    const index = failures.findIndex((step) => step.id === this.#selected?.id);
    const next =
      index >= 0 ? failures[index + 1] : failures.find((step) => (step.start - this.#selected?.start) * by >= 0);
    this.#choose(next ?? failures[0]);
  }

  #choose(step) {
    if (!step) return;
    this.#takeOver();
    this.#goTo(step);
  }

  #takeOver() {
    this.#stopFollowing();
    this.#wantedId = null;
    this.#hasChosen = true;
    this.panels.suggest(null);
  }

  #goTo(step) {
    if (!step) return;
    this.#select(step);
    this.player.goTo(step.start);
  }

  #select(step) {
    if (!step) return;
    const { failure, note } = this.#verdict ?? {};
    this.panels.show(step, [failure?.id, note?.id].includes(step.id));
    if (step === this.#selected) return;
    const isOther = step.id !== this.#selected?.id;
    this.#selected = step;
    if (isOther) this.list.select(step);
    this.player.mark(step);
    this.#writeAddress();
  }

  // Browsers limit how often the address may change. While following it names no step, so that a reload follows too.
  #writeAddress = coalesced(async () => {
    await pause(300);
    const address = this.addressOf(this.#following ? null : this.#selected);
    if (!this.signal.aborted) rewriteAddress(address);
  });

  #toggleFollowing() {
    if (this.#following) this.#takeOver();
    else this.#follow();
    this.#goTo(this.journal.steps.at(-1));
    this.#update();
  }

  #follow() {
    this.#following = new AbortController();
    this.#hasChosen = false;
    this.followButton.ariaPressed = "true";
    if (this.journal.session.videos?.length) this.stage.showLive(this.liveView(this.#following.signal));
    this.#writeAddress();
  }

  #stopFollowing() {
    if (!this.#following) return;
    this.#following.abort();
    this.#following = null;
    this.followButton.ariaPressed = "false";
    this.stage.showLive(null);
    this.#writeAddress();
  }
}
