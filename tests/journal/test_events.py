"""The stream of events, and what each token may see."""

from harness.calls import OpenCall, refusal
from harness.client import Client
from harness.contract import OPENAPI
from journal.tools import Events, end, info, path_of


def mark(client, *labels):
    for label in labels:
        client.act("screens", label=label)


def test_sessions_and_steps_come_in_order(service):
    with Events(service.client()) as events:
        client = service.client().in_new_session(label="run")
        kind, session = events.next()
        assert (kind, session["id"], session.get("endedAt")) == ("session", client.session, None)
        mark(client, "line\r\nbreak\u2028")
        client.refused("invalid_request", "nothing")
        ended = end(client, outcome="passed")
        assert [events.next() for _ in range(3)] == [*(("step", step) for step in client.steps()), ("session", ended)]


def test_a_stream_resumes_with_nothing_lost_or_doubled(api):
    other, labels = api.in_new_session(), [str(number) for number in range(70)]
    with Events(api, session=api.session) as events:
        start = events.last_id
    for label in labels:
        mark(api, label)
        mark(other, "other")
    with Events(api, after=start, session=api.session) as events:
        assert events.labels(33) == labels[:33]
    with Events(api, after=events.last_id, session=api.session) as events:
        mark(api, "new")
        assert events.labels(38) == [*labels[33:], "new"]


def test_an_id_that_is_unknown(api):
    assert refusal(api.request("GET", "/v1/events", headers={"Last-Event-ID": "x"})) == (400, "invalid_request")
    with Events(api, after="9" * 15) as events:
        mark(api, "next")
        assert events.labels(1) == ["next"]


def test_a_reader_that_stops_holds_up_nobody_and_loses_nothing(api):
    # Together they are more than the sockets' buffers take.
    outputs = [f"{number:030000}" for number in range(100)]
    with Events(api) as stopped, OpenCall(api, "/v1/events", b"", "GET"), Events(api) as reading:
        for number, output in enumerate(outputs):
            api.shell(f"printf %030000d {number}; printf %030000d 0 >&2")
            assert reading.next()[1]["result"]["stdout"] == output
        assert [stopped.next()[1]["result"]["stdout"] for _ in outputs] == outputs


def test_a_token_hears_only_of_its_own(service):
    reader, driver = service.client("READ_TOKEN").in_new_session(), service.client("DRIVE_TOKEN").in_new_session()
    with Events(reader) as own, Events(service.client()) as everyones:
        mark(driver, "theirs")
        mark(reader, "mine")
        assert own.labels(1) == ["mine"] and everyones.labels(2) == ["theirs", "mine"]
    with Events(reader, after="0") as own:
        assert own.next()[1]["id"] == reader.session


def test_each_route_hides_what_is_another_tokens(service):
    owner = service.client("READ_TOKEN").in_new_session(record=True)
    owner.act("screenshot", target="desktop", scale=0.1)
    video, (shot,) = info(owner)["videos"][0]["name"], owner.steps()[0]["pictures"]
    calls = [("GET", f"/v1/events?session={owner.session}", None), ("POST", "/v1/replay", {"session": owner.session})]
    bodies = {"/v1/sessions/{id}/score": {"score": 1}, "/v1/sessions/{id}/notes": {"kind": "info", "text": "a"}}
    for pattern, item in OPENAPI["paths"].items():
        if pattern.startswith(("/v1/sessions/{", "/v1/recordings/")):
            path = pattern.format(id=owner.session if "sessions" in pattern else video, name=shot)
            calls += [(method.upper(), path, bodies.get(pattern)) for method in item if method != "delete"]
    assert len(calls) >= 10
    other = service.client("DRIVE_TOKEN").in_new_session()
    for method, path, body in calls:
        assert refusal(other.request(method, path, json=body)) == (404, "not_found"), path
        if not path.endswith(("/end", "/score", "/notes")):
            with service.client().request(method, path, json=body, stream=True) as response:
                assert response.ok, path
    assert refusal(other.request("GET", path_of(other, f"/pictures/{shot}"))) == (404, "not_found")
    assert refusal(other.request("GET", path_of(other, "/pictures/..%2Fjournal.sqlite"))) == (404, "not_found")
    assert all(owner.session not in other.request("GET", path).text for path in ["/v1/sessions", "/v1/recordings"])
    # One who reviews a session can still neither act in it nor end it.
    reviewer = Client(service.url, service.client().token, owner.session)
    reviewer.refused("not_found", "screens")
    assert refusal(reviewer.request("POST", path_of(owner, "/end"))) == (404, "not_found")
    assert end(owner)["stepCount"] == 1
