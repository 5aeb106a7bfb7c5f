"""Acts on generated pages and windows, and compares each reply with the application's own state."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.machine import serving
from trials.forms import ACTS_PER_FORM, TOOLKITS, generate
from trials.hosts import showing, web_server
from trials.judge import FALSE_REPLIES, Outcome, run

MIN_SUCCESS = 0.98


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/fidelity", description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help="by default a debug build of this checkout")
    parser.add_argument("--acts", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1, help="of the first form; each further form has the next")
    parser.add_argument("--machines", type=int, default=2, help="how many desktops work at once")
    parser.add_argument("--toolkit", choices=TOOLKITS, help="for all forms, in place of each in turn")
    return parser.parse_args()


def work(given: argparse.Namespace, seeds: range) -> list[Outcome]:
    outcomes = []
    with serving(given.binary) as machine, web_server() as url:
        for seed in seeds:
            form = generate(seed, given.toolkit)
            with showing(machine, url, form) as application:
                for outcome in run(machine, application, form):
                    outcomes.append(outcome)
                    if outcome.verdict not in ("done", "rightly refused"):
                        print(f"{outcome.verdict}: seed {seed}, {outcome.account}", file=sys.stderr, flush=True)
    return outcomes


def row(name: str, outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.verdict for outcome in outcomes)
    possible = [outcome for outcome in outcomes if outcome.is_possible]
    done = sum(outcome.verdict == "done" for outcome in possible)
    confirmed = sum(outcome.is_confirmed for outcome in outcomes)
    cells = [len(outcomes), *(counts[verdict] for verdict in FALSE_REPLIES), f"{done} of {len(possible)}", confirmed]
    return f"| {name} | {' | '.join(map(str, cells))} |"


def main() -> int:
    given = options()
    seeds = range(given.seed, given.seed + -(-given.acts // ACTS_PER_FORM))
    with ThreadPoolExecutor(given.machines) as pool:
        shares = pool.map(lambda first: work(given, seeds[first :: given.machines]), range(given.machines))
        outcomes = [outcome for share in shares for outcome in share]
    print("| Toolkit | Acts | False successes | False failures | Possible acts done | Confirmed |\n" + "|---" * 6 + "|")
    for toolkit in sorted({outcome.toolkit for outcome in outcomes}):
        print(row(toolkit, [outcome for outcome in outcomes if outcome.toolkit == toolkit]))
    print(row("all", outcomes))
    possible = [outcome.verdict == "done" for outcome in outcomes if outcome.is_possible]
    has_lied = any(outcome.verdict in FALSE_REPLIES for outcome in outcomes)
    return int(has_lied or sum(possible) < MIN_SUCCESS * len(possible))


sys.exit(main())
