import io
import os
import subprocess
import tarfile

import pytest

from harness.calls import OpenCall, open_act, refusal
from harness.probe import Probe
from harness.processes import is_alive
from harness.service import DESKTOP_USER
from harness.waiting import eventually

MESS = """
mkdir -p locked/inner && touch locked/inner/file && chmod 0 locked/inner locked
(for i in $(seq 600); do mkdir dddddddddd && cd dddddddddd; done)
echo left > $TMPDIR/left; echo 'echo planted' > ${PATH%%:*}/ls; chmod +x ${PATH%%:*}/ls
ln -s {outside} link; rm -r Documents; chmod 500 ~
setsid bash -c 'trap "" TERM; sleep 600' >/dev/null 2>&1 &
echo $!
"""


def archive(*entries):
    """Each is a name and a file's bytes, or a name, a kind and a link's target."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, *rest in entries:
            info = tarfile.TarInfo(name)
            if len(rest) == 1:
                info.size = len(rest[0])
            else:
                info.type, info.linkname = rest
            tar.addfile(info, io.BytesIO(rest[0]) if info.isfile() else None)
    return packed.getvalue()


def reset(api, **fields):
    return api.json("POST", "/v1/reset", json=fields)


def test_nothing_of_the_episode_is_left_but_its_journal(service, api, web):
    reset(api)
    clean = api.shell("ls -A . $TMPDIR | grep -v '^\\.'")
    outside = service.folder / "outside"
    outside.mkdir(mode=0o777)
    (outside / "file").touch()
    page = web.page("<button>Go</button>", headers={"Set-Cookie": "login=1; Max-Age=999"})
    api.act("navigate", url=page)
    ref = api.act("find", element={"name": "Go"})["nodes"][0]["ref"]
    api.act("write_clipboard", text="left")
    api.act("screenshot", target="desktop")
    api.act("mouse_down", target="desktop", x=5, y=500)
    job = api.exec("sleep 600", background=True)["id"]
    stubborn = int(api.shell(MESS.replace("{outside}", str(outside))))
    stranger = subprocess.Popen(["sleep", "600"], user=DESKTOP_USER)
    try:
        with open_act(api, "wait", durationMs=30_000) as waiting:
            eventually(lambda: api.json("GET", f"/v1/sessions/{api.session}/steps")["steps"][-1]["action"] == "wait")
            reset(api)
            assert waiting.answer()["error"]["code"] == "aborted"
        assert stranger.poll() is None
    finally:
        stranger.kill()
        stranger.wait()

    assert api.is_ready() and api.windows() == [] and not is_alive(stubborn)
    assert api.shell("ls -A . $TMPDIR | grep -v '^\\.'") == clean
    assert api.shell("cat hook-runs") == "ran\n" and (outside / "file").exists()
    assert api.act("read_clipboard")["text"] == ""
    api.refused("stale_ref", "click", ref=ref)
    api.refused("frame_required", "click", target="desktop", x=1, y=1)
    api.refused("no_page", "tabs")
    assert refusal(api.request("GET", f"/v1/exec/{job}")) == (404, "not_found")
    assert all(component["restarts"] == 0 for component in api.health()["components"].values())
    probe = Probe(api)
    assert probe.state()["held"] == []
    assert api.act("read_a11y", target="desktop")["nodes"][0]["ref"] > ref
    api.shell(f"xdg-open {page}")
    eventually(lambda: len(web.requests_to(page[page.rindex("/") :])) == 2)
    assert web.requests_to(page[page.rindex("/") :])[1].headers["Cookie"] is None
    actions = [step["action"] for step in api.json("GET", f"/v1/sessions/{api.session}/steps")["steps"]]
    assert actions[:3] == ["reset", "exec", "navigate"] and actions.count("reset") == 2


def test_a_login_is_made_once_and_used_on_another_machine(api, web, make_service):
    reset(api)
    page = web.page("<p>in", headers={"Set-Cookie": "session=abc; HttpOnly"})
    api.act("navigate", url=page)
    api.evaluate("localStorage.user = 'zoë'")
    api.shell(
        "printf '#!/bin/sh\\necho hi' > 'a tool'; chmod +x 'a tool'; ln -s 'a tool' link; rm -r Desktop; mkfifo pipe"
    )
    saved = api.json("POST", "/v1/snapshots", json={"name": "logged-in"})
    assert saved in api.json("GET", "/v1/snapshots")["snapshots"]
    packed = api.request("GET", "/v1/snapshots/logged-in").content

    other = make_service().start().client()
    assert other.json("PUT", "/v1/snapshots/copy", data=packed)["bytes"] == saved["bytes"] == len(packed)
    reset(other, snapshot="copy")
    other.act("navigate", url=web.page("<p>again", path="/again"))
    assert web.requests_to("/again")[0].headers["Cookie"] == "session=abc"
    assert other.evaluate("localStorage.user") == "zoë"
    assert other.shell("./link") == "hi\n"
    other.json("DELETE", "/v1/snapshots/copy")
    assert refusal(other.request("POST", "/v1/reset", json={"snapshot": "copy"})) == (404, "not_found")
    assert other.evaluate("document.body.innerText") == "again"


def test_an_archive_of_a_few_files_is_laid_over_the_template(api):
    api.json("PUT", "/v1/snapshots/few", data=archive(("./Documents/" + "é" * 90, b"task")))
    reset(api, snapshot="few")
    assert api.shell("cat Documents/*; ls .config/mimeapps.list") == "task.config/mimeapps.list\n"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (archive(("../escaped", b"x")), "invalid_request"),
        (archive(("/tmp/escaped", b"x")), "invalid_request"),
        (archive(("up", tarfile.SYMTYPE, ".."), ("./up/escaped", b"x")), "invalid_request"),
        (archive(("twin", tarfile.LNKTYPE, "../log")), "invalid_request"),
        (archive(("pipe", tarfile.FIFOTYPE, "")), "invalid_request"),
        (archive(("n" * 100_000, b"")), "invalid_request"),
        (archive(("zeros", bytes(101_000_000))), "too_large"),
        (archive(("whole", os.urandom(50_000)))[:-5], "invalid_request"),
        (b"no archive", "invalid_request"),
        (b"", "invalid_request"),
    ],
    ids=range(10),
)
def test_a_bad_archive_is_refused_and_replaces_nothing(api, body, code):
    good = archive(("good", b"1"))
    api.json("PUT", "/v1/snapshots/kept", data=good)
    assert refusal(api.request("PUT", "/v1/snapshots/kept", data=body))[1] == code
    assert api.request("GET", "/v1/snapshots/kept").content == good


def test_a_name_is_no_path(api):
    for name in ["../token", ".hidden", "a/b", "", "x" * 101]:
        assert refusal(api.request("POST", "/v1/snapshots", json={"name": name})) == (400, "invalid_request")
        assert refusal(api.request("POST", "/v1/reset", json={"snapshot": name})) == (400, "invalid_request")


def test_a_failed_restore_leaves_the_snapshot_and_a_working_desktop(api):
    clash = archive(("Documents", b"a file in the place of the template's folder"))
    api.json("PUT", "/v1/snapshots/clash", data=clash)
    assert refusal(api.request("POST", "/v1/reset", json={"snapshot": "clash"})) == (409, "conflict")
    assert api.is_ready() and api.shell("ls -d Documents/") == "Documents/\n"
    assert api.request("GET", "/v1/snapshots/clash").content == clash


def test_a_reset_that_a_crash_cut_short_is_finished_at_the_next_start(make_service):
    service = make_service().start()
    api = service.client()
    api.json("PUT", "/v1/snapshots/many", data=archive(*((f"many/{number}", b"x") for number in range(20_000))))
    api.put("old", "x")
    with OpenCall(api, "/v1/reset", {"snapshot": "many"}):
        eventually(lambda: (service.home / "many").exists())
        service.process.kill()
        service.process.wait()
    assert service.start().client().shell("ls many | wc -l; ls old 2>/dev/null || true") == "20000\n"


def test_a_home_that_had_files_is_not_emptied(make_service):
    service = make_service()
    (service.home / "thesis.txt").write_text("years of work")
    assert refusal(service.start().client().request("POST", "/v1/reset")) == (403, "disabled")
    assert (service.home / "thesis.txt").exists()
