"""A session's calls, and the record of what became of each."""

import json
import time
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from typing import Any

from soaking.container import Container

Json = dict[str, Any]
LONGEST_WAIT = 90
NO_ANSWER = (OSError, HTTPException)


@dataclass
class Attempt:
    started: float
    ended: float
    # None if the connection broke, or was dropped.
    answer: Json | None
    is_replayed: bool = False

    @property
    def error(self) -> Json:
        return (self.answer or {}).get("error") or {}

    @property
    def result(self) -> Json:
        return (self.answer or {}).get("structuredContent") or {}

    @property
    def is_ok(self) -> bool:
        return bool(self.result.get("ok"))

    @property
    def text(self) -> str:
        if self.answer is None:
            return "no answer"
        return str(self.error["message"] if self.error else self.answer["content"][0]["text"])


@dataclass
class Call:
    # Its label in the journal, and its Idempotency-Key if it has one.
    name: str
    body: Json
    # What the witness hears if it is done.
    mark: str | None
    is_keyed: bool
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def last(self) -> Attempt:
        return self.attempts[-1]

    def __str__(self) -> str:
        return f"{json.dumps(self.body)} ({' | '.join(attempt.text for attempt in self.attempts)})"


class Session:
    def __init__(self, container: Container, number: int) -> None:
        self.container, self.number, self.calls = container, number, list[Call]()
        self.headers = {"Authorization": f"Bearer {container.token}"}
        self.id = self.request("POST", "/v1/sessions", {"label": f"client {number}"})["id"]
        self.headers["X-Deskhand-Session"] = self.id

    def request(self, method: str, path: str, body: Json | None = None) -> Json:
        """One that is no action, and must succeed."""
        with closing(HTTPConnection(self.container.address, timeout=LONGEST_WAIT)) as connection:
            connection.request(method, path, json.dumps(body) if body else None, self.headers)
            response = connection.getresponse()
            answer: Json = json.load(response)
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {answer}")
        return answer

    def next_name(self) -> str:
        return f"c{self.number}n{len(self.calls)}"

    def begin(self, body: Json, mark: str | None = None, is_keyed: bool = False) -> Call:
        name = self.next_name()
        self.calls.append(Call(name, body | {"label": name}, mark, is_keyed))
        return self.calls[-1]

    def attempt(self, call: Call, drop_after: float | None = None) -> Attempt:
        path = "/v1/exec" if "command" in call.body else "/v1/actions"
        headers = self.headers | ({"Idempotency-Key": call.name} if call.is_keyed else {})
        started, answer, is_replayed = time.monotonic(), None, False
        with closing(HTTPConnection(self.container.address, timeout=LONGEST_WAIT)) as connection:
            try:
                connection.request("POST", path, json.dumps(call.body), headers)
                if drop_after is None:
                    response = connection.getresponse()
                    answer, is_replayed = json.load(response), "Idempotent-Replayed" in response.headers
                    del answer.get("content", [])[1:]
                else:
                    time.sleep(drop_after)
            except NO_ANSWER:
                pass
        call.attempts.append(Attempt(started, time.monotonic(), answer, is_replayed))
        return call.last

    def steps(self) -> list[Json]:
        steps: list[Json] = []
        page: Json = {"next": "0"}
        while page.get("next"):
            page = self.request("GET", f"/v1/sessions/{self.id}/steps?limit=1000&after={page['next']}")
            steps += page["steps"]
        return steps
