import pytest

from harness.probe_fixtures import make_probe, probe  # noqa: F401
from harness.service import Service
from journal.tools import SCREEN


@pytest.fixture(scope="module")
def service():
    with Service(SCREEN=SCREEN).running() as service:
        yield service


@pytest.fixture
def recorded(service):
    client = service.client().in_new_session(record=True)
    yield client
    client.request("POST", f"/v1/sessions/{client.session}/end")
