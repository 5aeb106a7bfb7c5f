// Two runs, task by task. What got worse comes first.

const CHANGES = {
  worse: { title: "worse", tone: "bad" },
  better: { title: "better", tone: "good" },
  first: { title: "only in the first", tone: "plain" },
  second: { title: "only in the second", tone: "plain" },
  unknown: { title: "not judged", tone: "plain" },
  same: { title: "same", tone: "plain" },
};
const SHOWN_ATTEMPTS = 12;

const taskOf = (session) => session.task || session.label || "(no task or label)";

// By the pass rate, and where that is equal or missing by the mean score.
function changeOf(first, second) {
  if (!first.count || !second.count) return first.count ? "first" : "second";
  const known = ["rate", "score"].filter((name) => first[name] != null && second[name] != null);
  const gain = known.map((name) => second[name] - first[name]).find((each) => Math.abs(each) > 1e-9);
  if (gain) return gain > 0 ? "better" : "worse";
  return known.length ? "same" : "unknown";
}

function comparedTasks(runs) {
  const sides = runs.map((sessions) => Map.groupBy(sessions.toReversed(), taskOf));
  const order = Object.keys(CHANGES);
  return [...new Set(sides.flatMap((side) => [...side.keys()]))]
    .map((task) => {
      const attempts = sides.map((side) => side.get(task) ?? []);
      const figures = attempts.map(figuresOf);
      return { task, attempts, figures, change: changeOf(...figures) };
    })
    .sort((a, b) => order.indexOf(a.change) - order.indexOf(b.change) || a.task.localeCompare(b.task));
}

function attemptsCell(sessions, { count, judged, passed, score, length }) {
  const link = (session) => el("a", { href: sessionAddress(session.id) }, outcomeBadge(session));
  const facts = [
    count > 1 && judged > 0 && `${passed} of ${judged} passed`,
    score != null && `score ${scoreText(score)}`,
    length != null && spanText(length),
  ];
  const content = [sessions.slice(-SHOWN_ATTEMPTS).map(link), el("span.aside", {}, count ? joined(facts, " · ") : "–")];
  return el("td", {}, el("div.attempts", {}, content));
}

// Of several attempts, the pair that shows the change: the best of the better side and the worst of the other.
function tellingPair({ attempts, change }) {
  const merit = (a, b) => hasPassed(a) - hasPassed(b) || (ownScore(a) ?? 0) - (ownScore(b) ?? 0);
  const [first, second] = attempts.map((sessions) => sessions.toSorted(merit));
  return change === "better" ? [first[0], second.at(-1)] : [first.at(-1), second[0]];
}

function taskRow(compared) {
  const { task, attempts, figures, change } = compared;
  const [first, second] = tellingPair(compared);
  const href = first && second && comparisonAddress("sessions", first.id, second.id);
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, task),
    attempts.map((sessions, side) => attemptsCell(sessions, figures[side])),
    el("td", {}, el(`span.badge.${CHANGES[change].tone}`, {}, CHANGES[change].title)),
    el("td", {}, href && el("a", { href }, "Compare steps")),
  );
}

function comparisonHead(title, summary, swapAddress) {
  return el(
    "header.session-head",
    {},
    backToList(),
    el("div.session-title", {}, el("h1", {}, title), el("p.session-facts", {}, summary)),
    el("div.tools", {}, el("a.button.plain", { href: swapAddress }, "Swap")),
  );
}

class RunComparison {
  title = "Two runs";
  element = el("div.sessions", {}, loadingNotice("Loading the runs…"));

  constructor({ api }, signal, names) {
    Object.assign(this, { api, signal, names });
  }

  async open() {
    const { api, signal, names } = this;
    const runs = await Promise.all(names.map((name) => sessionsOfRun(api, name, signal)));
    const tasks = comparedTasks(runs);
    const counts = Object.entries(CHANGES).map(([change, { title }]) => {
      const count = tasks.filter((task) => task.change === change).length;
      return count > 0 && el("span.fact", {}, `${count} ${title}`);
    });
    const card = (name, side) =>
      el(
        "section.run-card.card",
        {},
        el("span.eyebrow", {}, side ? "Second" : "First"),
        el("h2", {}, el("a", { href: listAddress({ run: name }) }, name)),
        figuresView(figuresOf(runs[side])),
      );
    const titles = ["Task", ...names, "Change", ""].map((title) => el("th", { scope: "col" }, title));
    const table = el("table", {}, el("thead", {}, el("tr", {}, titles)), el("tbody", {}, tasks.map(taskRow)));
    const summary = [el("span.fact", {}, counted(tasks.length, "task")), counts];
    fill(
      this.element,
      comparisonHead(this.title, summary, comparisonAddress("runs", names[1], names[0])),
      el("div.run-cards", {}, names.map(card)),
      tasks.length ? el("div.tasks.card", {}, table) : notice("list", "Neither run has a session"),
    );
  }
}
