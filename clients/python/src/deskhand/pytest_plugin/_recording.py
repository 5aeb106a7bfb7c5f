"""A test's session: its name, its failure, its outcome and its export."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

from deskhand import Client, _failure
from deskhand.pytest_plugin import _markers, _reports

LONGEST_NAME = 1000
SCORES = {"passed": 1, "failed": 0}


class Recording:
    def __init__(self, client: Client, test: pytest.Item, run: str) -> None:
        name = test.nodeid[:LONGEST_NAME]
        options: dict[str, Any] = {"label": name, "task": name, "run": run[:LONGEST_NAME], "record": True}
        self.session = client.start_session(**(options | _markers.session_options(test)))
        self._test = test
        self._outcome = "interrupted"

    def add_report(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        """It comes before the fixtures end, so a failure's picture shows the screen as the test left it."""
        # A test reports as passed after a subtest of it has failed.
        if self._outcome != "failed" and (report.when == "call" or not report.passed):
            self._outcome = report.outcome
        if report.failed:
            with self._keeping_the_verdict("given the test's failure"):
                if call.excinfo:
                    self.session.note("failure", **_failure.describe(call.excinfo.value, self._test.config.rootpath))
                else:
                    # A strict xfail that passed has no exception.
                    self.session.note("failure", _failure.fit_to_store(report.longreprtext))

    def finish(self) -> None:
        config = self._test.config
        with self._keeping_the_verdict("scored"):
            # The test may have given a score of its own, or ended the session itself.
            if self._outcome in SCORES and self.session.info().get("score") is None:
                self.session.score(SCORES[self._outcome])
        with self._keeping_the_verdict("ended"):
            self.session.end(self._outcome)
        if self._outcome in ("failed", "interrupted") or config.getoption("deskhand_keep") == "all":
            name = re.sub(r"[^A-Za-z0-9_.-]+", "-", self._test.nodeid)[-120:].strip("-.")
            folder: Path = config.invocation_params.dir / config.getoption("deskhand_exports")
            with self._keeping_the_verdict("exported"):
                _reports.add_export(self._test, self.session.export(folder / f"{name}-{self.session.id}.zip"))

    @contextmanager
    def _keeping_the_verdict(self, done: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            _reports.add_warning(self._test, f"The session {self.session.id} was not {done}: {error}")
