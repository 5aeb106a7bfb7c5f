"""Writing and deleting files obeys a takeover and approvals."""

from harness import mcp_client
from harness.calls import refusal
from harness.client import Client
from harness.waiting import eventually, eventually_equal
from people.supervising import Person, new_agent


def changes(agent):
    """The errors of a write and of a delete."""
    put = agent.request("PUT", "/v1/files", params={"path": "kept/a.txt"}, data=b"changed")
    return [
        it.json().get("error")
        for it in (put, agent.request("DELETE", "/v1/files", params={"path": "kept", "recursive": "true"}))
    ]


def test_a_takeover_stops_changes_and_not_reads(person, agent):
    agent.put("kept/a.txt", "a")
    person.take_control()
    assert [error["code"] for error in changes(agent)] == ["human_active"] * 2
    with mcp_client.connected(agent) as client:
        assert client.call_tool("write_file", {"path": "kept/a.txt", "content": "changed"}).is_error
    assert agent.get("kept/a.txt") == b"a"
    person.hand_back()
    assert changes(agent) == [None, None]


def test_an_upload_that_a_takeover_overtakes_replaces_nothing(service, person, agent):
    def body():
        yield b"changed"
        eventually(lambda: watcher.steps()[-1]["status"] == "running")
        person.take_control()
        yield b"more"

    watcher = Client(agent.url, agent.token, agent.session)
    agent.put("slow/a.txt", "a")
    assert refusal(agent.request("PUT", "/v1/files?path=slow/a.txt", data=body())) == (409, "human_active")
    eventually_equal(lambda: [path.name for path in (service.home / "slow").iterdir()], ["a.txt"])
    assert agent.get("slow/a.txt") == b"a"


def test_changes_need_an_approval_that_gives_no_shell(make_service):
    service = make_service(ACCESS="asks").start()
    person, agent = Person(service.client()), new_agent(service.client())
    assert [error["code"] for error in changes(agent)] == ["approval_required"] * 2
    (asked,) = person.pending(agent)
    assert (asked["kind"], asked["summary"]) == ("files", 'put_file "kept/a.txt"')
    assert not (service.home / "kept").exists()
    person.client.json("POST", f"/v1/approvals/{asked['id']}", json={"answer": "session"})
    assert changes(agent) == [None, None]
    assert agent.exec("true").code == "approval_required"
