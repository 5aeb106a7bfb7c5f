"""Gives each test a clean machine and a recorded session, and keeps the export of a test that fails."""

import tempfile
import time
import uuid
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from deskhand import Client, Session
from deskhand._secrets import SENT
from deskhand.pytest_plugin import _markers, _reports, _teardown
from deskhand.pytest_plugin._isolation import Isolation
from deskhand.pytest_plugin._recording import Recording
from deskhand.pytest_plugin._waiting import Waiting

MAX_SECRETS = 1000

RUN = pytest.StashKey[str]()
WORKERS_FOLDER = pytest.StashKey[str]()
ISOLATION = pytest.StashKey[Isolation]()
RECORDING = pytest.StashKey[Recording]()


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("deskhand").addoption
    option("--deskhand-exports", default="deskhand-exports", metavar="FOLDER", help="where exports go")
    option("--deskhand-keep", default="failed", choices=["failed", "all"], help="which tests' exports to keep")
    option("--deskhand-run", metavar="NAME", help="the run that the sessions belong to")
    option("--deskhand-wait", default=300, type=float, metavar="SECONDS", help="how long to wait for a machine")
    sharing = "don't clean the machine: tests get the logins, windows and downloads of earlier tests and runs"
    option("--deskhand-share-state", action="store_true", help=sharing)
    parser.addini("deskhand_share_state", sharing, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    SENT.keep(MAX_SECRETS)
    config.addinivalue_line("markers", _markers.DESCRIPTION)
    from_controller = getattr(config, "workerinput", {})
    new_run = f"pytest-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:4]}"
    config.stash[RUN] = from_controller.get("deskhand_run") or config.getoption("deskhand_run") or new_run
    folder = from_controller.get("deskhand_folder")
    waiting = Waiting(config, Path(folder) if folder else None, config.getoption("deskhand_wait"))
    shares_state = config.getoption("deskhand_share_state") or config.getini("deskhand_share_state")
    config.stash[ISOLATION] = Isolation(waiting, shares_state)
    # A second Ctrl+C skips the fixtures' finalizers, and not this.
    config.add_cleanup(config.stash[ISOLATION].close)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """xdist's controller tells each worker what they have in common."""
    stash = node.config.stash
    if WORKERS_FOLDER not in stash:
        folder = tempfile.TemporaryDirectory(prefix="deskhand-workers-", ignore_cleanup_errors=True)
        node.config.add_cleanup(folder.cleanup)
        stash[WORKERS_FOLDER] = folder.name
    node.workerinput.update(deskhand_run=stash[RUN], deskhand_folder=stash[WORKERS_FOLDER])


def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[ISOLATION].before_test(item)


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(
    fixturedef: "pytest.FixtureDef[object]", request: pytest.FixtureRequest
) -> Generator[None, object, object]:
    """A hook, and no part of `deskhand_client`, so that it also holds for a fixture that overrides that one."""
    __tracebackhide__ = True
    value = yield
    # With --setup-plan, no fixture really runs.
    if fixturedef.argname == "deskhand_client" and not request.config.getoption("setupplan", False):
        isolation = request.config.stash[ISOLATION]
        # It runs after the fixtures that use the client have ended, and before the client is closed.
        request.addfinalizer(lambda: isolation.close_for(value))
        request.addfinalizer(lambda: _finish_recording(request.node))
        isolation.take_machine(value)
    return value


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    try:
        yield
    finally:
        item.config.stash[ISOLATION].after_test(item)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    _reports.mask_secrets(report)
    if RECORDING in item.stash:
        item.stash[RECORDING].add_report(report, call)
    return report


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    _reports.summarize(terminalreporter)


# Within a scope, a plugin's autouse fixtures run first. So these three clean before any of the user's can log in.


@pytest.fixture(scope="module", autouse=True)
def _deskhand_module_start(request: pytest.FixtureRequest) -> None:
    request.config.stash[ISOLATION].start_group(request)


@pytest.fixture(scope="class", autouse=True)
def _deskhand_class_start(request: pytest.FixtureRequest) -> None:
    request.config.stash[ISOLATION].start_group(request)


@pytest.fixture(autouse=True)
def _deskhand_test_start(request: pytest.FixtureRequest) -> Iterator[None]:
    if "deskhand_client" in request.fixturenames:
        request.config.stash[ISOLATION].start(request)
    with _teardown.reported_at_once(request.node, lambda: RECORDING in request.node.stash):
        yield
    # The first fixture to start is the last to end, so the session sees the others' teardowns.
    _finish_recording(request.node)


@pytest.fixture(scope="session")
def deskhand_client() -> Iterator[Client]:
    """The client for DESKHAND_URL and DESKHAND_TOKEN. Override it to connect in another way."""
    with Client() as client:
        yield client


@pytest.fixture
def deskhand_session(deskhand_client: Client, request: pytest.FixtureRequest) -> Session:
    """A recorded session on a clean machine. It is named after the test, and ends with its outcome."""
    test, stash = request.node, request.config.stash
    # A test that asks for this fixture by `getfixturevalue` has not been started yet.
    stash[ISOLATION].start(request)
    recording = test.stash[RECORDING] = Recording(deskhand_client, test, stash[RUN])
    return recording.session


def _finish_recording(node: pytest.Item) -> None:
    if recording := node.stash.get(RECORDING, None):
        del node.stash[RECORDING]
        recording.finish()
