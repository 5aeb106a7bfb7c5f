"""Seeded random sequences of acts, answers and takeovers, against a model of the policy."""

import random

import pytest

from harness.service import Service

ANY_INPUT = ("key_down", "key_up", "press", "release", "scroll", "motion")
MOVES = 60


@pytest.fixture(scope="module")
def service():
    with Service(ACCESS="asks", ALLOW="Free", DENY="Vault", SCREEN="3400x800").running() as service:
        yield service


class Model:
    def __init__(self, front):
        self.front, self.answers, self.is_held = front, {}, False

    def refusal(self, name):
        if name == "Vault" or self.answers.get(name) == "deny":
            return "app_denied"
        is_free = name == "Free" or name in self.answers or {"1h", "24h"} & set(self.answers.values())
        return None if is_free else "approval_required"

    def run(self, steps):
        """The first refusal, how many steps come before it, and who gets input."""
        if self.is_held:
            return "human_active", 0, set()
        reached = set()
        for index, (step, name) in enumerate(steps):
            name = name or self.front
            receivers = [name, self.front] if step.get("modifiers") else [name]
            if code := next(filter(None, map(self.refusal, receivers)), None):
                return code, index, reached
            reached.update(receivers)
            if step["action"] in ("click", "drag") or "window" in step:
                self.front = name
        return None, len(steps), reached


def random_step(rng, probe, in_batch):
    """With the application that it is for, unless that is whichever has the focus."""
    here = probe.at("pad", rng.randrange(-150, 150), rng.randrange(-150, 150))
    steps = [
        ({"action": "click", "modifiers": rng.choice([[], ["shift"], ["ctrl"]]), **here}, probe.title),
        ({"action": "drag", "from": here, "to": probe.at("pad", 170), "holdMs": 0}, probe.title),
        ({"action": "type", "text": "Ab", "window": probe.title}, probe.title),
        ({"action": "type", "text": "c\nD"}, None),
        ({"action": "key", "key": "shift+Left"}, None),
    ]
    if in_batch:
        steps.append(({"action": "key_down", "key": rng.choice(["shift", "ctrl"])}, None))
    return rng.choice(steps)


@pytest.mark.parametrize("seed", range(2))
def test_a_refused_step_sends_nothing_no_key_stays_down_and_each_is_journalled_once(agent, person, open_app, seed):
    names, rng = ["Vault", "Mail", "Notes", "Free"], random.Random(seed)
    probes = {name: open_app(name, f"left={20 + 840 * index}") for index, name in enumerate(names)}
    model, asked, journalled = Model("Free"), {}, []
    for move in range(MOVES):
        luck = rng.random()
        if luck < (0.5 if model.is_held else 0.05):
            person.hand_back() if model.is_held else person.take_control()
            model.is_held = not model.is_held
        elif luck < 0.12 and not model.is_held:
            model.front = rng.choice(names)
            person.bring_up(probes[model.front])
        elif luck < 0.25 and asked:
            name = rng.choice(sorted(asked))
            answer = rng.choice(["session", "session", "deny", "deny", "1h"])
            # A grant for every application closes the other questions.
            if person.client.request("POST", asked[name], json={"answer": answer}).ok:
                model.answers[name] = answer
        else:
            count = rng.choice([0, 0, 2, 4])
            steps = [random_step(rng, probes[rng.choice(names)], count > 0) for _ in range(count or 1)]
            request = {"action": "batch", "steps": [step for step, _ in steps]} if count else steps[0][0]
            for probe in probes.values():
                probe.forget()
            was_held, (code, done, reached) = model.is_held, model.run(steps)
            result = agent.send(**request, label=str(move))
            assert result.code == code, (move, request, result.text)
            if code == "approval_required":
                details = result.error["details"]
                asked[details["application"]] = "/v1/approvals/" + details["approvalId"]
            for name, probe in probes.items():
                assert bool(probe.events(*ANY_INPUT)) <= (name in reached), (move, request, name)
            assert bool(reached) <= any(probe.events(*ANY_INPUT) for probe in probes.values()), (move, request)
            assert probes["Free"].state()["held"] == [], (move, request)
            ran = steps[: done + 1] if count and not was_held else []
            journalled += [(request["action"], code)]
            journalled += [(step["action"], code if index == done else None) for index, (step, _) in enumerate(ran)]
    steps = [step for step in agent.steps() if step["kind"] == "action"]
    assert [(step["action"], (step.get("error") or {}).get("code")) for step in steps] == journalled
