// What is known about why a session failed. It orders the evidence, and never names a cause.

const LAST_ACTS = 3;
// Errors are looked for in this many of the latest steps that have any.
const ERROR_STEPS = 8;

// The first failure that no act made good afterwards. Cleaning up with commands is no recovery.
function lastingFailure(journal) {
  const lastAct = journal.steps.findLast((step) => isAct(step) && step.status === "ok");
  const lasting = journal.failures.filter((step) => !isNote(step) && step.start >= (lastAct?.start ?? 0));
  return lasting.find((step) => !awaitsPerson(step));
}

// Null unless the session failed. `failure` is the step or note to tell of, and is missing if only the outcome or the
// score says so. `note` has the caller's source, and `focus` is the step to open on.
function verdictOf(journal) {
  const { session, steps } = journal;
  if (hasPassed(session) || session.infrastructureFailure) return null;
  const note = journal.verdict;
  const failure = note ? (journal.repeatedBy(note) ?? note) : lastingFailure(journal);
  if (!failure && !hasFailed(session) && !(session.endedAt && session.score === 0)) return null;
  // What led up to it is only known once the steps are loaded that far.
  const end = (failure ? journal.placeOf(failure) : journal.isLoaded ? steps.length : undefined) ?? -1;
  const acts = [];
  for (let place = end - 1; place >= 0 && acts.length < LAST_ACTS; place -= 1)
    if (isAct(steps[place])) acts.unshift(steps[place]);
  // A grader judges the whole run, so its note has no moment of its own to show.
  const hasMoment = failure && (!isNote(failure) || failure.result?.source || failure.result?.traceback);
  const focus = hasMoment
    ? failure
    : (acts.findLast((act) => act.hits?.length) ?? acts.at(-1) ?? failure ?? steps[end - 1]);
  return { failure, note, acts, focus, leadUp: steps.slice(0, end + 1) };
}

// The distinct errors up to the failure, oldest first, each as {entry, count, stderr}.
async function errorsBefore(journal, { leadUp, failure }) {
  const holders = leadUp.filter((step) => step.tally.errors || step.id === failure?.id).slice(-ERROR_STEPS);
  const errors = new Map();
  for (const holder of holders) {
    for (const entry of (await journal.whole(holder)).logs ?? []) {
      if (!entry.isError && !(holder.id === failure?.id && isUnanswered(entry))) continue;
      const count = (errors.get(entry.text)?.count ?? 0) + 1;
      const stderr = entry.kind === "exit" && (await stderrBefore(journal, holder, entry));
      errors.set(entry.text, { entry, count, stderr });
    }
  }
  return [...errors.values()].sort((a, b) => timeOf(a.entry.at) - timeOf(b.entry.at));
}

// An application's last words may be in earlier steps than its exit.
async function stderrBefore(journal, holder, exit) {
  const earlier = journal.steps.slice(0, journal.placeOf(holder) + 1).filter((step) => step.tally.output);
  const steps = await Promise.all(earlier.slice(-3).map((step) => journal.whole(step)));
  const own = steps.flatMap((step) => step.logs ?? []).filter((entry) => entry.source === exit.source);
  // An earlier exit ends what an earlier process of that name wrote.
  const start = own.findLastIndex((entry) => entry.kind === "exit" && timeOf(entry.at) < timeOf(exit.at));
  const lines = own.slice(start + 1).filter((entry) => entry.kind === "stderr");
  return lastLines(lines.map((entry) => entry.text.trimEnd()).join("\n"), 8);
}
