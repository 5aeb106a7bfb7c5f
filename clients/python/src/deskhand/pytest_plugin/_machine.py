"""The machine behind a client: having it alone, by a lease or by turns, and cleaning or resetting it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pytest

from deskhand import ApiError, Client, DeskhandError, Unauthorized, _wire
from deskhand.pytest_plugin._lease import Lease
from deskhand.pytest_plugin._turn import Turn
from deskhand.pytest_plugin._waiting import Waiting

# The tokens of the settings hold on every machine. Any other holds only on the machine that made it.
CLUSTER_TOKENS = ("admin", "drive", "read", "lease")
SHARING = "pass --deskhand-share-state, or set deskhand_share_state = true in pytest's settings"


def refusal(message: str) -> BaseException:
    """Fails the test's set-up with the message alone."""
    return pytest.fail.Exception(message, pytrace=False)


@contextmanager
def explained(problem: str, advice: str) -> Iterator[None]:
    try:
        yield
    except DeskhandError as error:
        is_advisable = isinstance(error, ApiError) and not isinstance(error, Unauthorized)
        raise refusal(f"{problem}: {error}\n{advice if is_advisable else ''}".strip()) from None


class Machine:
    def __init__(self, client: Client, waiting: Waiting, shares_state: bool, warn: Callable[[str], None]) -> None:
        self.client = client
        self._waiting, self._shares_state, self._warn = waiting, shares_state, warn
        self._lease: Lease | None = None
        self._turn: Turn | None = None
        self._has_chosen = self._is_taken = False

    @property
    def is_held(self) -> bool:
        """Whether other workers may be waiting for this one."""
        return self._lease.is_held if self._lease else self._is_taken

    def take(self) -> None:
        """From now until `put_down`, no other worker uses the machine."""
        if self._is_taken:
            return
        if not self._has_chosen:
            self._choose_lease_or_turn()
            self._has_chosen = True
        if self._lease and not self._lease.confirm():
            self._take_lease(self._lease, None)
        if self._turn and not self._turn.take():
            raise refusal(f"Another worker still has the machine. {self._waiting.explanation}")
        self._is_taken = True

    def put_down(self) -> None:
        """Ends a turn. A lease stays, since a new one would lose what the fixtures of wider scopes have set up."""
        self._is_taken = False
        if self._turn:
            self._turn.end()

    def close(self) -> None:
        if self._lease:
            self._lease.close()
        if self._turn:
            self._turn.close()

    def clean(self) -> None:
        with explained("The machine could not be cleaned", f"To run tests on what earlier ones left, {SHARING}."):
            for note in self.client.clean().get("notes", []):
                self._warn(note)

    def reset(self, snapshot: str | None) -> None:
        if self._lease:
            self._is_taken = False
            self._lease.release()
            self._take_lease(self._lease, snapshot)
            self._is_taken = True
            return
        with explained("The machine could not be reset", "The test's marker deskhand asks for a reset or a snapshot."):
            self.client.request("POST", _wire.route("reset"), json={"snapshot": snapshot})

    def _take_lease(self, lease: Lease, snapshot: str | None) -> None:
        with explained("No machine could be leased", "To use one without a lease, name it in DESKHAND_MACHINE."):
            obstacle = lease.take(snapshot)
        if obstacle:
            raise refusal(f"No machine could be leased: {obstacle}\n{self._waiting.explanation}")

    def _choose_lease_or_turn(self) -> None:
        with explained("deskhand can't be used", ""):
            response = self.client.request("GET", _wire.route("token"))
            token = _wire.json_of(response)
        features = set(token["features"])
        # Only a gateway names the machine that answered.
        is_gateway = "X-Deskhand-Machine" in response.headers
        is_bound = "X-Deskhand-Machine" in self.client._headers or token["name"] not in CLUSTER_TOKENS
        can_lease = bool(features & {"machine.lease", "machine.admin"})
        can_drive = bool(features & {"machine.drive", "machine.admin"})
        # A lease wipes its machine, so one who shares state gets it only if nothing else would work.
        wants_lease = is_gateway and not is_bound and not self._shares_state
        if can_lease and (wants_lease or not can_drive):
            self._lease = Lease(self.client, self._waiting, self._warn)
        elif wants_lease:
            raise refusal(
                f"{self.client.url} is a gateway, and the token {token['name']!r} lacks machine.lease. Use a token that"
                f" has it, or name a machine in DESKHAND_MACHINE. To use the first machine as it is, {SHARING}."
            )
        elif (folder := self._waiting.folder) and folder.is_dir():
            self._turn = Turn(folder, f"{self.client.url} {token['machine']}", self._waiting)
        elif folder and not self._shares_state:
            raise refusal(
                "Workers on other computers can't take turns at a machine, and would disturb each other's tests."
                f" Use a gateway, or {SHARING}."
            )
