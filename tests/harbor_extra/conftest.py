import os

import pytest

from .running import Machine


@pytest.fixture(scope="module", autouse=True)
def needs_root():
    if os.geteuid() != 0:
        pytest.skip("Leases need a separate user for the desktop, and Harbor's paths a mount namespace.")


@pytest.fixture(scope="module")
def machine(needs_root):
    with Machine(NAME="only", LABELS="apps=editor").running() as running:
        yield running
