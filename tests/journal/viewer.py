"""A bare RFB client on the live view's WebSocket."""

import json
import socket
import struct
from urllib.parse import urlencode, urlsplit

import websocket

DESKTOP_SIZE = -223


class Viewer:
    def __init__(self, client, **query):
        address = urlsplit(client.url)
        self.socket = websocket.create_connection(
            f"ws://{address.netloc}/v1/live?{urlencode(query)}",
            header=client.headers,
            socket=socket.create_connection((address.hostname, address.port), timeout=30),
            timeout=30,
        )
        self.unread, self.notes = bytearray(), []
        assert self.read(12) == b"RFB 003.008\n"
        self.send(b"RFB 003.008\n")
        assert self.read(2) == b"\1\1"
        self.send(b"\1")
        assert self.read(4) == bytes(4)
        self.send(b"\0")
        *self.size, name_length = struct.unpack(">HH16xI", self.read(24))
        self.read(name_length)
        self.send(struct.pack(">B3xBBBBHHHBBB3x", 0, 32, 24, 0, 1, 255, 255, 255, 0, 8, 16))
        self.send(struct.pack(">BxHi", 2, 1, 0))

    def follow_resizes(self):
        self.send(struct.pack(">BxHii", 2, 2, 0, DESKTOP_SIZE))

    def send(self, data):
        self.socket.send_binary(data)

    def receive(self):
        message = self.socket.recv()
        assert message, "the view was closed"
        if isinstance(message, str):
            self.notes.append(json.loads(message))
        else:
            self.unread += message

    def read(self, length):
        while len(self.unread) < length:
            self.receive()
        taken, self.unread = bytes(self.unread[:length]), self.unread[length:]
        return taken

    def ask_for(self, x, y, width, height):
        self.send(struct.pack(">BBHHHH", 3, 0, x, y, width, height))

    def colour_at(self, x, y):
        """None if the next update is of another place, such as the pointer's."""
        self.ask_for(x, y, 1, 1)
        (kind, rectangles), colour = struct.unpack(">BxH", self.read(4)), None
        if kind != 0:
            raise ValueError("only pictures may be sent")
        for _ in range(rectangles):
            left, top, width, height, encoding = struct.unpack(">HHHHi", self.read(12))
            if encoding == DESKTOP_SIZE:
                self.size = [width, height]
                continue
            pixels = self.read(4 * width * height)
            if 0 <= x - left < width and 0 <= y - top < height:
                colour = tuple(pixels[4 * ((y - top) * width + x - left) :][:3])
        return colour

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.shutdown()
