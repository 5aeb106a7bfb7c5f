// A session on the running service: its events, and exporting and deleting it.

class SessionPage {
  title = "Session";
  element = el("div.page", {}, loadingNotice("Loading the session…"));

  constructor(machine, signal, id, stepId) {
    Object.assign(this, { machine, signal, id, stepId });
  }

  async open() {
    const { machine, signal, id } = this;
    const source = serviceSource(machine.api, id, signal);
    const answer = await machine.api.fetch(path`v1/sessions/${id}`, { signal });
    const journal = new Journal(source, await answer.json());
    // A gateway says which machine has the session.
    const itsMachine = machine.api.toMachine(answer.headers.get("X-Deskhand-Machine"));
    const view = new SessionView(
      journal,
      {
        addressOf: (step) => sessionAddress(id, step?.id),
        back: backToList(),
        runAddress: (run) => listAddress({ run }),
        tools: [
          button(
            "plain",
            guarded(() => this.#export()),
            icon("download"),
            "Export",
          ),
          machine.can("machine.admin") &&
            button(
              "plain",
              guarded(() => this.#delete(journal.session)),
              icon("trash"),
              "Delete",
            ),
        ],
        liveView: (following) => new Viewer(ticketsFor(itsMachine, "view"), following).element,
      },
      signal,
    );
    this.title = sessionName(journal.session);
    machine.showTitle();
    fill(this.element, view.element);
    const refresh = () => journal.refresh().catch(showError);
    for (const type of ["step", "logs"])
      machine.events.on(type, (step) => step.session === id && journal.receive(step).catch(showError), signal);
    machine.events.on("session", (session) => session.id === id && refresh(), signal);
    machine.events.on("connected", refresh, signal);
    await view.open(this.stepId);
    // It may have ended between the first answer and the listeners above.
    if (!journal.session.endedAt) await refresh();
  }

  async #export() {
    const href = await this.machine.api.blobAddress(path`v1/sessions/${this.id}/export`);
    el("a", { href, download: `deskhand-${this.id}.zip` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  async #delete(session) {
    const text = `${quoted(sessionName(session))} will be gone for good, with its steps, pictures and video.`;
    if (!(await confirmed("Delete this session?", text, "Delete"))) return;
    await this.machine.api.fetch(path`v1/sessions/${this.id}`, { method: "DELETE" });
    location.replace("#/");
    toast("The session was deleted.");
  }
}
