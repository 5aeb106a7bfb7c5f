import socket

import pytest

pytest.register_assert_rewrite("harness")

from harness.service import Service  # noqa: E402
from harness.web import Web  # noqa: E402


@pytest.fixture(scope="module")
def service():
    """One machine for a file's tests."""
    with Service().running() as service:
        yield service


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
