"""Waiting for a machine. The deadline moves on whenever another worker of the run finishes a test."""

import sys
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest


class Waiting:
    """`folder` is the one that xdist's workers have in common."""

    def __init__(self, config: pytest.Config, folder: Path | None, seconds: float) -> None:
        self.folder = folder
        self.explanation = f"The wait reached the limit of --deskhand-wait ({seconds:g} s)."
        self._config, self._seconds = config, seconds
        # It outlasts a wait that failed, so that the tests after it don't each wait as long.
        self._deadline: float | None = None
        self._progress: int | None = None

    @property
    def seconds_left(self) -> float:
        """For an attempt that itself waits. The first has none, so that a wait is announced before it begins."""
        return 0 if self._deadline is None else self._deadline - time.monotonic()

    def note_progress(self) -> None:
        if self.folder:
            with suppress(OSError):
                (self.folder / "progress").touch()

    def until(self, attempt: Callable[[], bool], pause: float, announced: str | None = None) -> bool:
        while not attempt():
            if announced and self._deadline is None:
                self._say(f"deskhand: waiting for {announced}")
            progress = self._read_progress()
            if self._deadline is None:
                self._deadline = time.monotonic() + self._seconds
            elif progress and progress != self._progress:
                age = max(time.time_ns() - progress, 0) / 1e9
                self._deadline = max(self._deadline, time.monotonic() + self._seconds - age)
            self._progress = progress
            if time.monotonic() >= self._deadline:
                return False
            time.sleep(pause)
        self._deadline = None
        return True

    def _read_progress(self) -> int | None:
        try:
            return (self.folder / "progress").stat().st_mtime_ns if self.folder else None
        except OSError:
            return None

    def _say(self, line: str) -> None:
        capture = self._config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(f"\n{line}", file=sys.stderr, flush=True)
