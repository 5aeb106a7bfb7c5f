"""One machine for the whole folder, which the evals reach with nothing but its lease token."""

import pytest

from gateway.cluster import SECRETS, machine
from harness.service import DESKTOP_USER


@pytest.fixture(scope="package")
def service():
    if not DESKTOP_USER:
        pytest.skip("a lease needs a separate user, which takes root")
    with machine("alpha").running() as service:
        yield service


@pytest.fixture(scope="package", autouse=True)
def environment(service, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DESKHAND_TOKEN", raising=False)
        patch.setenv("DESKHAND_URL", service.url)
        patch.setenv("DESKHAND_LEASE_TOKEN", SECRETS["LEASE_TOKEN"])
        for name in ["XDG_DATA_HOME", "XDG_CACHE_HOME", "INSPECT_LOG_DIR"]:
            patch.setenv(name, str(tmp_path_factory.mktemp("inspect")))
        yield


@pytest.fixture
def maker(service):
    return service.client("LEASE_TOKEN")
