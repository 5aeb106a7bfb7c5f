"""Harbor's real class for Claude Code is handed the desktop, though the task names no server."""

import json
from pathlib import Path

from .running import Job, write_task


def test_an_installed_agent_drives_the_desktop_over_mcp_within_the_tasks_hosts(machine, web, tmp_path):
    sent = web.page("Thank you", "/sent")
    calls = [
        {"action": "navigate", "url": web.page("Elsewhere", "/elsewhere", host="other.test")},
        {"action": "navigate", "url": web.page(f"<form action={sent}><button>Send</button></form>")},
        {"action": "click", "element": {"role": "button", "name": "Send"}},
        {"action": "wait_for_text", "text": "Thank you"},
    ]
    stand_in = Path(__file__).with_name("claude_stand_in.py").read_text()
    write_task(
        tmp_path / "tasks/send",
        toml='[environment]\nnetwork_mode = "allowlist"\nallowed_hosts = ["shop.test"]',
        setup="install -D -m 755 claude ~/.local/bin/claude",
        files={"environment/claude": stand_in, "instruction.md": json.dumps(calls)},
    )
    options = ["--agent=claude-code", "--model=anthropic/none", "--ak=skip_install=true", "--ek=accept_guard=true"]
    vendor = {"ANTHROPIC_API_KEY": "vendor-key-8c1d", "ANTHROPIC_BASE_URL": web.url("")}
    trial = Job(tmp_path, machine.url, *options, environment=vendor).finish().trial("send")

    assert trial.error is None, trial
    assert (len(web.requests_to("/sent")), len(web.requests_to("/elsewhere"))) == (1, 0)
    steps = [step for step in trial.read("agent/trajectory.json")["steps"] if step.get("tool_calls")]
    assert [step["tool_calls"][0]["function_name"] for step in steps] == [call["action"] for call in calls]
    assert "host_denied" in json.dumps(steps[0]["observation"])
