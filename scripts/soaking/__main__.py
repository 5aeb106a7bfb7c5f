"""Drives a container of the image from eight clients while its parts fail in turn, and checks what arrived."""

import argparse
import random
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from soaking import checks
from soaking.agent import GIVE_UP_AFTER, Agent, Unusable
from soaking.calls import NO_ANSWER, Session
from soaking.checks import Episode, Verdict
from soaking.clients import Clients
from soaking.container import Container, running
from soaking.faults import KILL_SERVICE, OTHERS, Fault, Scene
from soaking.witness import Witness, listening

CLIENTS = 8
ACTIONS_A_ROUND = 5000
MOST_BREACHES_SHOWN = 10


def plan(actions: int, dice: random.Random) -> list[Fault]:
    """A restart would hide a leak, so the service is killed only before and after the rounds."""
    rounds = max(1, actions // ACTIONS_A_ROUND)
    shuffled = [fault for _ in range(rounds) for fault in dice.sample(OTHERS, len(OTHERS))]
    return [KILL_SERVICE, *shuffled, *[KILL_SERVICE] * (rounds > 1)]


def first_session(container: Container) -> Session:
    give_up = time.monotonic() + GIVE_UP_AFTER
    while time.monotonic() < give_up:
        with suppress(*NO_ANSWER):
            return Session(container, 0)
        time.sleep(0.1)
    raise Unusable("the service never answered")


def go_through(fault: Fault, scene: Scene, after_calls: int) -> Episode:
    clients = scene.clients
    with clients.at_work():
        clients.await_count(after_calls)
        began = time.monotonic()
        struck = fault.strike(scene)
        clients.only_read = True
        scene.agent.restore()
        usable = time.monotonic()
    clients.only_read = False
    return Episode(fault, began, struck, usable, scene.container.footprint())


def soak(container: Container, witness: Witness, actions: int, seed: int, slack: float) -> list[Verdict]:
    agent = Agent(first_session(container), witness)
    agent.restore()
    clients = Clients([Session(container, number + 1) for number in range(CLIENTS)], seed)
    scene, faults, episodes = Scene(container, clients, agent), plan(actions, random.Random(seed)), []
    print(f"{'Fault':30}{'calls':>7}{'usable':>9}{'MB':>5}{'descriptors':>13}{'threads':>9}{'processes':>11}")
    for done, fault in enumerate(faults):
        print(f"{fault.name:30}", end="", flush=True)
        share = max((actions - clients.count()) / (len(faults) - done), actions / len(faults) / 2)
        episodes.append(episode := go_through(fault, scene, clients.count() + round(share)))
        sizes = "{megabytes:5}{descriptors:13}{threads:9}{processes:11}".format(**vars(episode.footprint))
        print(f"{clients.count():7}{episode.recovery:7.1f} s{sizes}", flush=True)

    calls = clients.calls() + agent.session.calls
    steps = [step for session in [agent.session, *clients.sessions] for step in session.steps()]
    return [
        checks.deadlines(calls, scene.standstills, slack),
        checks.nothing_twice(calls, witness),
        checks.nothing_lost(clients.calls(), witness, episodes),
        checks.nothing_held(witness),
        checks.journal(calls, steps, episodes),
        checks.failures(clients.calls(), episodes),
        checks.recoveries(episodes, agent.session.calls, slack),
        checks.flatness([each.footprint for each in episodes[1:] if each.fault is not KILL_SERVICE]),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000, help="how many have to succeed (default: 10,000)")
    parser.add_argument("--seed", type=int, help="for the actions and the order of faults (default: a new one)")
    parser.add_argument("--image", default="deskhand", help="one that is already built (default: deskhand)")
    parser.add_argument("--slack", type=float, default=1, help="multiplies the time limits, for a busy machine")
    options = parser.parse_args()
    if options.actions < 1 or not options.slack >= 1:
        parser.error("--actions and --slack must be at least 1")
    seed, started = random.randrange(10**6) if options.seed is None else options.seed, time.monotonic()
    print(f"{options.image}, seed {seed}\n")
    # So that the containers are removed then too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with (
        tempfile.TemporaryDirectory(prefix="deskhand-soak-") as sockets,
        listening(Path(sockets)) as witness,
        running(options.image, Path(sockets)) as container,
    ):
        try:
            verdicts = soak(container, witness, options.actions, seed, options.slack)
        except (Unusable, RuntimeError, *NO_ANSWER) as error:
            verdicts = [Verdict("The run reaches its end", type(error).__name__, [str(error)])]
        print()
        for verdict in verdicts:
            print(f"{'FAILED' if verdict.breaches else 'ok':7}{verdict.claim}: {verdict.evidence}")
            for breach in verdict.breaches[:MOST_BREACHES_SHOWN]:
                print(f"{'':9}{breach}")
        if has_failed := any(verdict.breaches for verdict in verdicts):
            print("\nThe service's last warnings:", *container.warnings()[-20:], sep="\n")
    print(f"\n{time.monotonic() - started:.0f} s in all")
    return int(has_failed)


sys.exit(main())
