"""What is kept, for how long, and how it is paged."""

from harness.calls import refusal
from harness.waiting import eventually, eventually_equal
from journal import tools
from journal.tools import SCREEN, count, database, end, info, path_of


def is_gone(client, path):
    return client.request("GET", path).status_code == 404


def test_by_age(make_service):
    hour = 3_600_000
    # The shortest of the times sets how often the journal is swept.
    service = make_service(SCREEN=SCREEN, KEEP_SESSIONS_MS=48 * hour, KEEP_RECORDINGS_MS=4000).start()
    old, young, idle, lasting = (service.client().in_new_session(record=True) for _ in range(4))
    clip = young.act("record", durationMs=100)["url"]
    assert young.request("GET", clip).ok
    for client in [old, young, idle, lasting]:
        client.act("screenshot", target="desktop", scale=0.1)
    old_video, young_video = (end(client)["videos"][0] for client in [old, young])
    lasting.act("screens")
    with database(service) as connection:
        for table, column, rows, value, hours in [
            ("sessions", "ended_ms", "id", old.session, 49),
            ("sessions", "ended_ms", "id", young.session, 47),
            ("sessions", "last_step_ms", "id", idle.session, 25),
            ("sessions", "started_ms", "id", lasting.session, 99),
            ("steps", "started_ms", "id", lasting.steps()[0]["id"], 49),
        ]:
            connection.execute(f"UPDATE {table} SET {column} = {column} - ? WHERE {rows} = ?", (hours * hour, value))
    eventually(lambda: is_gone(old, path_of(old)) and is_gone(young, clip))
    eventually(lambda: info(idle)["outcome"] == "abandoned" and info(idle)["videos"][0]["durationMs"])
    eventually_equal(lambda: tools.outcomes(lasting), [("screens", "ok")])
    assert len(young.steps()) == 2 and young.request("GET", young_video["url"]).ok
    left = {path.name for path in (service.data / "recordings").iterdir()}
    assert len(left) == 3 and old_video["name"] not in left


def test_by_size_the_oldest_go_first(make_service):
    service = make_service(SCREEN=SCREEN, MAX_STORE_BYTES=2 << 20).start()
    clients = [service.client().in_new_session() for _ in range(4)]

    def fill(client, steps):
        for _ in range(steps):
            client.shell("printf %030000d 0; printf %020000d 0 >&2")

    for client in clients[:3]:
        fill(client, 9)
        end(client)
    eventually(lambda: is_gone(clients[0], path_of(clients[0])))
    assert len(clients[2].steps()) == 9

    fill(clients[3], 60)
    newest = clients[3].steps()[-1]
    eventually(lambda: is_gone(clients[2], path_of(clients[2])) and info(clients[3])["stepCount"] < 27)
    assert clients[3].steps()[-1] == newest
    eventually(lambda: (service.data / "journal.sqlite").stat().st_size < 3.5 * (1 << 20))

    with database(service) as connection:
        connection.execute(
            """WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 60000)
               INSERT INTO events (kind, session, step) SELECT 'step', ?, 1 FROM numbers""",
            (clients[0].session,),
        )
    fill(clients[3], 1)
    eventually(lambda: count(service, "events") < 50_000)


def test_only_the_newest_200_pictures_of_other_sessions_are_kept(service, desktop, recorded):
    shot = {"action": "screenshot", "target": "desktop", "region": {"x": 0, "y": 0, "width": 8, "height": 8}}
    shot |= {"frame": "screen"}
    recorded.act(**shot)
    for _ in range(10):
        desktop.act("batch", steps=[shot] * 21)

    def kept(client):
        names = [name for step in client.steps() for name in step.get("pictures", [])]
        return [not is_gone(client, path_of(client, f"/pictures/{name}")) for name in names]

    assert kept(desktop) == [False] * 10 + [True] * 200 and kept(recorded) == [True]
    assert len(list((service.data / "pictures").iterdir())) == 200 + len(tools.pictures_named_by(recorded.steps()))


def test_sessions_come_in_pages(service):
    client = service.client("READ_TOKEN")
    made = [client.in_new_session().session for _ in range(6)]
    first = client.json("GET", "/v1/sessions", params={"limit": 3})
    client.in_new_session()
    second = client.json("GET", "/v1/sessions", params={"limit": 3, "before": first["next"]})
    assert [each["id"] for each in first["sessions"] + second["sessions"]] == made[::-1] and not second.get("next")


def test_a_session_of_100_000_steps(service, api):
    api.act("screens")
    tools.copy_last_step(service, api.session, 99_998)
    api.refused("invalid_request", "nothing")
    (failure,) = api.steps(failed="true")
    last = int(failure["id"])
    assert info(api)["stepCount"] == 100_000

    def page(**query):
        found = api.json("GET", path_of(api, "/steps"), params=query)
        return [int(step["id"]) for step in found["steps"]], found.get("next")

    assert page() == (list(range(last - 99_999, last - 99_799)), str(last - 99_800))
    assert page(after=last - 50_000, limit=2) == ([last - 49_999, last - 49_998], str(last - 49_998))
    assert page(after=last - 2, limit=2) == ([last - 1, last], None) and page(after=last) == ([], None)
    for query in [{"limit": 0}, {"limit": 1001}, {"after": "x"}, {"offset": 1}]:
        assert refusal(api.request("GET", path_of(api, "/steps"), params=query)) == (400, "invalid_request")
    api.json("DELETE", path_of(api))
    assert count(service, "steps WHERE session = ?", api.session) == 0
