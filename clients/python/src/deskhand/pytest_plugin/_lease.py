"""A worker's lease, which is renewed in the background."""

import copy
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from deskhand import Busy, Client, DeskhandError, NotFound, Unavailable, Unreachable, _wire
from deskhand._secrets import SENT
from deskhand.pytest_plugin._waiting import Waiting

# Short, since this is how long a process that was killed keeps its machine.
TTL_SECONDS = 60
RENEW_SECONDS = 10.0
# Taking and ending a lease both wait for a reset.
RESET_SECONDS = 240
ASK_AGAIN_SECONDS = 0.5


class Lease:
    """Gives `client` the lease's token in place, since the user's fixtures hold that very object."""

    def __init__(self, client: Client, waiting: Waiting, warn: Callable[[str], None]) -> None:
        self._client, self._waiting, self._warn = client, waiting, warn
        self._maker = copy.copy(client)
        # Renewing and waiting try again by themselves.
        self._maker_without_retries = copy.copy(client)
        self._maker_without_retries.retries = 0
        self._id: str | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._keep_renewing, name="deskhand lease", daemon=True).start()

    @property
    def is_held(self) -> bool:
        return self._id is not None

    def take(self, snapshot: str | None) -> DeskhandError | None:
        """Waits for a free machine. If none comes, it returns the last refusal."""
        key = _wire.new_key()
        obstacle: DeskhandError | None = None

        def attempt() -> bool:
            nonlocal obstacle
            try:
                # Ctrl+C doesn't reach that thread, so a lease that is being made is still noted, and then released.
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(self._ask, snapshot, key).result()
            except (Busy, Unavailable, Unreachable) as error:
                obstacle = error
            return self.is_held

        return None if self._waiting.until(attempt, ASK_AGAIN_SECONDS, "a free machine") else obstacle

    def confirm(self) -> bool:
        """Whether there is a lease, and its machine still has it."""
        if self._id:
            try:
                self._renew(self._maker, self._id)
            except DeskhandError as error:
                self._warn(f"The lease {self._id} was lost, with what fixtures had set up on its machine: {error}")
                self._id = None
        return self.is_held

    def release(self) -> None:
        """The client keeps the revoked token, so that no call of its goes to another machine."""
        if self._id:
            try:
                self._maker.request("DELETE", _wire.route("leases", self._id), timeout=RESET_SECONDS)
            except NotFound:
                pass
            except DeskhandError as error:
                self._warn(f"The lease {self._id} was not released, and expires within {TTL_SECONDS} s: {error}")
            self._id = None

    def close(self) -> None:
        self._closed.set()
        # After a second Ctrl+C, the client may have been closed first. The lease then expires.
        if not self._maker._http.is_closed:
            self.release()
        self._client._headers = self._maker._headers

    def _ask(self, snapshot: str | None, key: str) -> None:
        wanted, headers = {"ttlSeconds": TTL_SECONDS, "snapshot": snapshot}, {"Idempotency-Key": key}
        path = _wire.route("leases")
        lease = self._maker_without_retries._json("POST", path, json=wanted, headers=headers, timeout=RESET_SECONDS)
        SENT.add(lease["token"])
        self._client._headers = self._maker._headers | {"X-Deskhand-Token": lease["token"]}
        self._id = lease["id"]

    def _renew(self, maker: Client, id: str) -> None:
        path = _wire.route("leases", id, "renew")
        maker.request("POST", path, json={"ttlSeconds": TTL_SECONDS}, timeout=_wire.CONNECT_SECONDS)

    def _keep_renewing(self) -> None:
        while not self._closed.wait(RENEW_SECONDS):
            if id := self._id:
                # An exception in this thread would fail whichever test runs. `confirm` finds a lease that is gone.
                with suppress(Exception):
                    self._renew(self._maker_without_retries, id)
