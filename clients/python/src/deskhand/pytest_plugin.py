"""Gives each test a recorded session, and keeps its export if the test fails."""

import re
import warnings
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from deskhand import Client, DeskhandError, Session, types
from deskhand._secrets import SENT

OUTCOME = pytest.StashKey[str]()
PROPERTY = "deskhand_export"
LONGEST_LABEL = 1000
MAX_SECRETS = 1000


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("deskhand")
    group.addoption("--deskhand-exports", default="deskhand-exports", metavar="FOLDER", help="where exports go")
    group.addoption("--deskhand-keep", default="failed", choices=["failed", "all"], help="which tests' exports to keep")


def pytest_configure(config: pytest.Config) -> None:
    SENT.keep(MAX_SECRETS)
    config.addinivalue_line("markers", "deskhand(**options): label, record, metadata or defaults of the test's session")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" or (report.when == "setup" and not report.passed):
        item.stash[OUTCOME] = report.outcome
    report.longrepr = mask_secrets(report.longrepr)
    report.sections = [(title, SENT.masked(text)) for title, text in report.sections]
    return report


def mask_secrets(part: Any) -> Any:
    """A traceback shows a test's source, arguments and locals. Its parts are changed in place, to keep its form."""
    if isinstance(part, str):
        return SENT.masked(part)
    if isinstance(part, list | tuple):
        return type(part)(map(mask_secrets, part))
    if type(part).__module__.startswith("_pytest."):
        texts = {name: it for name, it in vars(part).items() if name not in ("style", "path")}
        vars(part).update({name: mask_secrets(it) for name, it in texts.items()})
    return part


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    # Reports, unlike this process's memory, also come from xdist's workers.
    reports = [report for group in terminalreporter.stats.values() for report in group]
    properties = [pair for report in reports for pair in getattr(report, "user_properties", [])]
    if paths := sorted({str(path) for name, path in properties if name == PROPERTY}):
        terminalreporter.section("deskhand exports")
        for path in paths:
            terminalreporter.line(path)


@pytest.fixture(scope="session")
def deskhand_client() -> Iterator[Client]:
    """The client for DESKHAND_URL and DESKHAND_TOKEN. Override it to connect in another way."""
    with Client() as client:
        yield client


@pytest.fixture
def deskhand_session(deskhand_client: Client, request: pytest.FixtureRequest) -> Iterator[Session]:
    """A recorded session that is named after the test, and ends with its outcome."""
    test, config = request.node, request.config
    options: types.NewSession = {"label": test.nodeid[:LONGEST_LABEL], "record": True}
    for marker in reversed(list(test.iter_markers("deskhand"))):
        options.update(marker.kwargs)
    session = deskhand_client.start_session(**options)
    yield session
    outcome = test.stash.get(OUTCOME, "interrupted")
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", test.nodeid)[-120:].strip("-.")
    folder: Path = config.invocation_params.dir / config.getoption("deskhand_exports")
    try:
        session.end(outcome)
        if outcome in ("failed", "interrupted") or config.getoption("deskhand_keep") == "all":
            test.user_properties.append((PROPERTY, str(session.export(folder / f"{name}-{session.id}.zip"))))
    except (DeskhandError, OSError) as error:
        # The test's own verdict stands.
        warnings.warn(f"Session {session.id} was not ended or exported: {error}", stacklevel=1)
