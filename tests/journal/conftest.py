import pytest

from harness.probe_fixtures import make_probe, probe  # noqa: F401
from journal.tools import SCREEN


@pytest.fixture(scope="module")
def machine_settings():
    return {"SCREEN": SCREEN}


@pytest.fixture
def recorded(service):
    client = service.client().in_new_session(record=True)
    yield client
    client.request("POST", f"/v1/sessions/{client.session}/end")
