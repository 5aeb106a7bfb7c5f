import socket

import pytest

pytest.register_assert_rewrite("harness")

from harness import schedule  # noqa: E402
from harness.service import Service  # noqa: E402
from harness.shared_machine import SharedMachine  # noqa: E402
from harness.web import Web  # noqa: E402


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: schedule.position(item.nodeid))


def pytest_xdist_make_scheduler(config, log):
    return schedule.UnitScheduling(config, log)


@pytest.fixture(scope="session")
def shared_machine():
    machine = SharedMachine()
    yield machine
    machine.remove()


@pytest.fixture(scope="module")
def machine_settings():
    """A file or a folder overrides this to give `service` other settings."""
    return {}


@pytest.fixture(scope="module")
def service(request, shared_machine, machine_settings):
    """One machine for a file's tests, which the files of a group in harness/schedule.py share."""
    group = schedule.group_of(request.node.nodeid)
    failures_before = request.session.testsfailed
    is_reusable = False
    try:
        yield shared_machine.take(group, machine_settings)
        # A test that failed may have left anything behind.
        is_reusable = group is not None and request.session.testsfailed == failures_before
    finally:
        if not is_reusable:
            shared_machine.remove()


@pytest.fixture
def make_service():
    """Makes machines with settings of their own, not yet started."""
    made = []

    def make(*flags, **settings):
        made.append(Service(*flags, **settings))
        return made[-1]

    yield make
    for service in reversed(made):
        service.remove()


@pytest.fixture
def api(service):
    """A fresh session with every feature."""
    return service.client().in_new_session()


@pytest.fixture
def desktop(service):
    """A fresh session whose default target is the desktop."""
    return service.client().in_new_session(defaults={"target": "desktop"})


@pytest.fixture
def web():
    web = Web()
    yield web
    web.close()


@pytest.fixture
def closed_url():
    """A port on loopback that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"
