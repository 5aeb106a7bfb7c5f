"""FFmpeg and Tesseract run in worker processes. Losing one fails its own call, and nothing else."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import service as harness_service
from harness.calls import open_act
from harness.pictures import RED
from harness.probe import Probe
from harness.processes import descendants, is_alive, program, signal_all, stat
from harness.scenes import Parcels
from harness.service import BINARY, DESKTOP_USER, TOKENS
from harness.waiting import eventually
from journal.tools import SCREEN, end, frames, info, is_near

WORKER = BINARY.with_name("deskhand-media")
# Only a finished file has these: the Cues of a WebM, and the table of keyframes of a plain MP4.
INDEX = {"webm": b"\x1c\x53\xbb\x6b", "mp4": b"stss"}

two_users = pytest.mark.skipif(not DESKTOP_USER, reason="a worker hides its /proc entry from all but root")


@pytest.fixture
def ledger(service, desktop):
    """A window that takes seconds to read. No worker is left from an earlier test."""
    kill(workers(service))
    window = Parcels(desktop, "Ledger", source="ledger.py")
    eventually(lambda: len(desktop.act("screenshot", window=window.title, scale=1).pictures[0]) > 50_000)
    yield window
    window.close()


def workers(service):
    return [pid for pid in descendants(service.process.pid) if program(pid) == WORKER.name and is_alive(pid)]


def kill(pids):
    signal_all(pids, signal.SIGKILL)
    eventually(lambda: not any(map(stat, pids)))


def newest(client):
    return next(iter(client.json("GET", "/v1/recordings", params={"limit": 1})["recordings"]), {})


def last_colour(client, url, probe):
    ((_, last),) = frames(client, url, count=1, maxWidth=8192)
    return last.getpixel(tuple(probe.point("lamp")))


def film_the_lamp_going_on(client, url, probe):
    client.act("click", target="desktop", **probe.at("button"))
    eventually(lambda: is_near(last_colour(client, url, probe), RED))


def read_a_corner(client):
    corner = {"x": 0, "y": 100, "width": 300, "height": 100}
    eventually(lambda: "Entry" in client.act("read_scene", tree=False, region=corner, frame="screen").text)


def check_lost(answer, cause):
    error = answer["error"]
    assert (error["code"], error["details"]["component"]) == ("unavailable", "media") and cause in error["message"]


def test_only_the_worker_is_linked_to_the_libraries():
    def linked(binary):
        return set(re.findall(r"libav\w+|libsw\w+|libtesseract", subprocess.check_output(["ldd", binary], text=True)))

    assert linked(BINARY) == set()
    assert linked(WORKER) >= {"libavcodec", "libavformat", "libswscale", "libtesseract"}


@pytest.mark.parametrize("format", ["webm", "mp4"])
def test_a_crash_fails_the_clip_and_leaves_it_playable_with_an_index(service, desktop, probe, format):
    with open_act(desktop, "record", durationMs=60_000, format=format) as call:
        eventually(lambda: newest(desktop).get("session") == desktop.session and newest(desktop)["bytes"])
        url = newest(desktop)["url"]
        film_the_lamp_going_on(desktop, url, probe)
        file = next(service.data.rglob(newest(desktop)["name"]))
        assert INDEX[format] not in file.read_bytes()[:4096]
        kill(workers(service))
        check_lost(call.answer(), "crashed")
    clip = newest(desktop)
    assert "crashed" in clip["cutShort"] and clip["durationMs"]
    assert INDEX[format] in desktop.request("GET", url).content[:4096]
    assert frames(desktop, url, count=1)[0][0] == pytest.approx(clip["durationMs"], abs=10)
    assert is_near(last_colour(desktop, url, probe), RED)
    assert list(service.data.rglob("*.part")) == []
    assert frames(desktop, desktop.act("record", durationMs=100, format=format)["url"])


def test_a_crash_in_ocr_fails_one_read_and_no_video(service, desktop, ledger, recorded):
    (encoder,) = workers(service)
    with open_act(desktop, "read_scene", tree=False, timeoutMs=300_000) as call:
        kill(eventually(lambda: list(set(workers(service)) - {encoder})))
        check_lost(call.answer(), "crashed")
    read_a_corner(desktop)
    (video,) = end(recorded)["videos"]
    assert video["durationMs"] and not video.get("cutShort")


def test_a_crash_in_a_video_fails_no_read(service, desktop, ledger, recorded):
    (encoder,) = workers(service)
    with open_act(desktop, "read_scene", tree=False, timeoutMs=300_000) as call:
        eventually(lambda: len(workers(service)) > 1)
        kill([encoder])
        assert "Entry" in call.answer()["content"][0]["text"]
    assert "crashed" in eventually(lambda: info(recorded)["videos"][0].get("cutShort"))
    assert frames(recorded, info(recorded)["videos"][0]["url"])


def test_hung_workers_are_killed(service, desktop, ledger, recorded):
    with open_act(desktop, "read_scene", tree=False, timeoutMs=300_000) as call:
        eventually(lambda: len(workers(service)) > 1)
        hung = workers(service)
        signal_all(hung, signal.SIGSTOP)
        check_lost(call.answer(), "stopped answering")
    assert "stopped answering" in eventually(lambda: info(recorded)["videos"][0].get("cutShort"))
    eventually(lambda: not any(map(stat, hung)))
    assert frames(recorded, info(recorded)["videos"][0]["url"])


def test_workers_are_reused_and_one_that_died_idle_fails_nothing(service, desktop):
    def use_both():
        # Each has other numbers, so the cache can't answer.
        window = Parcels(desktop, "Ledger", source="ledger.py")
        read_a_corner(desktop)
        assert frames(desktop, desktop.act("record", durationMs=1)["url"])
        window.close()

    kill(workers(service))
    use_both()
    first = workers(service)
    use_both()
    assert first and set(first) <= set(workers(service))
    kill(workers(service))
    use_both()


def test_a_video_goes_on_through_a_reset(make_service):
    service = make_service(SCREEN=SCREEN).start()
    client = service.client().in_new_session(record=True)
    client.json("POST", "/v1/reset", json={})
    film_the_lamp_going_on(client, info(client)["videos"][0]["url"], Probe(client))
    (video,) = end(client)["videos"]
    assert not video.get("cutShort")


def test_a_signal_to_the_service_and_its_workers_lets_a_video_finish(make_service):
    service = make_service(SCREEN=SCREEN).start()
    service.client().in_new_session(record=True)
    (encoder,) = workers(service)
    os.kill(encoder, signal.SIGTERM)
    assert service.stop() == 0
    eventually(lambda: not is_alive(encoder))
    *_, video = service.start().client().json("GET", "/v1/recordings")["recordings"]
    assert video["durationMs"] and not video.get("cutShort")


def test_a_worker_ends_with_a_killed_service(make_service):
    service = make_service(SCREEN=SCREEN).start()
    service.client().in_new_session(record=True)
    (encoder,) = workers(service)
    started = descendants(service.process.pid)
    service.process.kill()
    try:
        eventually(lambda: not is_alive(encoder))
    finally:
        signal_all(filter(is_alive, started), signal.SIGKILL)


@two_users
def test_a_worker_has_nothing_of_the_services_and_is_out_of_the_desktops_reach(make_service, tmp_path, monkeypatch):
    # The service is started with a descriptor left open, as by a shell's <(…).
    (tmp_path / "token").write_text(TOKENS["TOKEN"])
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\nexec {BINARY} "$@" 9<{tmp_path / "token"}\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(harness_service, "BINARY", launcher)
    service = make_service(SCREEN=SCREEN).start()
    client = service.client().in_new_session(record=True)
    (pid,) = workers(service)
    entry = Path(f"/proc/{pid}")

    assert (entry / "environ").read_bytes() == b""
    opened = {os.readlink(link) for link in (entry / "fd").iterdir()}
    files = {Path(name).name for name in opened if not name.startswith(("socket:", "/memfd:"))}
    assert files == {"null", info(client)["videos"][0]["name"]}
    assert len([name for name in opened if name.startswith("socket:")]) == 2
    status = dict(line.split(":\t") for line in (entry / "status").read_text().splitlines() if ":\t" in line)
    assert (int(status["CapPrm"], 16), status["NoNewPrivs"]) == (0, "1")
    assert not client.exec(f"kill -0 {pid}")["ok"] and not client.exec(f"ls {entry}/fd")["ok"]


def test_a_missing_worker_or_library_is_named(make_service, tmp_path, monkeypatch):
    monkeypatch.setattr(harness_service, "BINARY", shutil.copy(BINARY, tmp_path))
    client = make_service(SCREEN=SCREEN).start().client().in_new_session(defaults={"target": "desktop"})
    Parcels(client)
    copy = tmp_path / WORKER.name

    def check_refused(*causes):
        for refusal in [client.refused("disabled", "record", durationMs=1), client.refused("disabled", "read_scene")]:
            assert all(cause in refusal.text for cause in causes), refusal.text

    check_refused(str(copy), "No such file")
    copy.write_bytes(WORKER.read_bytes().replace(b"libtesseract.so.5\0", b"libnotonhere.so.5\0"))
    copy.chmod(0o755)
    check_refused("libnotonhere.so.5 can't be loaded", "the package libnotonhere5")
    copy.unlink()
    copy.symlink_to(WORKER)
    assert frames(client, client.act("record", durationMs=1)["url"])
