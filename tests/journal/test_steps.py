"""Each call is one step, whatever becomes of it."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness.calls import OpenCall, open_act, refusal
from harness.pictures import BLUE, GREEN, RED
from harness.waiting import eventually, eventually_equal
from journal.tools import count, end, export, info, lines_of, outcomes, path_of, picture, unzipped

NOWHERE = {"element": {"name": "No such thing"}, "waitMs": 0}


def act(**body):
    return {"method": "POST", "path": "/v1/actions", "json": body}


def run(**body):
    return {"method": "POST", "path": "/v1/exec", "json": body}


def transfer(method, path, **more):
    return {"method": method, "path": "/v1/files", "params": {"path": path}, **more}


CALLS = [
    (act(action="windows"), "action", "windows", "ok"),
    (act(action="move", x=5, y=5, frame="screen"), "action", "move", "ok"),
    (act(action="click", **NOWHERE), "action", "click", "failed"),
    (act(action="key", key="alt+f4"), "action", "key", "refused"),
    (act(action="click", x=1, y=1), "action", "click", "refused"),
    (act(action="click", colour="red"), "action", "click", "refused"),
    (act(action="clik"), "action", "unknown", "refused"),
    (act(action="windows", uri="elsewhere://"), "action", "windows", "refused"),
    (
        act(action="batch", steps=[{"action": "windows"}, {"action": "key", "key": "alt+f4"}]),
        "action",
        "batch",
        "refused",
    ),
    (act(action="windows") | {"headers": {"X-Deskhand-Machine": "elsewhere"}}, "action", "windows", "refused"),
    (act(action="windows") | {"headers": {"Idempotency-Key": "k" * 300}}, "action", "windows", "refused"),
    (act(action="windows", label="x" * 3_000_000), "action", "unknown", "refused"),
    ({"method": "POST", "path": "/v1/actions", "data": "{not json"}, "action", "unknown", "refused"),
    ({"method": "POST", "path": "/v1/actions", "data": "[1]"}, "action", "unknown", "refused"),
    ({"method": "GET", "path": "/v1/screenshot", "params": {"scale": 0.1}}, "action", "screenshot", "ok"),
    ({"method": "GET", "path": "/v1/screenshot", "params": {"scale": "big"}}, "action", "screenshot", "refused"),
    (run(command="true"), "command", "exec", "ok"),
    (run(command="exit 3"), "command", "exec", "failed"),
    (run(command="sleep 9", timeoutMs=50), "command", "exec", "failed"),
    (run(command="true", background=True), "command", "exec", "ok"),
    (run(command="reboot --help"), "command", "exec", "refused"),
    (run(comand="true"), "command", "exec", "refused"),
    ({"method": "DELETE", "path": "/v1/exec/none"}, "command", "cancel_exec", "refused"),
    (transfer("PUT", "a.txt", data="a"), "file", "put_file", "ok"),
    (transfer("GET", "a.txt"), "file", "get_file", "ok"),
    (transfer("DELETE", "a.txt"), "file", "delete_file", "ok"),
    (transfer("GET", "a.txt"), "file", "get_file", "refused"),
    (transfer("GET", "../log"), "file", "get_file", "refused"),
    ({"method": "PUT", "path": "/v1/storage-state", "json": {"cookies": 1}}, "browser", "put_storage_state", "refused"),
    ({"method": "GET", "path": "/v1/cdp"}, "browser", "connect_cdp", "refused"),
]


def test_each_call_and_refusal_is_one_step(desktop):
    for number, (call, *expected) in enumerate(CALLS):
        response = desktop.request(**call)
        (step,) = desktop.steps()[number:]
        assert [step["kind"], step["action"], step["status"]] == expected, str(call)[:200]
        assert step.get("error", {}).get("code") == (None if response.ok else response.json()["error"]["code"])
        assert step["door"] == "rest" and step["durationMs"] >= 0 and step["session"] == desktop.session
    failures = [step for step in desktop.steps() if step["status"] != "ok"]
    assert desktop.steps(failed="true", limit=3) == failures
    assert (info(desktop)["stepCount"], info(desktop)["failureCount"]) == (len(CALLS), len(failures))


def test_a_missing_feature_is_a_step_of_that_token(service):
    reader = service.client("READ_TOKEN").in_new_session()
    for call in [act(action="key", key="a"), run(command="true"), transfer("PUT", "b", data="b")]:
        assert refusal(reader.request(**call)) == (403, "feature_required")
    assert outcomes(reader) == [("key", "refused"), ("exec", "refused"), ("put_file", "refused")]
    assert {step["token"] for step in reader.steps()} == {reader.health()["token"]["name"]}


def test_a_call_in_an_ended_session_is_a_step_of_the_default_one(service):
    client = service.client("DRIVE_TOKEN").in_new_session()
    end(client)
    client.refused("conflict", "windows")
    (default,) = [each for each in client.json("GET", "/v1/sessions")["sessions"] if each["label"] == "default"]
    assert (info(client)["stepCount"], default["stepCount"], default["failureCount"]) == (0, 1, 1)


def test_a_step_has_the_request_and_the_result(desktop):
    result = desktop.send("move", x=7, y=9, frame="screen", label="<b>Жук</b>")
    (step,) = desktop.steps()
    assert step["request"] == {"action": "move", "x": 7, "y": 9, "frame": "screen", "label": "<b>Жук</b>"}
    assert (step["label"], step["text"], step["target"]) == ("<b>Жук</b>", result.text, "desktop")
    assert step["result"]["after"] == result["after"] and "before" not in step


def test_a_batch_is_a_step_and_so_is_each_of_its_steps_that_ran(desktop):
    steps = [{"action": "screenshot", "scale": 0.1}, {"action": "click", **NOWHERE}, {"action": "windows"}]
    result = desktop.refused("no_match", "batch", steps=steps)
    assert outcomes(desktop) == [("batch", "failed"), ("screenshot", "ok"), ("click", "failed")]
    batch, shot, click = desktop.steps()
    assert shot["parent"] == click["parent"] == batch["id"] and "pictures" not in batch
    assert desktop.request("GET", path_of(desktop, f"/pictures/{shot['pictures'][0]}")).content == result.pictures[0]
    assert info(desktop)["failureCount"] == 1


@pytest.mark.parametrize(
    ("path", "body", "more"),
    [
        ("/v1/actions", {"action": "wait", "durationMs": 30_000}, {}),
        ("/v1/exec", {"command": "sleep 30"}, {}),
        ("/v1/files?path=half", b"half", {"method": "PUT", "headers": {"Content-Length": "100"}}),
    ],
)
def test_a_step_is_there_while_it_runs_and_is_closed_when_its_client_leaves(api, path, body, more):
    with OpenCall(api, path, body, **more):
        eventually_equal(lambda: [step["status"] for step in api.steps()], ["running"])
    eventually(lambda: api.steps()[0].get("error"), limit=10)
    assert (info(api)["stepCount"], info(api)["failureCount"]) == (1, 1)


def test_a_recorded_act_has_its_pictures_and_what_it_hit(recorded, probe):
    recorded.act("click", target="desktop", settleMs=5000, **probe.at("button"))
    (step,) = recorded.steps()
    before, after = (
        picture(recorded.request("GET", path_of(recorded, f"/pictures/{step[when]}")).content)
        for when in ["before", "after"]
    )
    places = [tuple(probe.point(widget)) for widget in ["pad", "button", "lamp"]]
    assert [before.getpixel(place) for place in places] == [BLUE, GREEN, (0, 0, 0)]
    assert after.getpixel(places[2]) == RED
    assert tuple(step["hits"][0]["point"].values()) == places[1] and step["window"]["title"] == "Probe"


def test_deep_or_huge_values_leave_the_session_readable(api):
    for depth in [40, 125, 126]:
        nested = json.loads("[" * depth + "]" * depth)
        api.refused("invalid_request", "windows", extra=nested)
        assert refusal(api.request("POST", "/v1/sessions", json={"metadata": {"a": nested}}))[0] == 400
    api.refused("invalid_request", "windows", extra=[[[""] * 100] * 100] * 30)
    api.shell("seq 100000")
    api.act("navigate", url="about:blank")
    for depth in [40, 124, 126, 200]:
        api.send("evaluate", expression=f"JSON.parse('['.repeat({depth}) + ']'.repeat({depth}))")
    assert len(lines_of(unzipped(export(api)))) == 11
    assert len(json.dumps(api.steps())) < 200_000


def test_deleting_takes_the_steps_and_files_too(service, recorded):
    recorded.act("move", target="desktop", x=9, y=9, frame="screen", capture=True)
    clip = recorded.act("record", durationMs=100)["url"]
    names = [name.split("/")[1] for name in unzipped(export(recorded)) if name.startswith(("pictures/", "videos/"))]
    stored = lambda: [name for name in names if list(service.data.glob(f"*/{name}"))]  # noqa: E731
    assert len(stored()) == len(names) >= 4
    assert service.client().json("DELETE", path_of(recorded))["deleted"]
    for method, path in [("GET", path_of(recorded, "/steps")), ("GET", clip), ("DELETE", path_of(recorded))]:
        assert refusal(recorded.request(method, path)) == (404, "not_found")
    recorded.refused("not_found", "windows")
    assert stored() == [] and count(service, "steps WHERE session = ?", recorded.session) == 0


def test_a_call_that_outlasts_its_deleted_session_leaves_nothing_behind(service, desktop, probe):
    steps = [{"action": "wait", "until": {"title": "Question"}, "durationMs": 30_000}]
    steps += [{"action": "screenshot", "scale": 0.1}]
    with open_act(desktop, "batch", steps=steps) as call:
        eventually(lambda: len(desktop.steps()) == 2)
        desktop.json("DELETE", path_of(desktop))
        service.client().act("click", target="desktop", **probe.at("ask"))
        assert call.answer()["structuredContent"]["completed"] == 2
    assert [count(service, f"{table} WHERE session = ?", desktop.session) for table in ["steps", "files"]] == [0, 0]


def test_metrics_count_the_steps(service, api):
    def samples():
        families = text_string_to_metric_families(service.client("READ_TOKEN").request("GET", "/metrics").text)
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}

    before = samples()
    for _ in range(3):
        api.act("screens")
    api.refused("invalid_request", 'odd"\nname')
    now = samples()
    grown = {key: value - before.get(key, 0) for key, value in now.items()}
    assert grown["deskhand_steps_total", "screens", "ok"] == 3
    assert grown["deskhand_step_duration_seconds_bucket", "screens", "+Inf"] == 3
    assert grown["deskhand_step_duration_seconds_count", "screens"] == 3
    assert grown["deskhand_steps_total", "unknown", "refused"] == grown["deskhand_errors_total", "invalid_request"] == 1
    assert now["deskhand_ready",] == 1 and now["deskhand_store_bytes",] > 0 and now["deskhand_acts_queued",] == 0
