import pytest

from harness.probe import Probe
from harness.service import Service


@pytest.fixture(scope="package")
def machine():
    """Its caps are far below what the vendors' tools may ask for."""
    with Service(MAX_DURATION_MS=300, MAX_HOLD_MS=300).running() as service:
        yield service


@pytest.fixture(scope="module")
def service(machine):
    return machine


@pytest.fixture
def probe(service):
    probe = Probe(service.client())
    yield probe
    service.client().act("release_all", settleMs=0)
    probe.close()
