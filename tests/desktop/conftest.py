from harness.probe_fixtures import make_probe, probe  # noqa: F401
