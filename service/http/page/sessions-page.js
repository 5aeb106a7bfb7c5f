// The list of sessions, newest first. A run's sessions are grouped, at the place of its newest.

const SESSIONS_PAGE = 50;
// A group shows this many until the list is narrowed, so that one large run doesn't bury the others.
const GROUP_ROWS = 6;
// How many pages may be read in search of a screenful that is not folded away.
const PAGES_AT_ONCE = 10;
// A busy session sends many events a second, and its counts needn't follow each.
const RECOUNT_MS = 500;

// The newest of those that have not passed, then of the others, in the list's order.
function folded(rows) {
  const kept = new Set(rows.toSorted((a, b) => hasPassed(a.session) - hasPassed(b.session)).slice(0, GROUP_ROWS));
  return rows.filter((row) => kept.has(row));
}

class SessionsPage {
  title = "Sessions";
  // By id: {session, line, link}. Rows are changed in place, so that the one with the focus keeps it.
  #rows = new Map();
  // By name: {sessions, figures, card, head, foot}, where `sessions` has all of the run by id, once it is read.
  #runs = new Map();
  #looseCards = [];
  #stale = new Set();
  #next;
  // The filters that the rows were listed by.
  #listedBy = null;
  #gap = el("p.problem", { role: "status", hidden: true });
  #list = el("div.session-groups");
  #body = el("div", {}, loadingNotice("Loading the sessions…"));
  #more = button(
    "plain.more",
    guarded(() => this.#loadOlder()),
    "Show older sessions",
  );

  constructor({ api, events, can }, signal, query) {
    Object.assign(this, { api, signal });
    this.filters = new SessionFilters(query, signal);
    this.picks = new Picks(this.#list);
    const head = el("header.sessions-head", {}, el("h1", {}, "Sessions"), can("machine.admin") && importButton(api));
    this.element = el("div.sessions", {}, head, this.filters.element, this.#gap, this.#body, this.picks.element);
    this.filters.on("change", () => this.open().catch(showError));
    events.on("session", (session) => this.#sessionChanged(session), signal);
    events.on("step", (step) => this.#changed(step.session), signal);
    events.on("connected", () => this.#catchUp().catch(showError), signal);
    bindKeys(
      signal,
      [["j", "ArrowDown"], "Next session", () => this.#moveFocus(1)],
      [["k", "ArrowUp"], "Previous session", () => this.#moveFocus(-1)],
      [["/"], "Search", () => this.filters.focus()],
    );
  }

  // Reads the newest sessions.
  open = coalesced(async () => {
    const filters = this.filters.values;
    const page = await this.#page(filters);
    this.#gap.hidden = !page.unreachable;
    fill(this.#gap, `Sessions may be missing: ${counted(page.unreachable ?? 0, "machine")} could not be asked.`);
    const isFresh = filters !== this.#listedBy;
    if (isFresh) this.#rows.clear();
    this.#listedBy = filters;
    // Reading the newest again must not forget how far the reader has paged.
    if (this.#rows.size <= SESSIONS_PAGE) this.#next = page.next;
    for (const session of page.sessions) this.#put(session);
    this.#draw();
    if (isFresh) await this.#fillTo(SESSIONS_PAGE / 2);
  });

  #page(filters, before) {
    return this.api.json("v1/sessions", { query: { ...filters, limit: SESSIONS_PAGE, before }, signal: this.signal });
  }

  get #links() {
    return [...this.#list.querySelectorAll(".session-row")];
  }

  #loadOlder() {
    return this.#fillTo(this.#links.length + 1);
  }

  async #fillTo(rows) {
    const filters = this.#listedBy;
    for (let pages = 0; pages < PAGES_AT_ONCE && this.#next && this.#links.length < rows; pages += 1) {
      const page = await this.#page(filters, this.#next);
      if (filters !== this.filters.values) return;
      this.#next = page.next;
      for (const session of page.sessions) this.#put(session);
      this.#draw();
    }
  }

  async #catchUp() {
    for (const run of this.#runs.values()) run.isRead = false;
    await this.open();
  }

  // A run's figures count the sessions that are not listed too.
  #sessionChanged(session) {
    this.#runs.get(session.run)?.sessions.set(session.id, withoutBulk(session));
    this.#changed(session.id);
  }

  #changed(id) {
    this.#stale.add(id);
    // A failed update is made good when the events connect again.
    this.#recount().catch(() => {});
  }

  // Only the service can tell whether a session that is not listed passes the filters.
  #recount = coalesced(async () => {
    const ids = [...this.#stale];
    this.#stale.clear();
    for (const id of ids.filter((each) => this.#rows.has(each))) {
      const session = await this.api.json(path`v1/sessions/${id}`, { signal: this.signal });
      if (this.#rows.has(id)) this.#put({ ...session, machine: this.#rows.get(id).session.machine });
    }
    if (ids.some((id) => !this.#rows.has(id))) await this.open();
    else this.#draw();
    await pause(RECOUNT_MS);
  });

  #put(session) {
    const { id } = session;
    if (!this.#rows.has(id)) {
      const link = el("a.session-row", { href: sessionAddress(id) });
      const box = this.picks.box("sessions", { key: id, name: sessionName(session), time: timeOf(session.startedAt) });
      this.#rows.set(id, { link, line: el("div.session-line", {}, box, link) });
    }
    fill(Object.assign(this.#rows.get(id), { session }).link, sessionCells(session));
    this.filters.suggest(session);
  }

  #draw() {
    if (!this.#listedBy) return;
    const groups = [];
    const byRun = new Map();
    for (const row of [...this.#rows.values()].sort((a, b) => listedAt(b.session) - listedAt(a.session))) {
      const run = row.session.run || null;
      const group = run ? byRun.get(run) : groups.at(-1)?.run === null && groups.at(-1);
      if (group) group.rows.push(row);
      else byRun.set(run, groups[groups.push({ run, rows: [row] }) - 1]);
    }
    let loose = 0;
    const cards = groups.map(({ run, rows }) => (run ? this.#runCard(run, rows) : this.#looseCard(loose++, rows)));
    arrange(this.#list, cards);
    this.#more.hidden = !this.#next;
    arrange(this.#body, groups.length ? [this.#list, this.#more] : [this.#nothing()]);
  }

  #looseCard(index, rows) {
    this.#looseCards[index] ??= el("div.session-group.card");
    return arrange(
      this.#looseCards[index],
      rows.map(({ line }) => line),
    );
  }

  #runCard(name, rows) {
    if (!this.#runs.has(name)) this.#runs.set(name, this.#newRun(name, rows[0].session));
    const run = this.#runs.get(name);
    if (!run.isRead) this.#readRun(name, run).catch(showError);
    // Until the run is read, its figures would be those of a part.
    if (run.isKnown) fill(run.figures, figuresView(figuresOf([...run.sessions.values()])));
    const shown = this.filters.isNarrowed ? rows : folded(rows);
    const total = Math.max(run.sessions.size, rows.length);
    fill(run.foot, `Show all ${counted(total, "session")}`).hidden = this.filters.isNarrowed || total <= shown.length;
    return arrange(run.card, [run.head, ...shown.map(({ line }) => line), run.foot]);
  }

  #newRun(name, newest) {
    const href = listAddress({ run: name });
    const figures = el("span");
    const box = this.picks.box("runs", { key: name, name: `run ${name}`, time: timeOf(newest.startedAt) });
    return {
      sessions: new Map(),
      figures,
      card: el("section.session-group.card", { "aria-label": `Run ${name}` }),
      head: el("header.run-head", {}, box, el("h2", { title: name }, el("a", { href }, name)), figures),
      foot: el("a.run-foot", { href }),
    };
  }

  async #readRun(name, run) {
    run.isRead = true;
    // What events bring meanwhile is newer than what is being read.
    const meanwhile = new Map();
    run.sessions = meanwhile;
    run.isKnown = false;
    const sessions = await sessionsOfRun(this.api, name, this.signal);
    if (run.sessions !== meanwhile) return;
    run.sessions = new Map([...sessions.map((session) => [session.id, session]), ...meanwhile]);
    run.isKnown = true;
    this.#draw();
  }

  #nothing() {
    if (this.filters.isNarrowed)
      return notice(
        "list",
        "No session matches",
        button("plain", () => this.filters.clear(), "Clear the filters"),
      );
    return notice(
      "list",
      "No sessions yet",
      "Whatever an agent does on this machine will show here. For a video and pictures, have it start a recorded session:",
      el("pre", {}, 'POST /v1/sessions\n{"label": "checkout", "record": true}'),
    );
  }

  #moveFocus(by) {
    const links = this.#links;
    links[clamp(links.indexOf(document.activeElement) + by, 0, links.length - 1)]?.focus();
  }
}
