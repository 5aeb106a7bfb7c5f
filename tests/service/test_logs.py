import json

from harness.client import Client
from harness.service import TOKENS


def test_the_log_is_json_and_holds_no_secret(make_service):
    service = make_service(LOG="debug", PROXY="http://user:hidden-proxy@127.0.0.1:9").start()
    client = service.client()
    client.act("launch_app", app="mousepad")
    client.act("type", target="desktop", text="hidden-typed", label="hidden-label")
    client.send("key", key="hidden-key")
    client.shell("echo hidden-command $A; cat >&2", env={"A": "hidden-env"}, stdin="hidden-stdin")
    client.put("hidden-path", "hidden-content")
    client.request("POST", "/v1/actions", data='{"text": "hidden-broken')
    client.request("GET", "/v1/hidden-route")
    Client(service.url, "hidden-wrong-token").request("GET", "/v1/health", params={"token": "hidden-query"})
    service.stop()

    log = service.log_file.read_text()
    assert [secret for secret in ["hidden-", *TOKENS.values()] if secret in log] == []
    assert all({"timestamp", "level", "message"} <= json.loads(line).keys() for line in log.splitlines())
    typed = service.logged("request")[1]
    assert (typed["route"], typed["action"], typed["token"], typed["status"]) == ("/v1/actions", "type", "admin", 200)
