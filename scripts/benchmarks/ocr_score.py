"""Scoring what was read from pixels against an accessibility tree. Nothing is labelled by hand."""

import re
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

LABELLED = {"text", "heading", "link", "button", "tab", "checkbox", "radio", "option", "listitem", "treeitem", "cell"}
LABELLED |= {"gridcell", "columnheader", "menuitem", "menuitemcheckbox", "menuitemradio"}
TOGGLES = {"checkbox", "radio", "switch"}


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, other: "Box") -> bool:
        x, y = other.centre
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height


@dataclass
class Word:
    text: str
    box: Box


def letters(text: str) -> str:
    """Without spaces or punctuation."""
    return re.sub(r"[\W_]", "", text)


def spells(read: str, label: str) -> bool:
    """Case doesn't count, and a sans-serif I and l are the same pixels."""
    pairs = zip(read, label, strict=False)
    return len(read) == len(label) and all(a.lower() == b.lower() or {a, b} == {"I", "l"} for a, b in pairs)


def labels(nodes: list[Json], view: Box) -> list[Word]:
    """The names that are probably drawn. A tree doesn't say, so this goes by whether a name would fit in its box."""
    found = []
    for node in nodes:
        name, box = node["name"], Box(**node["bounds"])
        fits = box.width >= 5.5 * len(name) and box.height >= 10
        is_icon = node["role"] in ("button", "checkbox", "radio") and box.width < 1.9 * box.height
        is_address = node["role"] == "gridcell" and re.fullmatch(r"[A-Z]+\d+", name)
        is_drawn = fits and not is_icon and not is_address and view.holds(box)
        if node["role"] in LABELLED and letters(name) and len(name) <= 60 and is_drawn:
            found.append(Word(name, box))
    return found


def is_found(label: Word, words: list[Word]) -> bool:
    """Whether consecutive words with their centres in the control spell the label."""
    inside = [letters(word.text) for word in words if label.box.holds(word.box)]
    stretches = ("".join(inside[start:end]) for start in range(len(inside)) for end in range(start, len(inside) + 1))
    name = letters(label.text)
    return any(spells(stretch, name) for stretch in stretches)
