"""When a pytest process takes its machine, prepares it and lets it go."""

import pytest

from deskhand import Client
from deskhand.pytest_plugin import _reports
from deskhand.pytest_plugin._machine import Machine, refusal
from deskhand.pytest_plugin._markers import Node, start_of
from deskhand.pytest_plugin._waiting import Waiting


class Isolation:
    """It has one machine at a time, so that it never waits for itself."""

    def __init__(self, waiting: Waiting, shares_state: bool) -> None:
        self._waiting, self._shares_state = waiting, shares_state
        self._machine: Machine | None = None
        # The test, and its shared classes or module, for which the machine has been prepared.
        self._started: set[Node] = set()
        self._has_prepared = False
        self._warnings: list[str] = []

    def before_test(self, test: pytest.Item) -> None:
        """Fixtures of any scope may use the machine, so it is taken before them all."""
        if self._machine and "deskhand_client" in getattr(test, "fixturenames", ()):
            self._machine.take()

    def take_machine(self, client: object) -> Machine:
        if not isinstance(client, Client):
            raise refusal(f"The fixture deskhand_client must give a deskhand.Client, not {type(client).__name__}.")
        if not self._machine or self._machine.client is not client:
            self.close()
            self._machine = Machine(client, self._waiting, self._shares_state, self._warnings.append)
        self._machine.take()
        return self._machine

    def start_group(self, request: pytest.FixtureRequest) -> None:
        if isinstance(start_of(request.node, self._shares_state).node, pytest.Collector):
            self.start(request)

    def start(self, request: pytest.FixtureRequest) -> None:
        machine = self.take_machine(request.getfixturevalue("deskhand_client"))
        start = start_of(request.node, self._shares_state)
        if (node := start.node) is None or node in self._started:
            return
        if not (start.continues and self._has_prepared):
            if start.reset or start.snapshot:
                machine.reset(start.snapshot)
            else:
                machine.clean()
        self._has_prepared = True
        self._started.add(node)
        node.addfinalizer(lambda: self._started.discard(node))

    def after_test(self, test: pytest.Item) -> None:
        while self._warnings:
            _reports.add_warning(test, self._warnings.pop())
        if self._machine:
            if self._machine.is_held:
                self._waiting.note_progress()
            if not self._started:
                self._machine.put_down()

    def close_for(self, client: object) -> None:
        if self._machine and self._machine.client is client:
            self.close()

    def close(self) -> None:
        if self._machine:
            self._machine.close()
            self._machine = None
