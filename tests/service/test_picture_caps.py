"""The pictures of one reply, and of all open ones, are bounded."""

import contextlib

import pytest

from harness import mcp_client
from harness.calls import open_act
from harness.service import Service
from harness.waiting import eventually

# Like a photograph, it doesn't compress: a picture of it has about 5 MB.
NOISE = """<body style=margin:0><canvas id=c width=1900 height=900></canvas><script>
const picture = new ImageData(1900, 900);
picture.data.forEach((_, at) => picture.data[at] = at % 4 == 3 ? 255 : Math.random() * 256);
c.getContext('2d').putImageData(picture, 0, 0);
</script>"""
SHOT = {"action": "screenshot", "target": "chromium"}
REPLY_BYTES, OPEN_BYTES = 28_000_000, 33_000_000


@pytest.fixture(scope="module")
def service():
    with Service(MAX_REPLY_PICTURE_BYTES=REPLY_BYTES, MAX_OPEN_PICTURE_BYTES=OPEN_BYTES).running() as service:
        yield service


@pytest.fixture(autouse=True)
def noise(api, web):
    api.act("navigate", url=web.page(NOISE))


def test_a_reply_stops_at_the_picture_that_passes_its_cap(api):
    batch = api.refused("too_large", "batch", steps=[SHOT] * 25)
    assert 1 < batch["completed"] == len(batch.pictures) < 25 and sum(map(len, batch.pictures)) <= REPLY_BYTES
    assert api.refused("too_large", "screenshot", scale=4.9, timeoutMs=90_000).error["details"]["limit"] == REPLY_BYTES
    pressed = api.act("key", key="shift", capture={"scale": 4.9}, timeoutMs=90_000)
    assert pressed.pictures == [] and "cap" in pressed["notes"][0]
    with mcp_client.connected(api) as client:
        assert "cap is" in client.use("batch", steps=[SHOT] * 25).content[0].text


@pytest.mark.parametrize("vendor", ["openai", "gemini"])
def test_a_models_turn_is_bounded_with_the_pictures_that_it_repeats(api, vendor):
    call = {"type": "computer_call", "call_id": "c", "actions": [{"type": "keypress", "keys": ["ALT", "F4"]}]}
    part = {"functionCall": {"name": "hotkey", "args": {"keys": ["alt", "f4"]}}}
    turn = {"output": [call] * 64} if vendor == "openai" else {"parts": [part] * 64}
    answer = api.request("POST", f"/v1/providers/{vendor}", json=turn)
    assert answer.ok and REPLY_BYTES / 2 < len(answer.content) < REPLY_BYTES * 1.4


def test_replies_that_nobody_reads_count_until_their_clients_leave(service, api):
    with contextlib.ExitStack() as unread:
        reader = service.client().in_new_session()
        unread.enter_context(open_act(reader, "batch", steps=[SHOT] * 5))
        eventually(lambda: [step["status"] for step in reader.steps()] == ["ok"] * 6)
        assert api.refused("busy", "batch", steps=[SHOT] * 3).error["details"]["limit"] == OPEN_BYTES
    eventually(lambda: api.send("batch", steps=[SHOT] * 5)["ok"])
