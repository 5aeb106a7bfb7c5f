"""Harbor's validator judges `export?format=atif`."""

import io
import zipfile

from PIL import Image

from harness.client import Client
from providers.turns import computer

from .running import validated


def exported(maker, session, folder):
    response = maker.request("GET", f"/v1/sessions/{session}/export", params={"format": "atif"})
    assert response.ok, response.text
    zipfile.ZipFile(io.BytesIO(response.content)).extractall(folder)
    return validated(folder / "trajectory.json")


def test_a_session_with_pictures_thoughts_a_batch_and_a_failure_is_valid(machine, web, tmp_path):
    maker = machine.client("LEASE_TOKEN")
    lease = maker.json("POST", "/v1/leases", json={"waitMs": 60_000})
    holder = Client(machine.url, lease["token"]).in_new_session(record=True, task="Sign the form")
    agent = Client(machine.url, lease["agentToken"])
    holder.shell("echo set-up-only")
    assert exported(maker, holder.session, tmp_path / "before")["steps"]

    agent.act("navigate", url=web.page("<input aria-label=Name><button>Sign</button>"), capture=True)
    fill = {"action": "fill", "element": {"role": "textbox", "name": "Name"}, "value": "Zoë"}
    agent.act("batch", steps=[fill, {"action": "click", "element": {"role": "button", "name": "Sign"}}])
    agent.refused("no_match", "click", element={"role": "button", "name": "Absent"}, waitMs=0)
    turn = [{"type": "text", "text": "I should look again."}, computer("screenshot")]
    assert agent.json("POST", "/v1/providers/anthropic", json={"content": turn})["deskhand"]["ok"]
    maker.json("DELETE", f"/v1/leases/{lease['id']}")

    trajectory = exported(maker, holder.session, tmp_path / "after")
    steps = [step for step in trajectory["steps"] if step["source"] == "agent"]
    calls = [call for step in steps for call in step.get("tool_calls", [])]
    results = [result for step in steps for result in step.get("observation", {}).get("results", [])]
    assert (calls[0]["function_name"], calls[-1]["function_name"]) == ("navigate", "screenshot")
    assert [call["tool_call_id"] for call in calls] == [result["source_call_id"] for result in results]
    assert "Zoë" in str(calls) and "Absent" in str(calls) and "no_match" in str(results)
    assert "I should look again." in str(steps) and "set-up-only" not in str(trajectory)
    parts = [part for result in results if isinstance(result["content"], list) for part in result["content"]]
    pictures = [part["source"] for part in parts if part["type"] == "image"]
    assert len(pictures) >= 2
    for picture in pictures:
        assert Image.open(tmp_path / "after" / picture["path"]).get_format_mimetype() == picture["media_type"]
