from harness.attached import display, session  # noqa: F401
from harness.probe_fixtures import make_probe, probe  # noqa: F401
