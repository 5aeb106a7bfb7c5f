"""The pictures of replies that a connection has yet to send are bounded."""

import contextlib

import pytest

from harness.calls import open_act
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
def machine_settings():
    return {"MAX_REPLY_PICTURE_BYTES": REPLY_BYTES, "MAX_OPEN_PICTURE_BYTES": OPEN_BYTES}


@pytest.fixture(autouse=True)
def noise(api, web):
    api.act("navigate", url=web.page(NOISE))


def test_replies_that_nobody_reads_count_until_their_clients_leave(service, api):
    with contextlib.ExitStack() as unread:
        reader = service.client().in_new_session()
        unread.enter_context(open_act(reader, "batch", steps=[SHOT] * 5))
        eventually(lambda: [step["status"] for step in reader.steps()] == ["ok"] * 6)
        assert api.refused("busy", "batch", steps=[SHOT] * 3).error["details"]["limit"] == OPEN_BYTES
    eventually(lambda: api.send("batch", steps=[SHOT] * 5)["ok"])
