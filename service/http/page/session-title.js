// A session's name, outcome and facts, at the head of its view.

// What an export lacks, by kind.
function sweptText({ source, attachments }) {
  if (!source.missing?.size) return null;
  const among = (names) => names.filter((name) => source.missing.has(name)).length;
  const files = among([...attachments.values()].map((step) => step.attachment.file));
  const videos = [...source.missing].filter((name) => /\.(webm|mp4)$/.test(name)).length;
  const counts = { picture: source.missing.size - files - videos, video: videos, attachment: files };
  const parts = Object.entries(counts).map(([noun, count]) => count > 0 && counted(count, noun));
  return `Not in this export: ${joined(parts, ", ")}, already swept when it was made.`;
}

// `runAddress(run)` is the page's address for a run's sessions. An export has none.
function sessionTitle(journal, runAddress) {
  const { session } = journal;
  const chip = (name, value, href) =>
    el(href ? "a.chip" : "span.chip", { title: plainText(value), href }, el("span", {}, name), " ", plainText(value));
  const length = session.endedAt ? sessionLength(session) : journal.end - timeOf(session.startedAt);
  const cutShort = session.videos?.find((video) => video.cutShort)?.cutShort;
  const facts = [
    timeElement(session.startedAt),
    spanText(length),
    `token ${session.token}`,
    !session.record && "not recorded",
    session.importedAt && ["imported ", timeElement(session.importedAt)],
    cutShort && `filming stopped early: ${cutShort}`,
  ];
  const name = sessionName(session);
  const swept = sweptText(journal);
  return [
    el("div.session-name", {}, el("h1", { title: name }, name), outcomeBadge(session), scoreBadge(session)),
    el(
      "p.session-facts",
      {},
      facts.map((fact) => fact && el("span.fact", {}, fact)),
      session.infrastructureFailure && el("span.fact", {}, session.infrastructureFailure),
      session.run && chip("run", session.run, runAddress?.(session.run)),
      session.task && session.task !== name && chip("task", session.task),
      Object.entries(session.metadata ?? {}).map(([key, value]) => chip(key, value)),
    ),
    swept && el("p.swept", { role: "status" }, swept),
  ];
}
