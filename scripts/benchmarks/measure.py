"""Timing contestants in turns, so that a drift in the machine's speed reaches all alike."""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


class Wrong(Exception):
    """A contestant's result is not what the application saw."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Wrong(problem)


def wait_until(read: Callable[[], T | None], what: str, pause: float = 0.02) -> T:
    deadline = time.monotonic() + 60
    while not (value := read()):
        require(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(pause)
    return value


@dataclass
class Samples:
    milliseconds: list[float] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    @contextmanager
    def timing(self) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.milliseconds.append((time.perf_counter() - started) * 1000)

    @property
    def median(self) -> float:
        return statistics.median(self.milliseconds)

    @property
    def p95(self) -> float:
        return sorted(self.milliseconds)[math.ceil(len(self.milliseconds) * 0.95) - 1]

    @property
    def size(self) -> float:
        return statistics.median(self.sizes)


def total(parts: Iterable[Samples]) -> Samples:
    """Adds the parts' times up, run by run."""
    return Samples([sum(run) for run in zip(*(part.milliseconds for part in parts), strict=True)])


# One run: it prepares, times its work in the samples, and checks the result.
Run = Callable[[Samples], None]


def interleave(runs: int, *contestants: Run) -> list[Samples]:
    """One run each in turn, after a round that is thrown away."""
    results = [Samples() for _ in contestants]
    for contestant in contestants:
        contestant(Samples())
    for _ in range(runs):
        for contestant, samples in zip(contestants, results, strict=True):
            contestant(samples)
    return results


def take_turns(runs: int, ours: Run, peer: Callable[[], AbstractContextManager[Run]]) -> list[Samples]:
    """For a peer that must be away during our runs: turns of ten, each after a run that is thrown away."""
    results = [Samples(), Samples()]
    for done in range(0, runs, 10):
        turns: list[AbstractContextManager[Run]] = [nullcontext(ours), peer()]
        for turn, samples in zip(turns, results, strict=True):
            with turn as contestant:
                contestant(Samples())
                for _ in range(min(10, runs - done)):
                    contestant(samples)
    return results
