"""Each call is one step, whatever becomes of it."""

import json

import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness.calls import OpenCall, refusal
from harness.pictures import BLUE, GREEN, RED
from harness.waiting import eventually, eventually_equal
from journal.tools import count, export, info, lines_of, path_of, picture, unzipped


def act(**body):
    return {"method": "POST", "path": "/v1/actions", "json": body}


def run(**body):
    return {"method": "POST", "path": "/v1/exec", "json": body}


def transfer(method, path, **more):
    return {"method": method, "path": "/v1/files", "params": {"path": path}, **more}


CALLS = [
    (act(action="windows"), "action", "windows", "ok"),
    (run(command="true"), "command", "exec", "ok"),
    (run(command="exit 3"), "command", "exec", "failed"),
    (run(command="sleep 9", timeoutMs=50), "command", "exec", "failed"),
    (run(command="true", background=True), "command", "exec", "ok"),
    (run(command="reboot --help"), "command", "exec", "refused"),
    (transfer("PUT", "a.txt", data="a"), "file", "put_file", "ok"),
    (transfer("GET", "a.txt"), "file", "get_file", "ok"),
    (transfer("DELETE", "a.txt"), "file", "delete_file", "ok"),
    (transfer("GET", "a.txt"), "file", "get_file", "refused"),
    (transfer("GET", "../log"), "file", "get_file", "refused"),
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


@pytest.mark.parametrize(
    ("path", "body", "more"),
    [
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
    api.shell("seq 100000")
    api.act("navigate", url="about:blank")
    for depth in [40, 124, 126, 200]:
        api.send("evaluate", expression=f"JSON.parse('['.repeat({depth}) + ']'.repeat({depth}))")
    assert len(lines_of(unzipped(export(api)))) == 7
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
