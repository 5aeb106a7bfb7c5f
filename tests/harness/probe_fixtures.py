import pytest

from harness.probe import Probe


@pytest.fixture
def make_probe(service):
    """Opens windows that log their input, each from its own process."""
    made = []

    def make(*arguments):
        made.append(Probe(service.client(), *arguments))
        return made[-1]

    yield make
    service.client().act("release_all", settleMs=0)
    for probe in made:
        probe.close()


@pytest.fixture
def probe(make_probe):
    return make_probe()
