"""A worker's lease."""

import copy
from collections.abc import Callable
from contextlib import suppress

import deskhand
from deskhand import Busy, Client, DeskhandError, LeaseLost, Unavailable, Unreachable
from deskhand.pytest_plugin._waiting import Waiting

LONGEST_WAIT_MS = 3_600_000
ASK_AGAIN_SECONDS = 0.5


class Lease:
    """Gives `client` the lease's token in place, since the user's fixtures hold that very object."""

    def __init__(self, client: Client, waiting: Waiting, warn: Callable[[str], None]) -> None:
        self._client, self._waiting, self._warn = client, waiting, warn
        self._maker = copy.copy(client)
        self._held: deskhand.Lease | None = None

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def take(self, snapshot: str | None) -> DeskhandError | None:
        """Waits for a free machine. If none comes, it returns the last refusal."""
        obstacle: DeskhandError | None = None

        def attempt() -> bool:
            nonlocal obstacle
            # Without any wait, the client would try again by itself.
            wait = min(max(round(self._waiting.seconds_left * 1000), 1), LONGEST_WAIT_MS)
            try:
                self._held = self._maker.start_lease(snapshot=snapshot, waitMs=wait)
            except (Busy, Unavailable, Unreachable) as error:
                obstacle = error
                return False
            self._client._headers = self._maker._headers | self._held._headers
            return True

        return None if self._waiting.until(attempt, ASK_AGAIN_SECONDS, "a free machine") else obstacle

    def confirm(self) -> bool:
        """Whether there is a lease, and its machine still has it."""
        if self._held:
            try:
                self._held.renew()
            except DeskhandError as error:
                cause = error.__cause__ if isinstance(error, LeaseLost) else error
                self._warn(f"The lease {self._held.id} was lost, with what fixtures had set up on its machine: {cause}")
                with suppress(LeaseLost):
                    self._held.release()
                self._held = None
        return self.is_held

    def release(self) -> None:
        """The client keeps the revoked token, so that no call of its goes to another machine."""
        if self._held:
            try:
                self._held.release()
            except LeaseLost as error:
                self._warn(str(error))
            self._held = None

    def close(self) -> None:
        self.release()
        self._client._headers = self._maker._headers
