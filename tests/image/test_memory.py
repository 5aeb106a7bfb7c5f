"""A container with a memory limit."""

from harness.waiting import eventually

LIMIT = 1 << 30
HOARD = "setInterval(() => (window.kept ??= []).push(new Uint8Array(64 << 20).fill(1)), 50); null"


def test_health_and_errors_tell_of_memory(docker_run):
    api = docker_run(f"--memory={LIMIT}", f"--memory-swap={LIMIT}").client().in_new_session()
    memory = api.health()["memory"]
    assert 0 < memory["usedBytes"] < memory["limitBytes"] == LIMIT

    api.act("navigate", url="data:text/html,Hoarding")
    api.evaluate(HOARD)
    crashed = eventually(lambda: api.refused("no_page", "read_text"), 120)
    assert "ran out of memory" in crashed.text and crashed.error["details"]["cause"] == "memory"
    api.act("navigate", url="data:text/html,Again")
    assert api.act("read_text")["text"] == "Again"
