// A run: all the sessions that name it, and their figures.

const RUN_PAGE = 200;

// Metadata may be large, and a run may have thousands of sessions.
const withoutBulk = ({ metadata, videos, ...session }) => session;

// Newest first.
async function sessionsOfRun(api, run, signal) {
  const sessions = [];
  let before;
  do {
    const page = await api.json("v1/sessions", { query: { run, limit: RUN_PAGE, before }, signal });
    sessions.push(...page.sessions.map(withoutBulk));
    before = page.next;
  } while (before);
  return sessions;
}

const meanOf = (numbers) => (numbers.length ? numbers.reduce((sum, each) => sum + each, 0) / numbers.length : null);

// A session that is open, was skipped, lost its desktop or has no outcome counts neither for nor against the pass rate.
function figuresOf(sessions) {
  const own = sessions.filter((session) => !session.infrastructureFailure);
  const ended = own.filter((session) => session.endedAt);
  const judged = ended.filter(({ outcome }) => outcome && !/^(skip|xfail|lease ended$)/i.test(outcome));
  const passed = judged.filter(hasPassed).length;
  return {
    count: sessions.length,
    open: own.length - ended.length,
    lost: sessions.length - own.length,
    judged: judged.length,
    passed,
    rate: judged.length ? passed / judged.length : null,
    score: meanOf(own.map(({ score }) => score).filter((score) => score != null)),
    length: meanOf(ended.map(sessionLength)),
  };
}

// Rounding must not turn one failure in 500 into 100%.
const rateText = (rate) => `${rate > 0 && rate < 1 ? clamp(Math.round(rate * 100), 1, 99) : rate * 100}%`;

function figuresView({ count, open, lost, judged, passed, rate, score, length }) {
  const figure = (value, ...name) => el("span.figure", {}, el("b", {}, value), " ", el("span", {}, name));
  const bar = rate != null && styled(el("span.rate"), { "--rate": percent(rate, 1) });
  return el(
    "span.figures",
    {},
    rate != null && [bar, figure(rateText(rate), `${passed} of ${judged} passed`)],
    score != null && figure(scoreText(score), "mean score"),
    length != null && figure(spanText(length), "mean duration"),
    lost > 0 && figure(lost.toLocaleString("en"), lost === 1 ? "infrastructure failure" : "infrastructure failures"),
    figure(count.toLocaleString("en"), count === 1 ? "session" : "sessions", open > 0 && `, ${open} open`),
  );
}
