"""The verdicts, from the calls, the witness and the journal."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from soaking.calls import Attempt, Call, Json
from soaking.container import Footprint
from soaking.faults import Fault
from soaking.witness import Witness

RECOVERY_LIMIT = 10.0
# After its deadline a call still lets go of its keys, takes a last look and writes its step.
GRACE = 3.0
LONGEST_QUEUE_WAIT = 30.0
MOST_GROWTH = Footprint(megabytes=24, descriptors=16, threads=12, processes=6)


@dataclass(frozen=True)
class Episode:
    fault: Fault
    began: float
    # From when the desktop had to recover, and when it had.
    struck: float
    usable: float
    footprint: Footprint

    @property
    def recovery(self) -> float:
        return self.usable - self.struck

    def touches(self, call: Call, margin: float = 0) -> bool:
        return call.attempts[0].started < self.usable and call.last.ended > self.began - margin


@dataclass(frozen=True)
class Verdict:
    claim: str
    evidence: str
    breaches: list[str]


def deadlines(calls: list[Call], standstills: list[tuple[float, float]], slack: float) -> Verdict:
    def overrun(call: Call, attempt: Attempt) -> float:
        stood = sum(max(0, min(attempt.ended, end) - max(attempt.started, start)) for start, end in standstills)
        timings = attempt.result.get("timings", {})
        # A call that never got its turn, or whose answer was lost, doesn't say how long it waited.
        is_untold = not attempt.is_ok and "queueMs" not in timings and attempt.error.get("code") != "timeout"
        queued = LONGEST_QUEUE_WAIT if is_untold else timings.get("queueMs", 0) / 1000
        return float(attempt.ended - attempt.started - stood - queued - call.body["timeoutMs"] / 1000)

    overruns = [(max(overrun(call, attempt) for attempt in call.attempts), call) for call in calls]
    evidence = f"the latest answer came {max(0, *(late for late, _ in overruns)):.2f} s after it"
    breaches = [f"{late:.1f} s late: {call}" for late, call in overruns if late > GRACE * slack]
    return Verdict("No call outlives its deadline", evidence, breaches)


def may_have_acted(call: Call) -> bool:
    def says_no(error: Json) -> bool:
        return "steps" not in call.body and error.get("details", {}).get("sent") is False

    return not all(says_no(attempt.error) for attempt in call.attempts)


def by_mark(calls: list[Call]) -> dict[str, list[Call]]:
    """Text names its call. Clicks can only be counted, for each client's button."""
    groups = defaultdict(list)
    for call in calls:
        if call.mark:
            groups[call.mark].append(call)
    return groups


def named(mark: str, calls: list[Call]) -> str:
    return str(calls[0]) if len(calls) == 1 else f"the clicks on {mark}"


def nothing_twice(calls: list[Call], witness: Witness) -> Verdict:
    breaches = [
        f"arrived {witness.marks[mark]} times, and was sent {most} times at most: {named(mark, group)}"
        for mark, group in by_mark(calls).items()
        if witness.marks[mark] > (most := sum(map(may_have_acted, group)))
    ]
    retried = [call for call in calls if len(call.attempts) > 1]
    for call in retried:
        first, again = call.attempts[:2]
        if first.is_ok and again.answer and not again.error.get("details", {}).get("component"):
            breaches += [f"another answer to the same key: {call}"] * (again.answer != first.answer)
    evidence = f"{witness.marks.total()} arrivals; {len(retried)} calls were sent again with their key"
    return Verdict("No act happens twice", evidence, breaches)


def nothing_lost(calls: list[Call], witness: Witness, episodes: list[Episode]) -> Verdict:
    def is_owed(call: Call) -> bool:
        return call.last.is_ok and not any(each.fault.loses_input and each.touches(call, GRACE) for each in episodes)

    groups = by_mark(calls)
    owed = {mark: sum(map(is_owed, group)) for mark, group in groups.items()}
    breaches = [
        f"arrived {witness.marks[mark]} of {least} times: {named(mark, groups[mark])}"
        for mark, least in owed.items()
        if witness.marks[mark] < least
    ]
    return Verdict("What was answered as done has arrived", f"{sum(owed.values())} acts", breaches)


def nothing_held(witness: Witness) -> Verdict:
    clicks = sum(count for mark, count in witness.marks.items() if mark.startswith("b"))
    breaches = [f"{count} clicks came with {held} down" for held, count in Counter(witness.held).items()]
    return Verdict("No key stays down", f"{clicks} clicks told what was down", breaches)


def journal(calls: list[Call], steps: list[Json], episodes: list[Episode]) -> Verdict:
    statuses = defaultdict(list)
    for step in steps:
        if not step.get("parent"):
            statuses[step.get("label")].append(step["status"])
    full = [each for each in episodes if each.fault.name == "fill the disks"]

    def is_owed(call: Call) -> bool:
        # On a full disk, acts are refused and reads say that they are not kept.
        is_unwritable = not call.last.is_ok or "not in the journal" in call.last.text
        return bool(call.last.answer) and not (is_unwritable and any(each.touches(call) for each in full))

    def is_kept(call: Call) -> bool:
        found = statuses[call.name]
        if any(attempt.is_ok for attempt in call.attempts):
            return found.count("ok") == 1
        # The refusal of a key that a crash cut is a step without the request.
        return bool({"failed", "refused"} & set(found)) or call.last.error.get("code") == "interrupted"

    owed = list(filter(is_owed, calls))
    breaches = [f"its steps are {statuses[call.name]}: {call}" for call in owed if not is_kept(call)]
    breaches += [f"{label} is still running" for label, found in statuses.items() if "running" in found]
    return Verdict("No answered step is missing from the journal", f"{len(owed)} answers", breaches)


def has_waited(call: Call) -> bool:
    """On a busy machine a wait may end in an error that names what was awaited, in place of `timeout`."""
    timings = call.last.result.get("timings", {})
    return bool(timings.get("totalMs", 0) - timings.get("queueMs", 0) > min(1000, call.body["timeoutMs"] / 2))


def failures(calls: list[Call], episodes: list[Episode]) -> Verdict:
    def is_told_of_a_fault(call: Call) -> bool:
        """A client hears of a restart with its next input there, which may come after the recovery."""
        return call.last.error.get("code") == "restarted" and episodes[0].began < call.last.ended

    calm = [call for call in calls if not is_told_of_a_fault(call) and not any(it.touches(call) for it in episodes)]
    late = [call for call in calm if not call.last.is_ok and has_waited(call)]
    breaches = [f"without a fault: {call}" for call in calm if not call.last.is_ok and call not in late]
    breaches += [f"internal: {call}" for call in calls if call.last.error.get("code") == "internal"]
    evidence = f"{len(calm)} calls between faults, of which {len(late)} timed out"
    return Verdict("Only a fault or a deadline fails a call", evidence, breaches)


def recoveries(episodes: list[Episode], agents_calls: list[Call], slack: float) -> Verdict:
    def slowest(episode: Episode) -> str:
        took, call = max((it.last.ended - it.last.started, str(it)) for it in agents_calls if episode.touches(it))
        return f"{took:.1f} s went to {call}"

    late = [each for each in episodes if each.recovery > RECOVERY_LIMIT * slack]
    breaches = [f"{each.fault.name}: {each.recovery:.1f} s, of which {slowest(each)}" for each in late]
    longest = max(episodes, key=lambda each: each.recovery)
    evidence = f"the longest took {longest.recovery:.1f} s ({longest.fault.name})"
    return Verdict(f"The desktop is usable within {RECOVERY_LIMIT * slack:.0f} s", evidence, breaches)


def flatness(footprints: list[Footprint]) -> Verdict:
    """Compares the second quarter of one run of the service, when it is warm, with the last."""
    quarter = len(footprints) // 4
    figures, breaches = [], []
    for name, most in vars(MOST_GROWTH).items():
        values = [getattr(each, name) for each in footprints]
        early, late = median(values[quarter : 2 * quarter]), median(values[-quarter:])
        figures.append(f"{name} {early:.0f} to {late:.0f}")
        breaches += [f"{name} grew by more than {most}: {values}"] * (late - early > most)
    return Verdict("Memory, descriptors and processes stay flat", ", ".join(figures), breaches)
