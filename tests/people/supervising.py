"""What a person does: answering, taking control, and using the live view."""

import json
import struct
import uuid

from harness.client import Client
from harness.waiting import eventually
from journal.viewer import Viewer

AGENT_FEATURES = ["machine.drive", "exec.machine", "machine.files"]
KEYSYMS = {"BackSpace": 0xFF08, "Tab": 0xFF09, "Return": 0xFF0D, "Escape": 0xFF1B, "Left": 0xFF51, "F4": 0xFFC1}
KEYSYMS |= {"shift": 0xFFE1, "ctrl": 0xFFE3, "alt": 0xFFE9, "AltGr": 0xFE03, "CapsLock": 0xFFE5, "€": 0x20AC}
LEFT, RIGHT, WHEEL_DOWN = 1, 4, 16
STOP = ("ctrl", "alt", "shift", "H")


def new_agent(admin, **session):
    token = admin.json("POST", "/v1/tokens", json={"name": uuid.uuid4().hex, "features": AGENT_FEATURES})["token"]
    return Client(admin.url, token).in_new_session(defaults={"target": "desktop"}, **session)


def running(agent, count=1):
    """Waits until that many of its steps have begun and are not over."""
    eventually(lambda: sum(step["status"] == "running" for step in agent.steps()) >= count)


class Person:
    def __init__(self, client):
        self.client = client

    def pending(self, agent):
        return [it for it in self.client.json("GET", "/v1/approvals")["approvals"] if it["session"] == agent.session]

    def answer(self, refusal, answer, **fields):
        """Answers the approval that a refusal names."""
        path = "/v1/approvals/" + refusal.error["details"]["approvalId"]
        return self.client.json("POST", path, json={"answer": answer, **fields})

    def allow_own_shell(self):
        if (result := self.client.exec("true")).code == "approval_required":
            self.answer(result, "session")

    def holder(self):
        return self.client.json("GET", "/v1/control")["holder"]

    def take_control(self, **fields):
        return self.client.json("POST", "/v1/control", json={"holder": "human", **fields})

    def hand_back(self):
        return self.client.json("POST", "/v1/control", json={"holder": "agent"})

    def hands(self, mode="control"):
        ticket = self.client.json("POST", "/v1/live/tickets", json={"mode": mode})["ticket"]
        return Hands(Client(self.client.url, None), ticket=ticket, notes="true")

    def click(self, point, button=LEFT):
        """As a whole takeover, which leaves no pause behind."""
        self.take_control()
        with self.hands() as hands:
            hands.click(point, button)
            hands.flush()
        self.hand_back()


class Hands(Viewer):
    def key(self, name, is_down):
        keysym = KEYSYMS.get(name) or (ord(name) if ord(name) < 256 else 0x1000000 + ord(name))
        self.send(struct.pack(">B?2xI", 4, is_down, keysym))

    def press(self, *names):
        for name in names:
            self.key(name, True)
        for name in reversed(names):
            self.key(name, False)

    def text(self, text):
        self.socket.send(json.dumps({"type": "text", "text": text}))

    def point(self, point, buttons=0):
        self.send(struct.pack(">BBHH", 5, buttons, *point))

    def click(self, point, button=LEFT):
        for buttons in (0, button, 0):
            self.point(point, buttons)

    def flush(self):
        """Messages are taken in order, so a picture comes only after the input before it."""
        self.colour_at(0, 0)

    def note(self, **fields):
        while not (found := [note for note in self.notes if fields.items() <= note.items()]):
            self.receive()
        self.notes.remove(found[0])
        return found[0]
