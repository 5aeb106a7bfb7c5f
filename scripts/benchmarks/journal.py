"""What the journal adds to an act, and what clients that have stopped reading add."""

import itertools
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import websocket

from benchmarks.desktop import our_click, timed_clicks
from benchmarks.machine import Machine
from benchmarks.measure import Run, Samples, interleave, require, take_turns
from benchmarks.report import Row, speed
from benchmarks.scene import busy_screen

GOAL_MS = 1
# As fast, but for the noise between turns.
GOAL_BESIDE_STALLED = 0.9
# Together more than the 4 MiB to which Linux lets a socket's send buffer grow.
FILLER_STEPS, FILLER_CHARACTERS = 600, 10_000
RFB_VERSION, RFB_NO_PASSWORD, RFB_SHARED, RFB_UPDATE_REQUEST = b"RFB 003.008\n", b"\x01", b"\x01", 3


def added_to_a_click(machine: Machine, runs: int) -> list[Row]:
    order = itertools.cycle(range(4))

    def click(samples: Samples) -> None:
        button = next(order)
        reply = our_click(machine, buttons.points[button], settleMs=0)
        buttons.confirm_click(button)
        samples.milliseconds.append(reply["timings"]["journalMs"])

    with busy_screen(machine) as buttons:
        (added,) = interleave(runs, click)
    ours = f"{added.median:.2f} ms ({added.p95:.2f})"
    return [Row("The journal's part of a click", ours, "", "", "", f"under {GOAL_MS} ms", added.median < GOAL_MS)]


@contextmanager
def stalled_events(machine: Machine) -> Iterator[None]:
    with closing(HTTPConnection(machine.address, timeout=60)) as connection:
        connection.request("GET", "/v1/events", headers=machine.headers)
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        with connection.getresponse() as stream:
            require(stream.status == 200, f"/v1/events answered {stream.status}")
            for _ in range(FILLER_STEPS):
                machine.evaluate(f"'{'x' * FILLER_CHARACTERS}'.length")
            yield


@contextmanager
def stalled_viewer(machine: Machine) -> Iterator[None]:
    """Asks for the whole screen as raw pixels, which no buffer on the way holds, and reads only their start."""
    viewer = websocket.WebSocket()
    received = bytearray()

    def read(count: int) -> bytes:
        while len(received) < count:
            message = viewer.recv_data()[1]
            require(viewer.connected and message, "the live view closed")
            received.extend(message)
        taken = bytes(received[:count])
        del received[:count]
        return taken

    try:
        viewer.connect(f"ws://{machine.address}/v1/live", header=machine.headers, suppress_origin=True, timeout=60)
        read(len(RFB_VERSION))
        viewer.send_binary(RFB_VERSION)
        require(RFB_NO_PASSWORD in read(read(1)[0]), "the live view wants a password")
        viewer.send_binary(RFB_NO_PASSWORD)
        require(read(4) == bytes(4), "the live view refused us")
        viewer.send_binary(RFB_SHARED)
        width, height, name_length = struct.unpack(">HH16xI", read(24))
        read(name_length)
        viewer.send_binary(struct.pack(">B?4H", RFB_UPDATE_REQUEST, False, 0, 0, width, height))
        read(4)
        # The VNC server has only just started, and is still filling the buffers.
        time.sleep(1)
        yield
    finally:
        viewer.shutdown()


def stalled_clients(machine: Machine, runs: int) -> list[Row]:
    @contextmanager
    def beside_stalled() -> Iterator[Run]:
        with stalled_events(machine), stalled_viewer(machine):
            yield click

    with busy_screen(machine) as buttons:
        click = timed_clicks(machine, buttons, range(4), settleMs=0)
        alone, beside = take_turns(runs, click, beside_stalled)
    job = "Click, while clients of the events and the live view have stopped reading"
    return [speed(job, beside, "deskhand without them", alone, goal=GOAL_BESIDE_STALLED)]
