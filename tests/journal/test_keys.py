"""Idempotency-Key."""

from concurrent.futures import ThreadPoolExecutor

from harness.calls import OpenCall, refusal
from harness.waiting import eventually, eventually_equal
from journal.tools import database, outcomes, reconnected, unique


def keyed(client, key, path="/v1/actions", method="POST", **options):
    return client.request(method, path, headers={"Idempotency-Key": key}, **options)


def test_the_same_call_gets_the_first_answer_and_another_is_a_conflict(desktop, probe):
    key, body = unique(), {"action": "type", "text": "a", "capture": {"scale": 0.1}}
    first, second = keyed(desktop, key, json=body), keyed(desktop, key, json=body)
    assert first.ok and first.content == second.content
    assert [response.headers.get("idempotent-replayed") for response in (first, second)] == [None, "true"]
    assert refusal(keyed(desktop, key, json=body | {"text": "b"})) == (409, "conflict")
    assert refusal(keyed(desktop.in_new_session(), key, json=body)) == (409, "conflict")
    assert refusal(keyed(desktop, key, "/v1/exec", json=body)) == (409, "conflict")
    assert probe.state()["text"] == "a"
    assert outcomes(desktop) == [("type", "ok"), ("type", "refused"), ("exec", "refused")]
    refused = desktop.steps()[1]
    assert refused["request"]["text"] == {"withheld": 1} and "another request" in refused["error"]["message"]


def test_calls_at_once_act_once(service, desktop, probe):
    key, body = unique(), {"action": "type", "text": "abcde", "delayMs": 50}
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: keyed(reconnected(service, desktop), key, json=body).content, range(8)))
    assert len(set(answers)) == 1 and probe.state()["text"] == "abcde"


def test_a_keyed_call_goes_on_without_its_client(service, api):
    key = unique()
    body = {"command": f"echo ran >>{key}; until [ -e {key}.go ]; do sleep 0.02; done; echo done"}
    with OpenCall(api, "/v1/exec", body, headers={"Idempotency-Key": key}):
        eventually((service.home / key).exists)
    api.put(f"{key}.go", "")
    assert keyed(api, key, "/v1/exec", json=body).json()["structuredContent"]["stdout"] == "done\n"
    assert api.get(key) == b"ran\n"


def test_an_ended_session_repeats_its_answers_and_runs_nothing_new(api):
    key, unused, body = unique(), unique(), {"command": "date +%N"}
    first = keyed(api, key, "/v1/exec", json=body)
    api.json("POST", f"/v1/sessions/{api.session}/end")
    assert first.ok and keyed(api, key, "/v1/exec", json=body).content == first.content
    assert refusal(keyed(api, unused, "/v1/exec", json=body)) == (409, "conflict")
    assert keyed(api.in_new_session(), unused, "/v1/exec", json=body).ok


def test_a_refusal_leaves_the_key_unused(desktop, probe):
    key = unique()
    for body in [{"action": "kee"}, {"action": "key", "key": "alt+f4"}, {"action": "click", "x": 1, "y": 1}]:
        assert keyed(desktop, key, json=body).status_code in (400, 403)
    assert keyed(desktop, key, json={"action": "key", "key": "a"}).ok and probe.keys() == ["a"]


def test_a_failure_after_input_uses_the_key_up(desktop, probe):
    key, steps = unique(), [{"action": "key", "key": "a"}, {"action": "click", "x": 1, "y": 1}]
    for _ in range(2):
        assert refusal(keyed(desktop, key, json={"action": "batch", "steps": steps})) == (400, "frame_required")
    assert probe.keys() == ["a"]


def test_a_script_that_throws_is_not_run_again(api, web):
    api.act("navigate", url=web.page("<script>runs = 0</script>"))
    key, body = unique(), {"action": "evaluate", "expression": "runs++; throw new Error('no')"}
    assert [refusal(keyed(api, key, json=body)) for _ in range(2)] == [(422, "script_error")] * 2
    assert api.evaluate("runs") == 1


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


def test_a_key_is_one_tokens_and_lasts_a_day(service):
    key, admin, driver = unique(), service.client(), service.client("DRIVE_TOKEN")

    def session_of(client):
        return keyed(client, key, "/v1/sessions", json={}).json()["id"]

    first = session_of(admin)
    assert session_of(driver) != first == session_of(admin)
    for hours, is_kept in [(23, True), (2, False)]:
        with database(service) as connection:
            connection.execute("UPDATE idempotency_keys SET started_ms = started_ms - ?", (hours * 3_600_000,))
        assert (session_of(admin) == first) == is_kept
