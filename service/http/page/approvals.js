// Pending approvals and calls for help, shown above whatever page is open. Emits "change".

const ASKED = {
  act: (app) => `The agent asks to act in ${app ?? "an application"}`,
  read: (app) => `The agent asks to read ${app ?? "an application"}`,
  clipboard: () => "The agent asks to use the clipboard",
  shell: () => "The agent asks to use the shell",
  files: () => "The agent asks to write and delete files",
  help: (app) => joined(["The agent needs a person", app], " in "),
};

class Approvals extends Emitter {
  element = el("section.approvals", { "aria-label": "Requests", "aria-live": "assertive" });
  #cards = new Map();

  constructor({ api, events, control, can }) {
    super();
    Object.assign(this, { api, control });
    if (!can("machine.supervise")) return;
    control.on("change", () => this.element.classList.toggle("helping", control.isMine));
    for (const type of ["approval", "help", "control", "session", "connected"])
      events.on(type, () => this.#refresh().catch(showError));
  }

  get count() {
    return this.#cards.size;
  }

  // One answer can settle several requests, so the list is read again rather than patched.
  #refresh = coalesced(async () => {
    const { approvals } = await this.api.json("v1/approvals");
    for (const [id, card] of this.#cards) {
      if (approvals.some((approval) => approval.id === id)) continue;
      URL.revokeObjectURL(card.querySelector("img")?.src);
      card.remove();
      this.#cards.delete(id);
    }
    for (const approval of approvals.filter(({ id }) => !this.#cards.has(id))) {
      this.#cards.set(approval.id, this.element.appendChild(this.#card(approval)));
    }
    this.emit("change");
  });

  #card(approval) {
    const title = (ASKED[approval.kind] ?? ASKED.act)(approval.app);
    const facts = [
      el("b", {}, approval.action),
      approval.window,
      `token ${approval.token}`,
      timeElement(approval.askedAt, TIME_FORMAT),
    ];
    const session = approval.session && el("a", { href: sessionAddress(approval.session) }, "Its steps");
    const card = el(
      "article.approval",
      { "aria-label": title, "data-kind": approval.kind },
      el(
        "div.approval-text",
        {},
        el("h2", {}, title),
        el("p.approval-action", {}, approval.summary),
        el(
          "p.session-facts",
          {},
          [...facts, session].map((fact) => fact && el("span.fact", {}, fact)),
        ),
      ),
      el("div.answers", {}, approval.kind === "help" ? this.#helpAnswers(approval) : this.#answers(approval)),
    );
    // The request can be answered without its picture.
    if (approval.hasPicture) this.#addPicture(card, approval).catch(() => {});
    return card;
  }

  async #addPicture(card, { id }) {
    const place = button("picture", () => enlarge([picture], 0));
    const picture = { caption: "The screen when the agent asked", image: el("img") };
    // Its place is taken at once, so that the buttons don't move under the pointer.
    card.prepend(place);
    picture.image.src = await this.api.blobAddress(path`v1/approvals/${id}/picture`);
    await picture.image.decode();
    fill(place, framed(picture));
  }

  async #answer({ id }, answer, message) {
    try {
      await this.api.fetch(path`v1/approvals/${id}`, { body: { answer, message: message || undefined } });
    } finally {
      await this.#refresh();
    }
  }

  #helpAnswers(approval) {
    return el(
      "div.answer-row",
      {},
      button(
        "primary",
        guarded(() => this.control.take()),
        icon("pointer"),
        "Take control",
      ),
      button(
        "plain",
        guarded(() => this.#answer(approval, "deny")),
        "Dismiss",
      ),
    );
  }

  #answers(approval) {
    const message = el("input", {
      type: "text",
      placeholder: "If you deny, tell the agent why",
      "aria-label": "Reason for denying",
    });
    const answer = (value) => this.#answer(approval, value, message.value.trim());
    const choice = (kind, value, text) =>
      button(
        kind,
        guarded(() => answer(value)),
        text,
      );
    const always = async () => {
      const text = "The machine switches to full access: no agent has to ask again, for any application.";
      if (await confirmed("Stop asking altogether?", text, "Always allow")) await answer("always");
    };
    return [
      el(
        "div.answer-row",
        {},
        message,
        choice("plain", "deny", "Deny"),
        choice("primary", "session", "Allow for this session"),
      ),
      el(
        "div.answer-row.wider",
        {},
        "Or allow every application:",
        choice("quiet", "1h", "for 1 hour"),
        choice("quiet", "24h", "for 24 hours"),
        button("quiet", guarded(always), "always"),
      ),
    ];
  }
}
