"""`record`, a session's video, and how they are served."""

import pytest

from harness.calls import open_act, refusal
from harness.client import Client
from harness.outside_browser import outside_browser
from harness.pictures import BLUE, RED
from harness.probe import Probe
from harness.waiting import eventually
from journal.tools import SCREEN, end, export, frames, info, is_near, lines_of, pictures_named_by, unzipped

BLACK = (0, 0, 0)
WATCH = """async ([x, y]) => {
    const video = document.querySelector("video"), context = new OffscreenCanvas(1, 1).getContext("2d");
    video.pause();
    const colours = [];
    for (const time of [video.duration, 0]) {
        video.currentTime = time;
        await new Promise(done => video.onseeked = done);
        context.drawImage(video, x, y, 1, 1, 0, 0, 1, 1);
        colours.push([...context.getImageData(0, 0, 1, 1).data.slice(0, 3)]);
    }
    await video.play();
    await new Promise(done => video.ontimeupdate = () => video.currentTime > 0.05 && done());
    return [video.duration, ...colours];
}"""


@pytest.fixture(scope="module")
def page():
    with outside_browser() as browser:
        yield browser.new_page()


def check_that_the_lamp_goes_on(page, client, url, probe):
    """In a browser, by a ticket. Returns the video's length."""
    page.goto(client.json("POST", f"{url}/tickets")["url"])
    eventually(lambda: page.evaluate("document.querySelector('video')?.readyState > 1"))

    def length():
        seconds, last, first = page.evaluate(WATCH, probe.point("lamp"))
        assert is_near(first, BLACK) and is_near(last, RED)
        return seconds * 1000

    # Chromium may report a seek as done while it still holds the frame from before.
    return eventually(length)


def newest(client):
    return next(iter(client.json("GET", "/v1/recordings", params={"limit": 1})["recordings"]), {})


@pytest.mark.parametrize("format", ["webm", "mp4"])
def test_a_clip_shows_what_is_done_meanwhile(page, desktop, probe, format):
    with open_act(desktop, "record", durationMs=2500, format=format) as call:
        eventually(lambda: newest(desktop).get("session") == desktop.session and newest(desktop)["bytes"])
        desktop.act("click", **probe.at("button"))
        assert desktop.steps()[0]["status"] == "running"
        clip = call.answer()["structuredContent"]
    name = newest(desktop)["name"]
    assert (clip["uri"], clip["url"]) == (f"data://machine-core/recordings/{name}", f"/v1/recordings/{name}")
    assert desktop.request("GET", clip["url"]).headers["content-type"] == f"video/{format}"
    assert clip["durationMs"] >= 2500
    assert check_that_the_lamp_goes_on(page, desktop, clip["url"], probe) == pytest.approx(clip["durationMs"], abs=100)

    times, pictures = zip(*frames(desktop, clip["url"], count=12, maxWidth=8192), strict=True)
    assert times == pytest.approx([clip["durationMs"] * index / 11 for index in range(12)], abs=100)
    assert pictures[0].size == {"webm": (1281, 901), "mp4": (1282, 902)}[format]
    lamp, pad = tuple(probe.point("lamp")), tuple(probe.point("pad"))
    assert is_near(pictures[0].getpixel(lamp), BLACK) and is_near(pictures[-1].getpixel(lamp), RED)
    assert all(is_near(each.getpixel(pad), BLUE) for each in pictures)


def test_a_sessions_video_plays_while_it_is_filmed_and_afterwards(service, page, probe):
    client = service.client().in_new_session(record=True, defaults={"target": "desktop"})
    client.act("click", **probe.at("button"))
    eventually(lambda: client.act("screenshot", scale=1).image.getpixel(tuple(probe.point("lamp"))) == RED)
    (video,) = info(client)["videos"]
    assert not video.get("durationMs")
    so_far = check_that_the_lamp_goes_on(page, client, video["url"], probe)
    client.act("move", **probe.at("pad"))
    assert end(client)["videos"][0]["durationMs"] >= so_far
    check_that_the_lamp_goes_on(page, client, video["url"], probe)
    ((_, last),), (x, y) = frames(client, video["url"], count=1, maxWidth=8192), probe.point("pad")
    assert last.crop((x, y, x + 16, y + 16)).getextrema()[0][1] > 128, "the pointer is drawn"


def test_an_open_session_is_exported_whole(service, recorded):
    recorded.act("move", target="desktop", x=9, y=9, frame="screen", capture={"quality": 50})
    clip = recorded.act("record", durationMs=100, format="mp4")["url"]
    # A browser that played an earlier video may still hold copies of it open.
    copies = set((service.data / "scratch").iterdir())
    files = unzipped(export(recorded))
    header, *steps = lines_of(files)
    assert (header["format"], header["version"], header["session"]["id"]) == ("deskhand.steps", 1, recorded.session)
    assert steps == recorded.steps() and {"index.html", "data.js"} <= set(files)
    assert {f"pictures/{name}" for name in pictures_named_by(steps)} == {name for name in files if "pictures/" in name}
    assert files[clip.replace("/v1/recordings", "videos")] == recorded.request("GET", clip).content
    assert files[f"videos/{header['session']['videos'][0]['name']}"].startswith(b"\x1a\x45\xdf\xa3")
    eventually(lambda: set((service.data / "scratch").iterdir()) <= copies)


def test_ranges_and_frames(api):
    url = api.act("record", durationMs=100)["url"]
    whole = api.request("GET", url).content
    for asked, expected in [("0-9", whole[:10]), ("100-", whole[100:]), ("-5", whole[-5:])]:
        response = api.request("GET", url, headers={"Range": f"bytes={asked}"})
        assert (response.status_code, response.content) == (206, expected)
    beyond = api.request("GET", url, headers={"Range": f"bytes={len(whole)}-"})
    assert (beyond.status_code, beyond.headers["content-range"]) == (416, f"bytes */{len(whole)}")
    assert [each.width for _, each in frames(api, url)] == [960] * 6
    assert refusal(api.request("GET", f"{url}/frames", params={"count": 13})) == (400, "invalid_request")
    assert refusal(api.request("GET", "/v1/recordings/..%2Fjournal.sqlite")) == (404, "not_found")


def test_a_ticket_opens_one_recording_for_a_while(service, api):
    url, other = (api.act("record", durationMs=1)["url"] for _ in range(2))
    anyone, ticket = Client(service.url, None), api.json("POST", f"{url}/tickets")
    assert ticket["url"] == f"{service.url}/{ticket['path']}"
    assert anyone.request("GET", "/" + ticket["path"]).content == api.request("GET", url).content
    for path in [other, f"{url}/frames", "/v1/live", "/v1/sessions"]:
        assert refusal(anyone.request("GET", path, params={"ticket": ticket["ticket"]})) == (401, "unauthorized")
    assert not Client(service.url, ticket["ticket"]).request("GET", url).ok
    for_watching = api.json("POST", "/v1/live/tickets")["ticket"]
    assert refusal(anyone.request("GET", url, params={"ticket": for_watching})) == (401, "unauthorized")
    brief = api.json("POST", f"{url}/tickets", json={"ttlSeconds": 1})["path"]
    eventually(lambda: anyone.request("GET", "/" + brief).status_code == 401)


def test_a_clip_ends_when_its_client_leaves(api):
    with open_act(api, "record", durationMs=30_000):
        eventually(lambda: newest(api).get("session") == api.session)
    assert eventually(lambda: newest(api).get("durationMs"), limit=15) < 20_000


def test_the_caps(make_service):
    caps = {"MAX_RECORD_MS": 45000, "MAX_RECORD_BYTES": 60_000, "MAX_VIDEO_BYTES": 60_000, "MAX_TOKEN_BYTES": 100_000}
    service = make_service(SCREEN=SCREEN, MAX_RECORDINGS=1, **caps).start()
    client, reader = service.client(), service.client("READ_TOKEN")
    probe = Probe(client)
    client.act("click", target="desktop", settleMs=0, **probe.at("blink"))
    filmed = client.in_new_session(record=True)
    client.refused("busy", "record")
    assert refusal(client.request("POST", "/v1/sessions", json={"record": True})) == (429, "busy")
    assert len(client.json("GET", "/v1/sessions")["sessions"]) == 2

    def keep_changing(is_over):
        for x in [0, 300] * 100:
            client.act("move_window", x=x, y=x, settleMs=0)
            if is_over():
                return
            client.act("wait", durationMs=50)
        raise AssertionError("the video stays under its cap")

    with open_act(reader, "record", durationMs=10**6, fps=30) as call:
        keep_changing(lambda: newest(reader).get("durationMs") and info(filmed)["videos"][0].get("durationMs"))
        clip = call.answer()["structuredContent"]
    assert clip["truncated"] and "45000" in clip["notes"][0] and "size cap" in clip["notes"][1]
    for video in [newest(reader), info(filmed)["videos"][0]]:
        assert video["bytes"] <= 60_000 and "size cap" in video["cutShort"] and frames(client, video["url"])
    filmed.act("screenshot", target="desktop", scale=2)
    eventually(lambda: "cap of 100000 bytes" in client.send("record", durationMs=1).text)
