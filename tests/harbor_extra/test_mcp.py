"""Harbor's real class for Claude Code is handed the desktop, though the task names no server."""

import json
from pathlib import Path

from .running import Job, write_task


def test_an_installed_agent_drives_the_desktop_over_mcp_within_the_tasks_hosts(machine, web, tmp_path):
    pressed = web.page("Thank you")
    page = web.page(f"<form action={pressed}><button>Send</button></form>")
    calls = [{"action": "navigate", "url": page}, {"action": "click", "element": {"role": "button", "name": "Send"}}]
    write_task(
        tmp_path / "tasks/send",
        toml='[environment]\nnetwork_mode = "allowlist"\nallowed_hosts = ["shop.test"]',
        setup="install -D -m 755 claude ~/.local/bin/claude",
        files={
            "environment/claude": Path(__file__).with_name("claude_stand_in.py").read_text(),
            "instruction.md": json.dumps(calls),
        },
        solve=None,
        test=f"""
            test -n "$http_proxy"
            until curl -fsS {web.route(lambda it: it.answer("", status=200 if was_pressed() else 404))}; do
              test $SECONDS -lt 45; sleep 0.1
            done
        """,
    )

    def was_pressed():
        return any(pressed.endswith(request.route) for request in web.received)

    options = ["--agent=claude-code", "--model=anthropic/none", "--ak=skip_install=true", "--ek=accept_guard=true"]
    vendor = {"ANTHROPIC_API_KEY": "vendor-key-8c1d", "ANTHROPIC_BASE_URL": web.url("")}
    trial = Job(tmp_path, machine.url, *options, environment=vendor).finish().trial("send")
    assert (trial.reward, trial.error) == (1, None), trial
    steps = trial.read("agent/trajectory.json")["steps"]
    assert [call["function_name"] for step in steps for call in step.get("tool_calls", [])] == ["navigate", "click"]
