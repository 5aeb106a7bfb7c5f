"""Renewing and ending a lease. Threads do both, since no cancellation or Ctrl+C reaches them."""

import atexit
import threading
import time
from contextlib import suppress
from typing import Any

import anyio
import httpx2

from deskhand import _wire
from deskhand import types as t
from deskhand._codes import Conflict
from deskhand._errors import DeskhandError, LeaseLost
from deskhand._standing import Standing
from deskhand._sync.transport import Transport
from deskhand._wire import route

# Short, since this is how long a process that was killed keeps its machine.
TTL_SECONDS = 60
RENEWALS_PER_TTL = 6
CALL_SECONDS = 20
# How long a caller waits for a thread's last calls. They go on after that.
LAST_CALLS_SECONDS = 30


class Order:
    """A request for a lease."""

    def __init__(self, url: httpx2.URL, headers: dict[str, str], fields: dict[str, Any]) -> None:
        self._url, self._headers = url, headers
        self.fields = fields | {"ttlSeconds": TTL_SECONDS} if fields.get("ttlSeconds") is None else fields
        self.key_header = {"Idempotency-Key": _wire.new_key()}

    def connect(self, machine: str | None = None) -> Transport:
        """With connections of its own, since the caller's may be closed first, or belong to an event loop."""
        maker = Transport(str(self._url), self._headers["X-Deskhand-Token"], retries=0, timeout=CALL_SECONDS)
        maker._headers = self._headers | ({"X-Deskhand-Machine": machine} if machine else {})
        return maker

    def withdraw(self) -> threading.Thread:
        thread = threading.Thread(target=self._end_if_granted, name="deskhand lease", daemon=True)
        thread.start()
        return thread

    def _end_if_granted(self) -> None:
        """Only the order's key leads to its lease. If all this fails, the lease expires."""
        with suppress(DeskhandError), self.connect() as maker:
            at_once = self.fields | {"waitMs": 0} if self.fields.get("waitMs") else self.fields
            try:
                granted = maker._json("POST", route("leases"), json=at_once, headers=self.key_header)
            except Conflict:
                # The key has an answer, or is about to, and gives it only for the same body.
                granted = maker._json("POST", route("leases"), json=self.fields, headers=self.key_header)
            maker.request("DELETE", route("leases", granted["id"]))


class Keeper:
    def __init__(self, order: Order, granted: t.Lease) -> None:
        self._order, self._granted = order, granted
        self._ttl: int = order.fields["ttlSeconds"]
        self.standing = Standing(granted["id"], granted["machine"])
        self.renewal: dict[str, Any] = {"json": {"ttlSeconds": self._ttl}, "timeout": _wire.CONNECT_SECONDS}
        self._stopped, self._has_reported = threading.Event(), False
        self._thread = threading.Thread(target=self._keep, name="deskhand lease", daemon=True)
        atexit.register(self._finish)
        self._thread.start()

    def stop(self) -> threading.Thread:
        """The thread that then ends the lease."""
        self.standing.is_released = True
        self._stopped.set()
        return self._thread

    def report(self) -> None:
        if self._has_reported:
            return
        self._has_reported = True
        if self._thread.is_alive():
            self.standing.lose(DeskhandError(f"Its release got no reply. It expires within {self._ttl} s."))
        self.standing.check()

    def _finish(self) -> None:
        wait_for(self.stop())

    def _keep(self) -> None:
        with self._order.connect(self._granted["machine"]) as maker:
            with suppress(LeaseLost):
                self._renew_until_stopped(maker)
            try:
                maker.retries = 2
                maker.request("DELETE", route("leases", self._granted["id"]))
            except DeskhandError as error:
                self.standing.lose(error)
        atexit.unregister(self._finish)

    def _renew_until_stopped(self, maker: Transport) -> None:
        renewed_at = time.monotonic()
        while not self._stopped.wait(self._ttl / RENEWALS_PER_TTL):
            self.standing.check()
            try:
                maker.request("POST", route("leases", self._granted["id"], "renew"), **self.renewal)
                renewed_at = time.monotonic()
            except DeskhandError as error:
                # Until then, a machine that comes back still has the lease.
                if time.monotonic() - renewed_at > self._ttl:
                    self.standing.lose(error)
                self.standing.check_renewal(error)


def wait_for(thread: threading.Thread) -> None:
    thread.join(LAST_CALLS_SECONDS)


async def async_wait_for(thread: threading.Thread) -> None:
    with anyio.CancelScope(shield=True):
        await anyio.to_thread.run_sync(wait_for, thread)
