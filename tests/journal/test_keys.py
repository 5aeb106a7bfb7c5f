"""Idempotency-Key."""

from harness.calls import OpenCall, refusal
from harness.waiting import eventually, eventually_equal
from journal.tools import outcomes, unique


def keyed(client, key, path="/v1/actions", method="POST", **options):
    return client.request(method, path, headers={"Idempotency-Key": key}, **options)


def test_a_keyed_call_goes_on_without_its_client(service, api):
    key = unique()
    body = {"command": f"echo ran >>{key}; until [ -e {key}.go ]; do sleep 0.02; done; echo done"}
    with OpenCall(api, "/v1/exec", body, headers={"Idempotency-Key": key}):
        eventually((service.home / key).exists)
    api.put(f"{key}.go", "")
    assert keyed(api, key, "/v1/exec", json=body).json()["structuredContent"]["stdout"] == "done\n"
    assert api.get(key) == b"ran\n"


def test_a_file_is_put_once(api):
    key, content = unique(), b"x" * 3_000_000

    def put(data):
        return keyed(api, key, "/v1/files", "PUT", params={"path": key}, data=data)

    unfinished = {"Idempotency-Key": key, "Content-Length": "100"}
    with OpenCall(api, f"/v1/files?path={key}", b"half", "PUT", unfinished):
        eventually_equal(lambda: outcomes(api), [("put_file", "running")])
    first = put(content)
    api.put(key, "changed")
    assert first.ok and put(content).content == first.content
    assert refusal(put(content + b"y")) == (409, "conflict") and api.get(key) == b"changed"
