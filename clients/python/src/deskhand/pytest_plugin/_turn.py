"""xdist's workers take turns at a machine that they can't lease."""

import hashlib
import sqlite3
from pathlib import Path

from deskhand.pytest_plugin._waiting import Waiting

ASK_AGAIN_SECONDS = 0.02


class FileLock:
    """SQLite's is the one lock in the standard library that works on every system, and ends with its process."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=0, isolation_level=None)

    def try_lock(self) -> bool:
        if not self._database.in_transaction:
            try:
                self._database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
        return self._database.in_transaction

    def unlock(self) -> None:
        self._database.rollback()

    def close(self) -> None:
        self._database.close()


class Turn:
    def __init__(self, folder: Path, machine: str, waiting: Waiting) -> None:
        name = hashlib.sha256(machine.encode()).hexdigest()[:16]
        self._machine = FileLock(folder / f"{name}.machine")
        # The worker that is next holds this, so that one whose turn ends can't take the machine straight back.
        self._next = FileLock(folder / f"{name}.next")
        self._waiting = waiting

    def take(self) -> bool:
        try:
            return self._waiting.until(lambda: self._next.try_lock() and self._machine.try_lock(), ASK_AGAIN_SECONDS)
        finally:
            self._next.unlock()

    def end(self) -> None:
        self._machine.unlock()

    def close(self) -> None:
        self._machine.close()
        self._next.close()
