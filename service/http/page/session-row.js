// A session as a row of the list.

const listedAt = (session) => timeOf(session.importedAt ?? session.startedAt);

function sessionCells(session) {
  const { failureCount, stepCount, task } = session;
  const metadata = Object.entries(session.metadata ?? {}).map(([key, value]) => `${key} ${plainText(value)}`);
  const name = el(
    "span.summary-title",
    {},
    el("b", {}, sessionName(session)),
    session.videos?.length > 0 && el("span", { title: "Recorded" }, icon("film")),
  );
  const origin = [session.importedAt && "imported", session.machine, session.token];
  const note = joined([task !== sessionName(session) && task, ...origin, ...metadata], " · ");
  return [
    el("span.summary", {}, name, el("span.summary-note", {}, note.slice(0, 300))),
    el("span.cell-outcome", {}, scoreBadge(session), outcomeBadge(session)),
    el("span.cell-number.failures", {}, failureCount > 0 && counted(failureCount, "failure")),
    el("span.cell-number", {}, counted(stepCount, "step")),
    el("span.cell-number", {}, session.endedAt || stepCount ? spanText(sessionLength(session)) : "–"),
    el("span.cell-time", {}, timeElement(session.startedAt)),
  ];
}
