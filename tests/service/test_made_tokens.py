import concurrent.futures

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from harness.client import Client
from harness.waiting import eventually


def make(service, name, *features, **fields):
    made = service.client().json("POST", "/v1/tokens", json={"name": name, "features": features, **fields})
    return Client(service.url, made["token"])


def status(api):
    return api.request("GET", "/v1/health").status_code


def test_a_token_has_its_features_and_outlives_a_restart_as_a_hash(make_service):
    service = make_service().start()
    shell, gone = make(service, "shell", "exec.machine"), make(service, "gone", "machine.read")
    service.client().json("DELETE", "/v1/tokens/gone")
    service.stop()
    shell.url = gone.url = service.start().url
    assert shell.shell(f"echo {shell.token}") == shell.token + "\n"
    assert (status(shell), status(gone)) == (403, 401)
    listed = service.client().request("GET", "/v1/tokens")
    assert [(it["name"], it["features"]) for it in listed.json()["tokens"]] == [("shell", ["exec.machine"])]
    stored = [listed.content] + [file.read_bytes() for file in service.data.rglob("*") if file.is_file()]
    assert not any(shell.token.encode() in each for each in stored)


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"name": "admin", "features": ["machine.read"]}, "conflict"),
        ({"name": "a", "features": ["machine.reed"]}, "invalid_request"),
        ({"name": "a", "features": []}, "invalid_request"),
    ],
)
def test_bad_tokens_are_not_made(api, body, code):
    assert api.request("POST", "/v1/tokens", json=body).json()["error"]["code"] == code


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


def test_a_token_expires_with_its_streams(service, api):
    brief = make(service, "brief", "machine.read", ttlSeconds=2)
    assert brief.http.get(brief.url + "/v1/events", headers=brief.headers, timeout=30).ok
    assert status(brief) == 401
    eventually(lambda: "brief" not in [it["name"] for it in api.json("GET", "/v1/tokens")["tokens"]])
