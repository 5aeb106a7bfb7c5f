"""Carrying out a form's acts, and holding each reply against the application's state."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.machine import Json, Machine
from trials.forms import PAGE_TOOLKITS, Act, Form
from trials.hosts import Application

FALSE_REPLIES = ("false success", "false failure")
# Hazards go within a few hundred milliseconds, or never.
WAIT_MS = 1000


@dataclass
class Outcome:
    toolkit: str
    verdict: str
    is_possible: bool
    is_confirmed: bool
    account: str


def send(machine: Machine, request: Json) -> Json:
    """The envelope, whether or not it is an error."""
    machine.connection.request("POST", "/v1/actions", json.dumps(request).encode(), machine.headers)
    envelope: Json = json.loads(machine.connection.getresponse().read())
    return envelope


def wanted_value(act: Act, before: Any) -> Any:
    if act.action == "click":
        return before + 1
    return before + act.value if act.action == "type" else act.value


def verdict_of(act: Act, is_ok: bool, before: Json, after: Json) -> str:
    name = act.widget.name
    wanted = before | {name: wanted_value(act, before[name])}
    if is_ok:
        return "done" if after == wanted else "false success"
    if after[name] == wanted[name] != before[name]:
        return "false failure"
    if after | {name: before[name]} != before:
        return "stray input"
    return "refused" if act.is_possible else "rightly refused"


def attempt(machine: Machine, form: Form, act: Act) -> Json:
    target = "chromium" if form.toolkit in PAGE_TOOLKITS else "desktop"
    request = {"action": act.action, "target": target, "element": form.locator(act.widget), "waitMs": WAIT_MS}
    request |= {"click": {}, "type": {"text": act.value}, "fill": {"value": act.value}}[act.action]
    if act.widget.hazard == "open list":
        send(machine, {"action": "click", "target": target, "element": {"role": "combobox", "name": "Spare list"}})
    if act.widget.hazard != "prompt":
        return send(machine, request)
    # The act may rightly be refused under the prompt. An agent then answers that, and acts again.
    machine.evaluate("askForPasskey()")
    reply = send(machine, request)
    send(machine, {"action": "dialog", "accept": False})
    machine.evaluate("withdrawPasskey()")
    return send(machine, request) if reply.get("error", {}).get("code") in ("dialog_open", "missed") else reply


def run(machine: Machine, application: Application, form: Form) -> Iterator[Outcome]:
    before = application.state()
    for number, act in enumerate(form.acts):
        reply = attempt(machine, form, act)
        after = application.state()
        changes = {name: value for name, value in after.items() if value != before[name]}
        widget = act.widget
        account = f"{form.toolkit}, act {number}: {act.action} {widget.kind} {widget.name} ({widget.hazard})"
        account += f" with {act.value!r:.60} changed {changes!r:.120}: {reply['content'][0]['text']!r:.400}"
        verdict = verdict_of(act, not reply["isError"], before, after)
        is_confirmed = reply["structuredContent"].get("confirmed", False)
        yield Outcome(form.toolkit, verdict, act.is_possible, is_confirmed, account)
        before = after
