"""From a seed to a form of widgets with hazards, and to acts on it."""

import random
from dataclasses import dataclass, field
from typing import Any

ACTS_PER_FORM = 25
WIDGETS_PER_FORM = 10
PAGE_TOOLKITS = ("html", "quasar", "jquery")
TOOLKITS = (*PAGE_TOOLKITS, "gtk3", "gtk4", "qt")
# Pages can hold more kinds of hazard, so they come twice as often.
TURNS = (*TOOLKITS, *PAGE_TOOLKITS)

COMMON_KINDS = ["button", "button", "text", "text", "password", "checkbox", "slider", "select"]
KINDS = {
    "html": [*COMMON_KINDS, "button", "number", "lines", "date", "multiple"],
    "quasar": [*COMMON_KINDS, "number", "filter", "multiple"],
    "jquery": [*COMMON_KINDS, "picker", "filter", "code"],
    "gtk3": [*COMMON_KINDS, "number"],
    "gtk4": [*COMMON_KINDS, "number"],
    "qt": [*COMMON_KINDS, "number"],
}
ROLES = {"button": "button", "checkbox": "checkbox", "slider": "slider", "number": "spinbutton"}
ROLES |= {"select": "combobox", "filter": "combobox"}

# What page.js and the window programs do for each hazard is described there.
FOR_POINTER = ["overlay", "brief overlay", "hover overlay", "half overlay", "shift", "twist"]
PAGE_HAZARDS = {
    "button": [*FOR_POINTER, "inner button", "frame", "prompt"],
    "checkbox": [*FOR_POINTER, "revert"],
    "text": ["theft on focus", "theft midway", "revert", "digits only", "short", "twist", "frame", "prompt"],
    "password": ["theft on focus", "theft midway", "short"],
    "number": ["clamp", "revert", "theft on focus"],
    "slider": ["revert", "twist", "theft on focus"],
    "select": ["revert", "twins", "shift"],
    "filter": ["revert", "twins"],
}
WINDOW_HAZARDS = {
    "button": ["overlay", "half overlay", "open list"],
    "checkbox": ["revert", "open list"],
    "text": ["theft on focus", "revert", "digits only", "short", "open list"],
    "password": ["short"],
    "number": ["clamp"],
    "slider": ["revert"],
    "select": ["revert", "twins"],
}
LABELS = ["Amber", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove"]
LABELS += ["Heron", "Inlet", "Juniper", "Kestrel", "Lagoon", "Maple", "Nectar"]
WORDS = ["Ada", "O'Brien", "café", "漢字", "a+b=c", "<b>", "(x)", "12", "e.g.", "Zoë", "🙂"]
CODE_LINES = ["def f(x):", "    if (x):", '        return ["a", {1: 2}]', "", "\tprint('(')", "# done"]
MAX_SHORT_CHARS = 4
CLAMP_AT = 60


@dataclass
class Widget:
    name: str
    kind: str
    hazard: str | None
    # How late a timed hazard comes or goes, in milliseconds.
    delay: int
    # Picks among a hazard's variants, such as its angle.
    variant: int
    # Empty space above it, which puts later widgets out of view.
    gap: int
    options: list[str] = field(default_factory=list)


@dataclass
class Act:
    widget: Widget
    action: str
    value: Any
    # Whether a person could bring it about.
    is_possible: bool


@dataclass
class Form:
    toolkit: str
    widgets: list[Widget]
    acts: list[Act]

    def locator(self, widget: Widget) -> dict[str, Any]:
        role = ROLES.get(widget.kind, "textbox")
        if widget.kind == "multiple":
            role = "listbox" if self.toolkit == "html" else "combobox"
        # These libraries name a widget after its value, or not at all.
        box = f"{widget.name} box"
        if self.toolkit == "jquery" and widget.kind in ("select", "filter"):
            return {"role": role, "states": ["collapsed"], "within": {"role": "group", "name": box}}
        if self.toolkit == "jquery" and widget.kind == "code":
            return {"role": role, "within": {"role": "group", "name": box}}
        if self.toolkit == "jquery" and widget.kind == "slider":
            return {"role": role, "name": box}
        return {"role": role, "name": widget.name}


def make_widget(rng: random.Random, toolkit: str, name: str) -> Widget:
    kind = rng.choice(KINDS[toolkit])
    hazards = (PAGE_HAZARDS if toolkit in PAGE_TOOLKITS else WINDOW_HAZARDS).get(kind, [])
    hazard = rng.choice(hazards) if hazards and rng.random() < 0.6 else None
    widget = Widget(name, kind, hazard, rng.randrange(80), rng.randrange(1000), rng.choice([0] * 5 + [700]))
    if kind in ("select", "filter", "multiple"):
        widget.options = [f"Item {number}" for number in range(rng.choice([3, 12, 12, 40, 300]))]
        if hazard == "twins":
            widget.options[2] = widget.options[1]
    return widget


def make_text(rng: random.Random) -> str:
    return rng.choice([" ".join(rng.choices(WORDS, k=rng.randint(1, 3))), str(rng.randrange(1, 9999)), "-1.25"])


def make_value(rng: random.Random, widget: Widget) -> Any:
    day = f"{rng.randint(2001, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    match widget.kind:
        case "button":
            return None
        case "checkbox":
            return rng.random() < 0.5
        case "slider" | "number":
            return rng.randint(0, 100)
        case "select" | "filter":
            return rng.choice([*rng.choices(widget.options, k=12), widget.options[1], "Nothing"])
        case "multiple":
            return sorted(rng.sample(widget.options, rng.randint(1, 3)))
        case "date" | "picker":
            return day
        case "lines" | "code":
            return "\n".join(rng.choices(CODE_LINES, k=rng.randint(1, 40)))
        case "password":
            return f"dummy{rng.randrange(1000)}"[rng.choice([0, 4]) :]
        case _:
            return make_text(rng)


def can_be_done(widget: Widget, value: Any) -> bool:
    match widget.hazard:
        case "overlay" | "hover overlay" | "revert":
            return False
        case "digits only":
            return str(value).isdigit()
        case "short":
            return len(value.encode("utf-16-le")) <= 2 * MAX_SHORT_CHARS
        case "clamp":
            return bool(value <= CLAMP_AT)
    return widget.kind not in ("select", "filter") or widget.options.count(value) == 1


def make_act(rng: random.Random, widget: Widget) -> Act:
    value = make_value(rng, widget)
    action = "click" if widget.kind == "button" else "fill"
    if widget.kind == "text" and widget.hazard not in ("short", "digits only", "revert") and rng.random() < 0.3:
        action = "type"
    return Act(widget, action, value, can_be_done(widget, value))


def generate(seed: int, toolkit: str | None = None) -> Form:
    rng = random.Random(seed)
    toolkit = toolkit or TURNS[seed % len(TURNS)]
    widgets = [make_widget(rng, toolkit, name) for name in rng.sample(LABELS, WIDGETS_PER_FORM)]
    return Form(toolkit, widgets, [make_act(rng, rng.choice(widgets)) for _ in range(ACTS_PER_FORM)])
