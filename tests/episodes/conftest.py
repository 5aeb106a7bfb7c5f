import pytest

from harness.service import Service

LEASE_TOKEN = "lease-secret-51aa"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A machine whose hook leaves a line in the home at each start."""
    service = Service(LEASE_TOKEN=LEASE_TOKEN, MAX_SNAPSHOT_BYTES=100_000_000)
    (service.folder / "hooks").mkdir()
    (service.folder / "hooks/count").write_text("echo ran >> ~/hook-runs")
    service.environment["DESKHAND_HOOKS"] = str(service.folder / "hooks")
    with service.running():
        yield service
