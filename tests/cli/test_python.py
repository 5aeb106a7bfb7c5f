"""The Python client, against the real service and against servers that lose or invent answers."""

import asyncio
import json
import pickle
import zipfile

import pytest

import deskhand
from deskhand import AsyncClient, Client

FORM = "<title>Form</title><label>Name <input id=who></label><button onclick=this.append('!')>Go</button>"
DONE = {"content": [{"type": "text", "text": "Done."}], "structuredContent": {"ok": True}, "isError": False}


@pytest.fixture
def client(service):
    with Client(service.url, service.client().token) as client:
        yield client


@pytest.fixture
def scripted(web):
    """A client whose calls get these (status, body) answers in turn."""

    def make(*answers, path="/v1/actions", **options):
        left = list(answers)

        def answer(request):
            status, body = left.pop(0)
            request.answer(body if isinstance(body, str) else json.dumps(body), status)

        web.route(answer, "/prefix" + path)
        return Client(web.url("/prefix"), "token", **options)

    return make


def keys(web):
    return [request.headers["Idempotency-Key"] for request in web.received]


def test_a_session_drives_exports_and_replays(client, web, tmp_path):
    with client.session(label="Form", record=True) as session:
        assert session.navigate(web.page(FORM)).data["httpStatus"] == 200
        session.fill("Grüße", element={"role": "textbox", "name": "Name"}, settle_ms=0)
        session.click(selector="button", capture=True).save(tmp_path / "after.png")
        session.drag(from_={"selector": "button"}, to={"selector": "input"})
        assert session.read_text(selector="button")["text"] == "Go!"
    assert (tmp_path / "after.png").read_bytes().startswith(b"\x89PNG")
    assert session.info()["outcome"] == "passed" and next(client.sessions())["id"] == session.id
    assert [step["action"] for step in session.steps()] == ["navigate", "fill", "click", "drag", "read_text"]
    export = session.export(tmp_path / "new/form.zip")
    assert "steps.jsonl" in zipfile.ZipFile(export).namelist()
    for replay in [lambda: client.replay(export, maxPauseMs=0), lambda: client.replay(session=session.id)]:
        client.navigate("about:blank")
        assert replay()["ok"]
        assert client.evaluate("who.value")["value"] == "Grüße"


def test_an_error_has_its_codes_class_and_fails_the_session(client, web):
    with pytest.raises(deskhand.NoMatch) as raised, client.session() as session:
        steps = [
            {"action": "navigate", "url": web.page(FORM)},
            {"action": "click", "element": {"name": "Og"}, "waitMs": 0},
        ]
        session.batch(steps)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.result["completed"]) == (422, "no_match", 1)
    assert error.details["nearest"] and error.remedy in str(error)
    assert session.info()["outcome"] == "failed"
    note = list(session.steps())[-1]
    assert (note["kind"], note["result"]["source"]["code"]) == ("failure", "session.batch(steps)")
    assert note["text"].startswith("NoMatch: no_match") and "_sync" not in note["result"]["traceback"]
    with pytest.raises(deskhand.NotFound):
        client.attach("../health").info()
    with pytest.raises(deskhand.Unauthorized):
        Client(client.url, "wrong").health()


def test_notes_scores_filters_and_imports(client, tmp_path):
    (tmp_path / "log.txt").write_text("Grüße")
    (tmp_path / "dump").write_bytes(b"\xff\x00")
    session = client.start_session(run="notes", task="attach")
    for attachment, name, stored in [
        ("a text", None, ("attachment", b"a text")),
        (b"\x00\x01", "raw", ("raw", b"\x00\x01")),
        (tmp_path / "log.txt", None, ("log.txt", "Grüße".encode())),
        (tmp_path / "dump", "core", ("core", b"\xff\x00")),
    ]:
        kept = session.note("info", "Look", attachment=attachment, name=name)["attachment"]
        content = client.request("GET", f"/v1/sessions/{session.id}/attachments/{kept['file']}").content
        assert (kept["name"], content) == stored
    session.end("half done", score=0.5)
    assert session.info()["score"] == 0.5 and session.score(0)["score"] == 0

    imported = client.import_session(session.export(tmp_path / "notes.zip"))
    assert imported["importedFrom"] == session.id
    for wanted in [{"run": "notes"}, {"task": "attach"}, {"outcome": "half done"}, {"text": "HALF D"}]:
        assert [it["id"] for it in client.sessions(**wanted)] == [imported["id"], session.id]


def test_the_shell_and_files(client):
    client.write_file("python/a b&c.txt", "é")
    assert client.read_file("python/a b&c.txt") == "é".encode()
    assert [entry["name"] for entry in client.list_files("python")] == ["a b&c.txt"]
    with pytest.raises(IsADirectoryError):
        client.read_file("python")
    assert client.exec("cat *", cwd="python")["stdout"] == "é"
    client.delete_file("python", recursive=True)
    assert not client.exec("test -e python")
    with pytest.raises(deskhand.CommandFailed, match="oops"):
        client.exec("echo oops >&2; exit 3", check=True)
    job = client.exec("sleep 60", background=True)["id"]
    assert client.job(job)["running"] and client.cancel_job(job)["cancelled"]


def test_logins_go_in_and_out(client):
    cookie = {"name": "python", "value": "1", "domain": "app.test", "path": "/"}
    assert client.add_storage_state({"cookies": [cookie]})["cookies"] == 1
    assert "python" in [cookie["name"] for cookie in client.storage_state()["cookies"]]


def test_the_async_client_runs_calls_side_by_side(service, tmp_path):
    async def work():
        async with AsyncClient(service.url, service.client().token) as client:
            async with client.session(defaults={"target": "desktop"}) as session:
                waiting = session.exec("until test -e async.txt; do sleep 0.02; done; cat async.txt", timeoutMs=20_000)
                read, _ = await asyncio.gather(waiting, session.write_file("async.txt", b"met"))
                assert read["stdout"] == "met" and (await session.screenshot(scale=1))["width"] == 1280
                with pytest.raises(deskhand.KeyDenied):
                    await session.key("alt+f4")
            assert [step["action"] async for step in session.steps(failed=True)] == ["key"]
            assert zipfile.is_zipfile(await session.export(tmp_path / "async.zip"))
            assert (await session.info())["outcome"] == "passed"
            assert (await client.import_session(tmp_path / "async.zip"))["importedFrom"] == session.id

    asyncio.run(work())


def test_a_call_whose_answer_is_lost_acts_once(service, web):
    real = service.client()

    def relay(request):
        key = {"Idempotency-Key": request.headers["Idempotency-Key"]}
        answer = real.request("POST", "/v1/exec", data=request.body, headers=key)
        if len(web.received) > 1:
            request.answer(answer.content)

    web.route(relay, "/v1/exec")
    assert Client(web.url(""), "token").exec("echo x >> once.txt; cat once.txt")["stdout"] == "x\n"
    assert len(web.received) == 2 and real.get("once.txt") == b"x\n"


def test_only_calls_that_change_things_have_a_key(scripted, web):
    client = scripted(*[(200, DONE)] * 5)
    client.screenshot()
    client.batch([{"action": "windows"}])
    client.batch([{"action": "windows"}, {"action": "key", "key": "a"}])
    client.key("a")
    client.act("newer_action")
    scripted((200, {}), path="/v1/health").health()
    assert [key is not None for key in keys(web)] == [False, False, True, True, True, False]
    assert len(set(keys(web))) == 4


def test_what_may_pass_is_tried_again_and_nothing_else(scripted, web):
    busy = {"error": {"code": "busy"}}
    assert scripted((502, "<html>"), (429, busy), (200, DONE)).key("a").ok
    assert len(web.received) == 3 and len(set(keys(web))) == 1
    with pytest.raises(deskhand.Busy):
        scripted((429, busy), (429, busy), (200, DONE), retries=1).key("a")
    with pytest.raises(deskhand.Unavailable):
        scripted((503, {"error": {"code": "unavailable", "details": {"sent": True}}}), (200, DONE)).key("a")
    with pytest.raises(deskhand.Unreachable, match="not with a deskhand reply"):
        scripted((200, "<html>")).key("a")


def test_new_fields_blocks_and_codes_are_tolerated(scripted):
    newer = DONE | {"content": [*DONE["content"], {"type": "audio"}], "structuredContent": {"ok": True, "new": 1}}
    client = scripted((200, newer), (418, {"error": {"code": "newer_code", "message": "No.", "more": 1}}))
    result = client.windows()
    assert (result["new"], result.text, result.images) == (1, "Done.", [])
    with pytest.raises(deskhand.ApiError) as raised:
        client.windows()
    assert (type(raised.value), raised.value.code) == (deskhand.ApiError, "newer_code")


def test_lists_follow_their_pages(scripted, web):
    client = scripted((200, {"steps": [1, 2], "next": "2"}), (200, {"steps": [3]}), path="/v1/sessions/s/steps")
    assert list(client.attach("s").steps()) == [1, 2, 3] and "after=2" in web.received[1].path


def test_an_export_that_is_cut_off_leaves_no_file(web, tmp_path):
    web.route(lambda request: request.answer("PK", headers={"Content-Length": 99}), "/v1/sessions/s/export")
    with pytest.raises(deskhand.Unreachable):
        Client(web.url(""), "token", retries=0).attach("s").export(tmp_path / "s.zip")
    assert not list(tmp_path.iterdir())


def test_settings_come_from_the_environment(service, monkeypatch, tmp_path, closed_url):
    monkeypatch.delenv("DESKHAND_TOKEN", raising=False)
    monkeypatch.setenv("DESKHAND_URL", service.url.removeprefix("http://") + "/")
    with pytest.raises(deskhand.DeskhandError, match="Set DESKHAND_TOKEN"):
        Client()
    (tmp_path / "token").write_text(f"\ufeff{service.client('READ_TOKEN').token}\r\n")
    monkeypatch.setenv("DESKHAND_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("http_proxy", closed_url)
    assert Client().health()["token"]["name"] == "read"
    with pytest.raises(deskhand.Unreachable, match="set DESKHAND_URL"):
        Client(closed_url, retries=0).health()


@pytest.mark.parametrize("token", [None, "", " "])
@pytest.mark.parametrize("kind", [deskhand.Client, deskhand.AsyncClient])
def test_a_missing_token_never_becomes_the_environments(service, monkeypatch, kind, token):
    monkeypatch.setenv("DESKHAND_TOKEN", service.client().token)
    with pytest.raises(deskhand.DeskhandError, match="Leave it out"):
        kind(service.url, token)
