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
        self.explanation = f"It was waited for until --deskhand-wait ({seconds:g} s) ran out."
        self._config, self._seconds = config, seconds
        # It outlasts a wait that failed, so that the tests after it don't each wait as long.
        self._deadline: float | None = None
        self._progress: int | None = None

    def note_progress(self) -> None:
        if self.folder:
            with suppress(OSError):
                (self.folder / "progress").touch()

    def until(self, attempt: Callable[[], bool], pause: float, announced: str | None = None) -> bool:
        while not attempt():
            if announced and self._deadline is None:
                self._say(f"deskhand: waiting for {announced}")
            progress = self._read_progress()
            if self._deadline is None or progress != self._progress:
                self._deadline, self._progress = time.monotonic() + self._seconds, progress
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
