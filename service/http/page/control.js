// Who has the machine: the Stop button, its shortcut, and handing back. Emits "change".

function stoppedText(aborted = []) {
  const progress = ({ typed, completed }) =>
    joined([completed != null && counted(completed, "step"), typed != null && counted(typed, "character")], " and ");
  const stopped = aborted.map((act) => joined([act.action, progress(act)], " after "));
  return stopped.length
    ? `Stopped ${stopped.join(", ")}.`
    : "Nothing was running. The agent can't act until you hand back.";
}

class Control extends Emitter {
  #state = { holder: "agent" };
  #changes = 0;
  #handBack = button(
    "primary",
    guarded(() => this.#give("agent")),
    "Hand back",
  );
  banner = el("div.control-banner", { role: "status", hidden: true });
  stopButton = button(
    "stop",
    guarded(() => this.#stop()),
    icon("stop"),
    "Stop",
  );

  constructor({ api, events, health, can, isMany }) {
    super();
    Object.assign(this, { api, tokenName: health.token.name, maySupervise: can("machine.supervise") });
    this.stopButton.title = "Stop the agent and take control (Ctrl+Alt+Shift+H)";
    // Stop must never reach a machine that the reader didn't choose.
    this.maySupervise &&= !isMany;
    this.#show({ holder: isMany ? "agent" : health.holder });
    if (isMany) return;
    events.on("control", (state) => this.#show(state));
    if (!this.maySupervise) return;
    events.on("connected", () => this.#refresh().catch(showError));
    bindKeys(null, [["Ctrl+Alt+Shift+H"], "Stop the agent, or leave the desktop's keyboard"]);
    // Captured, so that it works in a field, in a dialog and in the desktop's picture.
    addEventListener("keydown", (event) => this.#onKey(event), { capture: true });
  }

  get isMine() {
    return this.maySupervise && this.#state.holder === "human" && this.#state.by === this.tokenName;
  }

  async take() {
    const { aborted } = await this.#give("human");
    if (aborted?.length) toast(stoppedText(aborted));
    location.hash = "#/live";
  }

  async #stop() {
    toast(stoppedText((await this.#give("human")).aborted));
  }

  #onKey(event) {
    const isH = event.code === "KeyH" || event.key?.toLowerCase() === "h";
    if (!(isH && event.ctrlKey && event.altKey && event.shiftKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    // The desktop takes Tab too, so this is the keyboard's way out of it.
    if (this.isMine && event.target.matches("canvas")) this.#handBack.focus();
    else this.#stop().catch(showError);
  }

  async #give(holder) {
    const state = await this.api.json("v1/control", { body: { holder } });
    this.#show(state);
    return state;
  }

  async #refresh() {
    const changes = this.#changes;
    const state = await this.api.json("v1/control");
    if (changes === this.#changes) this.#show(state);
  }

  #show(state) {
    this.#changes += 1;
    this.#state = state;
    const isHeld = state.holder === "human";
    const who = this.isMine ? "You have control." : `${state.by ?? "A person"} has control.`;
    const until = state.until
      ? ["until it is handed back, or ", timeElement(state.until, TIME_FORMAT)]
      : "until it is handed back";
    const text = el("p", {}, el("b", {}, who), " The agent's acts are refused ", until, ".");
    if (this.banner.firstChild) this.banner.querySelector("p").replaceWith(text);
    else
      fill(
        this.banner,
        icon("person"),
        text,
        el("a.button.plain.to-desktop", { href: "#/live" }, "Open the desktop"),
        this.maySupervise && this.#handBack,
      );
    this.banner.hidden = !isHeld;
    this.stopButton.hidden = isHeld || !this.maySupervise;
    this.emit("change");
  }
}
