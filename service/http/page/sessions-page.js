// The list of sessions, newest first.

const SESSIONS_PAGE = 50;
// A busy session sends many events a second, and its counts needn't follow each.
const RECOUNT_MS = 500;

const sessionAddress = (id, stepId) => (stepId ? path`#/sessions/${id}/steps/${stepId}` : path`#/sessions/${id}`);

function sessionCells(session) {
  const { failureCount, stepCount } = session;
  const metadata = Object.entries(session.metadata ?? {}).map(([key, value]) => `${key} ${plainText(value)}`);
  const name = el(
    "span.summary-title",
    {},
    el("b", {}, sessionName(session)),
    session.videos?.length > 0 && el("span", { title: "Recorded" }, icon("film")),
  );
  const note = joined([session.machine, session.token, ...metadata], " · ");
  return [
    el("span.summary", {}, name, el("span.summary-note", {}, note)),
    el("span.cell-outcome", {}, outcomeBadge(session)),
    el(
      failureCount ? "span.cell-number.failures" : "span.cell-number.none",
      {},
      failureCount ? counted(failureCount, "failure") : "no failures",
    ),
    el("span.cell-number", {}, counted(stepCount, "step")),
    el("span.cell-number", {}, session.endedAt || stepCount ? spanText(sessionLength(session)) : "–"),
    el("span.cell-time", {}, timeElement(session.startedAt)),
  ];
}

class SessionsPage {
  title = "Sessions";
  #rows = new Map();
  #stale = new Set();
  #next;
  #list = el("div.session-rows.card");
  #body = el("div", {}, loadingNotice("Loading the sessions…"));
  #more = button(
    "plain.more",
    guarded(() => this.#load(this.#next)),
    "Show older sessions",
  );

  constructor({ api, events }, signal) {
    Object.assign(this, { api, signal });
    this.element = el("div.sessions", {}, el("h1", {}, "Sessions"), this.#body);
    events.on("session", (session) => this.#changed(session.id), signal);
    events.on("step", (step) => this.#changed(step.session), signal);
    events.on("connected", () => this.open().catch(showError), signal);
    bindKeys(
      signal,
      [["j", "ArrowDown"], "Next session", () => this.#moveFocus(1)],
      [["k", "ArrowUp"], "Previous session", () => this.#moveFocus(-1)],
    );
  }

  open = coalesced(() => this.#load());

  async #load(before) {
    const page = await this.api.json("v1/sessions", { query: { limit: SESSIONS_PAGE, before }, signal: this.signal });
    // Reading the newest again must not forget how far the reader has paged.
    if (before || this.#rows.size <= SESSIONS_PAGE) this.#next = page.next;
    for (const session of page.sessions) this.#put(session);
    this.#draw();
  }

  #changed(id) {
    this.#stale.add(id);
    // A failed update is made good when the events connect again.
    this.#recount().catch(() => {});
  }

  #recount = coalesced(async () => {
    for (const id of [...this.#stale]) {
      this.#stale.delete(id);
      const answer = await this.api.fetch(path`v1/sessions/${id}`, { signal: this.signal });
      const session = { ...(await answer.json()), machine: answer.headers.get("X-Deskhand-Machine") };
      const isOnLaterPage = this.#next && session.startedAt < this.#list.lastChild?.dataset.started;
      if (!isOnLaterPage) this.#put(session);
    }
    this.#draw();
    await pause(RECOUNT_MS);
  });

  // Rows are changed in place, so that the one with the focus keeps it.
  #put(session) {
    if (!this.#rows.has(session.id)) {
      const row = el("a.session-row", { href: sessionAddress(session.id), "data-started": session.startedAt });
      const older = [...this.#list.children].find((other) => other.dataset.started < session.startedAt);
      this.#rows.set(session.id, this.#list.insertBefore(row, older ?? null));
    }
    fill(this.#rows.get(session.id), sessionCells(session));
  }

  #draw() {
    this.#more.hidden = !this.#next;
    if (this.#list.parentNode) return;
    const example = el("pre", {}, 'POST /v1/sessions\n{"label": "checkout", "record": true}');
    const empty = notice(
      "list",
      "No sessions yet",
      "Whatever an agent does on this machine will show here. For a video and pictures, have it start a recorded session:",
      example,
    );
    fill(this.#body, this.#rows.size ? [this.#list, this.#more] : empty);
  }

  #moveFocus(by) {
    const rows = [...this.#list.children];
    rows[clamp(rows.indexOf(document.activeElement) + by, 0, rows.length - 1)]?.focus();
  }
}
