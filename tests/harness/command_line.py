"""Runs `deskhand` commands that end by themselves."""

import subprocess

from harness.service import BINARY


def run(service, command):
    """With the flags and variables of a machine that need not be started."""
    words = [BINARY, command, *service.flags]
    return subprocess.run(words, env=service.environment, capture_output=True, text=True, timeout=60)


def refused_start(service):
    """What a start that must fail says last."""
    ended = run(service, "serve")
    assert ended.returncode in (1, 2), ended.stderr
    return "\n".join(line for line in ended.stderr.splitlines() if not line.startswith("{"))


def settings_file(service, text):
    path = service.folder / "settings.toml"
    path.write_text(text)
    service.environment["DESKHAND_CONFIG"] = str(path)
    return path
