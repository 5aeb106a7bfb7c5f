// One session, on the page and in an export: it keeps the list, the player, the pictures and the detail on one step.

const SKIP_MS = 5000;

class SessionView {
  #selected = null;
  #wantedId = null;
  #showsOnlyFailures = false;
  // Set while the view follows an open session; aborting it closes the live desktop.
  #following = null;
  #head = el("div.session-title");
  #progress = el("p.steps-foot");

  // `addressOf(step)` is the hash that opens a step. The rest is for the page: `back` and `tools` go in the head, and
  // `liveView(signal)` makes the live desktop.
  constructor(journal, { addressOf, back, tools, liveView }, signal) {
    Object.assign(this, { journal, addressOf, liveView, signal });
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
    this.pictures = new StepPictures(journal);
    this.detail = new StepDetail(journal);
    this.tabs = [false, true].map((onlyFailures) => button("tab", () => this.#filter(onlyFailures)));
    this.element = el(
      "div.session",
      {},
      el("header.session-head", {}, back, this.#head, el("div.tools", {}, tools)),
      el("section.steps.card", {}, el("div.tabs", {}, this.tabs), this.list.element, this.#progress),
      this.player.element,
      this.detail.element,
      this.pictures.element,
    );
    this.player.on("time", (time) => {
      this.#stopFollowing();
      this.#wantedId = null;
      this.#select(journal.stepAt(time));
    });
    journal.on("change", () => this.#update(), signal);
    signal.addEventListener("abort", () => this.#stopFollowing());
    this.#bindKeys();
  }

  // Opens on the step that was asked for, else on the first failure, else on what is newest in an open session.
  async open(stepId) {
    this.#wantedId = stepId;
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
      [["e"], "Enlarge the pictures", () => this.pictures.enlarge()],
    );
  }

  #update() {
    const { journal } = this;
    this.#drawHead();
    this.#drawList();
    this.player.draw();
    const wanted = journal.find(this.#wantedId);
    if (wanted || journal.isLoaded) this.#wantedId = null;
    if (this.#following) this.#goTo(journal.steps.at(-1));
    else if (wanted) this.#goTo(wanted);
    // The selected step may have finished, or have got its place in the list.
    else if (this.#selected) this.#select(journal.find(this.#selected.id));
    else if (!this.#wantedId)
      this.#goTo(journal.failures.find((step) => !awaitsPerson(step)) ?? journal.failures[0] ?? journal.steps[0]);
    if (this.#following && !this.#canFollow) this.#toggleFollowing();
    if (!this.#selected) this.#drawEmpty();
  }

  #drawEmpty() {
    const { isLoaded, session } = this.journal;
    const empty = session.endedAt
      ? ["No steps", "Nothing was done in this session."]
      : ["No steps yet", "Each action, command and file transfer will show here."];
    fill(this.detail.element, isLoaded ? notice("list", ...empty) : loadingNotice("Loading the steps…"));
    if (isLoaded) this.player.goTo(this.journal.start);
  }

  #drawHead() {
    const { session } = this.journal;
    const metadata = Object.entries(session.metadata ?? {}).map(([key, value]) =>
      el("span.chip", { title: plainText(value) }, el("span", {}, key), " ", plainText(value)),
    );
    const length = session.endedAt ? sessionLength(session) : this.journal.end - Date.parse(session.startedAt);
    const cutShort = session.videos?.find((video) => video.cutShort)?.cutShort;
    const facts = [
      timeElement(session.startedAt),
      spanText(length),
      `token ${session.token}`,
      !session.record && "not recorded",
      cutShort && `filming stopped early: ${cutShort}`,
    ];
    fill(
      this.#head,
      el(
        "div.session-name",
        {},
        el("h1", { title: sessionName(session) }, sessionName(session)),
        outcomeBadge(session),
      ),
      el(
        "p.session-facts",
        {},
        facts.map((fact) => fact && el("span.fact", {}, fact)),
        metadata,
      ),
    );
    this.element.classList.toggle("unfilmed", !session.videos?.length);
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
    this.#stopFollowing();
    this.#wantedId = null;
    this.#goTo(step);
  }

  #goTo(step) {
    if (!step) return;
    this.#select(step);
    this.player.goTo(step.start);
  }

  #select(step) {
    if (!step || step === this.#selected) return;
    this.#selected = step;
    this.list.select(step);
    this.player.mark(step);
    this.detail.show(step);
    this.pictures.show(step);
    this.#writeAddress();
  }

  // Browsers limit how often the address may change. While following it names no step, so that a reload follows too.
  #writeAddress = coalesced(async () => {
    await pause(300);
    const address = this.addressOf(this.#following ? null : this.#selected);
    if (!this.signal.aborted) history.replaceState(null, "", address);
  });

  #toggleFollowing() {
    if (this.#following) this.#stopFollowing();
    else this.#follow();
    this.#goTo(this.journal.steps.at(-1));
  }

  #follow() {
    this.#following = new AbortController();
    this.followButton.ariaPressed = "true";
    if (this.journal.session.videos?.length) this.player.showLive(this.liveView(this.#following.signal));
    this.#writeAddress();
  }

  #stopFollowing() {
    if (!this.#following) return;
    this.#following.abort();
    this.#following = null;
    this.followButton.ariaPressed = "false";
    this.player.showLive(null);
    this.#writeAddress();
  }
}
