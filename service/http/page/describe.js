// What a step or a session is called. A refused request may have any shape, so nothing here trusts one.

const FAILED = new Set(["failed", "refused", "interrupted"]);
const isFailure = (step) => FAILED.has(step.status);
const isNote = (step) => step.action === "note" && ["thought", "failure", "info"].includes(step.kind);
const isVerdict = (step) => isNote(step) && step.kind === "failure";
const isBatch = (step) => /^(batch|sequence)$/.test(step.action);
const READS = /^(screenshot|read_|find|windows|screens|apps|tabs|downloads|cursor_|secrets)/;
const isWait = (step) => /^(wait|record)/.test(step.action);
const isScript = (step) => step.action === "evaluate";
// What sends input or changes the screen, as opposed to looking and waiting. Most scripts only look.
const isAct = (step) =>
  step.kind === "action" && !READS.test(step.action) && ![isWait, isBatch, isScript].some((test) => test(step));
// Such a refusal is routine, and seldom why a run failed.
const awaitsPerson = (step) => ["approval_required", "human_active", "captcha"].includes(step.error?.code);
const isWithheld = (value) => Number.isInteger(value?.withheld);
const withheldText = (value) => joined([value.masked ?? `${counted(value.withheld, "character")}, not stored`]);
const quoted = (value) => (isWithheld(value) ? `(${withheldText(value)})` : `“${plainText(value)}”`);
const joined = (parts, between = " ") => parts.filter(Boolean).map(plainText).join(between);

const elementText = (element) =>
  joined([element?.role, element?.name && quoted(element.name), element?.text && quoted(element.text)]);

function placeText(place, hit) {
  const point = place?.x != null && `${plainText(place.x)}, ${plainText(place.y)}`;
  return elementText(hit) || elementText(place?.element) || place?.selector || place?.ref || point;
}

function subjectOf(step) {
  if (isNote(step)) return step.attachment?.name ?? "";
  const request = step.request ?? {};
  const hit = (field) => step.hits?.find((each) => (each.field ?? "") === field);
  const place = placeText(request, hit(""));
  const { steps, from, to, until, path, text, value } = request;
  if (request.answer) return joined([request.app ?? request.kind, request.answer], ": ");
  if (Array.isArray(steps)) return counted(steps.length, "step");
  if (from) return joined([placeText(from, hit("from")), placeText(to, hit("to"))], " → ");
  if (until)
    return joined(["for", elementText(until.element ?? until) || until.title || until.url, until.gone && "to go"]);
  if (Array.isArray(path)) return joined(path, " › ");
  if (value != null) return joined([place, quoted(value)], " with ");
  if (text != null) return joined([quoted(text), place], " in ");
  const named = request.command ?? request.url ?? request.key ?? request.app ?? request.expression ?? path;
  if (named != null) return isWithheld(named) ? quoted(named) : plainText(named);
  const waited = Number.isFinite(request.durationMs) && spanText(request.durationMs);
  return joined([request.direction, place || request.window || waited]);
}

const stepTitle = (step, length = 200) => [
  el("b", {}, isNote(step) ? step.kind : step.action),
  " ",
  subjectOf(step).slice(0, length),
];

// Where in the caller's code a failure note was raised.
function sourceText({ result }) {
  return joined([result?.source?.file, result?.source?.line], ":");
}

// One line on why a step failed.
function faultOf(step) {
  if (isNote(step)) return step.text || "The caller reported a failure.";
  if (step.error) return step.error.message;
  if (step.status === "interrupted") return "The service stopped before this step was over.";
  if (step.result?.timedOut) return "The command ran out of time.";
  return step.result?.exitCode
    ? `The command exited with code ${plainText(step.result.exitCode)}.`
    : "The step failed.";
}

const ICON_OF_ACTION = [
  [/^(batch|sequence)$/, "batch"],
  [/^wait/, "clock"],
  [/^(type|fill|key)/, "keyboard"],
  [READS, "eye"],
  [/^(navigate|evaluate)|_tab$/, "globe"],
  [/_(app|window)$/, "screen"],
  [/^record/, "film"],
];
const ICON_OF_KIND = {
  command: "command",
  file: "file",
  browser: "globe",
  person: "person",
  thought: "thought",
  info: "note",
};

function stepIcon(step) {
  if (isFailure(step)) return icon("failure");
  return icon(
    ICON_OF_KIND[step.kind] ?? ICON_OF_ACTION.find(([pattern]) => pattern.test(step.action))?.[1] ?? "pointer",
  );
}

// An act's reply first repeats the request, and ends with what came of it.
function gistOf({ text, result }) {
  return result?.after ? text?.slice(text.lastIndexOf("\n") + 1) : text?.split("\n", 1)[0];
}

// Why it failed, or else what was logged, or what the caller or the reply said.
function noteOn(step) {
  return isFailure(step) ? faultOf(step) : step.tally?.firstError || step.label || step.gist || gistOf(step);
}

// Two lines for a list.
function stepSummary(step, note = noteOn(step)) {
  const lines =
    isNote(step) && !isFailure(step) && !step.attachment
      ? el("span.summary-words", {}, step.text?.slice(0, 300))
      : [
          el("span.summary-title", {}, stepTitle(step)),
          el("span.summary-note", {}, (note || `by ${step.token}`).slice(0, 200)),
        ];
  return [stepIcon(step), el("span.summary", {}, lines)];
}

const sessionName = (session) => session.label || session.task || `Session of ${session.token}`;
const sessionLength = (session) =>
  Math.max(0, timeOf(session.endedAt ?? session.lastStepAt ?? session.startedAt) - timeOf(session.startedAt));

// An outcome is the caller's own word, so only the usual ones are understood.
// The outcome and the score of a session that lost its desktop say nothing about the agent.
const ownOutcome = ({ outcome, infrastructureFailure }) => (infrastructureFailure ? null : outcome);
const ownScore = ({ score, infrastructureFailure }) => (infrastructureFailure ? null : score);
const hasPassed = (session) => /^(pass|succe|ok$|done$|complete)/i.test(ownOutcome(session) ?? "");
const hasFailed = (session) => /^(fail|error|crash|abort|interrupt|time)/i.test(ownOutcome(session) ?? "");

function outcomeBadge(session) {
  if (!session.endedAt) return el("span.badge.open", {}, "open");
  if (session.infrastructureFailure)
    return el("span.badge.plain", { title: session.infrastructureFailure }, "infrastructure");
  const outcome = session.outcome || "ended";
  const tone = hasPassed(session) ? "good" : hasFailed(session) ? "bad" : "plain";
  return el(`span.badge.${tone}`, { title: outcome }, outcome);
}

function scoreBadge(session) {
  const score = ownScore(session);
  return score != null && el("span.badge.score", {}, `score ${scoreText(score)}`);
}
