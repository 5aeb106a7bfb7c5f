// The tabs about the chosen step: its detail, the logs, its tree and the attachments. Empty ones are left out.

const PANEL_TITLES = {
  step: "Step",
  console: "Console",
  network: "Network",
  output: "Output",
  tree: "Tree",
  attachments: "Attachments",
};

class Panels {
  #step = null;
  #isExplained = false;
  #chosen = "step";
  // Shown in place of the chosen one until the reader chooses a step or a tab.
  #suggested = null;
  #attachments = el("div.attachments.scrolls");
  #tree = el("pre.tree.scrolls", { tabindex: 0 });
  #body = el("div.panel");
  #tabs = new Map(
    Object.keys(PANEL_TITLES).map((name) => [
      name,
      el("button.tab", { type: "button", onclick: () => this.open(name) }),
    ]),
  );

  constructor(journal, onChoose) {
    this.journal = journal;
    this.detail = new StepDetail(journal);
    this.logs = new LogPanel(journal, (step) => {
      this.#chosen = this.#name;
      onChoose(step);
    });
    this.tabBar = el("div.tabs", { hidden: true }, [...this.#tabs.values()]);
    this.element = el("section.panels.card", { "aria-label": "Panels" }, this.tabBar, this.#body);
  }

  show(step, isExplained) {
    const isSame = step === this.#step && isExplained === this.#isExplained;
    [this.#step, this.#isExplained] = [step, isExplained];
    if (!isSame) this.#drawStep(step);
    if (!isSame && step.isPartial) this.#complete().catch(showError);
    this.#draw();
  }

  showNotice(content) {
    fill(this.#body, content);
  }

  open(name, isWhole) {
    [this.#chosen, this.#suggested] = [name, null];
    if (isWhole) this.logs.widen(true);
    this.#draw();
  }

  // Opens on the evidence: the whole session's entries of a log, or the tree.
  suggest(name) {
    if (name === this.#suggested) return;
    this.#suggested = name;
    this.logs.widen(name in LOG_NOUNS);
    if (this.#step) this.#draw();
  }

  move(by) {
    if (!this.#step) return;
    const names = this.#names;
    this.open(names.at((names.indexOf(this.#name) + by) % names.length));
  }

  get #names() {
    const { totals, attachments } = this.journal;
    const sizes = { step: 1, ...totals, tree: this.#step.tree || this.#step.hasTree, attachments: attachments.size };
    return Object.keys(PANEL_TITLES).filter((name) => sizes[name]);
  }

  get #name() {
    return [this.#suggested, this.#chosen, "step"].find((name) => this.#names.includes(name));
  }

  #complete = coalesced(async () => {
    const step = this.#step;
    const whole = await this.journal.whole(step);
    if (step === this.#step) this.#drawStep(whole);
  });

  #drawStep(step) {
    this.detail.show(step, this.#isExplained);
    fill(this.#tree, step.tree);
  }

  #draw() {
    const [shown, names] = [this.#name, this.#names];
    this.tabBar.hidden = names.length === 1;
    for (const [name, tab] of this.#tabs) {
      const count = this.#countText(name);
      fill(tab, PANEL_TITLES[name], count && [" ", el("span.count", {}, count)]).hidden = !names.includes(name);
      tab.ariaPressed = String(name === shown);
      if (name in LOG_NOUNS) tab.title = "In this step, and in the whole session";
    }
    if (shown in LOG_NOUNS) this.logs.show(shown, this.#step);
    if (shown === "attachments") this.#drawAttachments();
    const content = { step: this.detail.element, tree: this.#tree, attachments: this.#attachments }[shown];
    arrange(this.#body, [content ?? this.logs.element]);
  }

  #countText(name) {
    const { totals, attachments } = this.journal;
    if (name === "attachments") return String(attachments.size);
    return name in totals && `${this.logs.count(name, this.#step)}/${totals[name].toLocaleString("en")}`;
  }

  // Attachments are only ever added, and one that is open stays so.
  #drawAttachments() {
    const { source, attachments } = this.journal;
    const added = [...attachments.values()].slice(this.#attachments.children.length);
    for (const step of added) this.#attachments.append(attachmentView(source, step.attachment, attachments.size === 1));
  }
}
