import concurrent.futures

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from harness.client import Client
from harness.waiting import eventually


def make(service, name, *features, **fields):
    made = service.client().json("POST", "/v1/tokens", json={"name": name, "features": features, **fields})
    return Client(service.url, made["token"])


def test_revoking_ends_streams_calls_commands_and_tickets(service, api):
    agent = make(service, "agent", "machine.drive", "exec.machine").in_new_session()
    agent.exec("echo $$ > agent.pid; exec sleep 100", background=True)
    eventually(lambda: (service.home / "agent.pid").exists() and (service.home / "agent.pid").read_text())
    pid = int((service.home / "agent.pid").read_text())
    events = agent.http.get(agent.url + "/v1/events", headers=agent.headers, stream=True, timeout=30)
    live = f"ws{agent.url[4:]}/v1/live?ticket=" + agent.json("POST", "/v1/live/tickets")["ticket"]
    with connect(live, proxy=None) as viewer, concurrent.futures.ThreadPoolExecutor() as pool:
        assert viewer.recv(30).startswith(b"RFB")
        waiting = pool.submit(agent.send, "wait", durationMs=30_000)
        eventually(lambda: api.json("GET", f"/v1/sessions/{agent.session}")["stepCount"] == 2)
        api.json("DELETE", "/v1/tokens/agent")
        assert waiting.result().code == "unauthorized"
        with pytest.raises(ConnectionClosed, match="revoked"):
            viewer.recv(30)
    assert events.content.startswith(b"id:")
    eventually(lambda: not api.exec(f"kill -0 {pid}")["ok"])
    assert (
        api.request("GET", live.split(agent.url[4:])[1].split("?")[0], params={"ticket": live[-43:]}).status_code == 401
    )
    assert api.json("GET", f"/v1/sessions/{agent.session}")["outcome"] == "revoked"
    namesake = make(service, "agent", "machine.read")
    assert namesake.json("GET", "/v1/sessions")["sessions"] == []
