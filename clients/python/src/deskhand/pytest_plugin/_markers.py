"""What the `deskhand` markers of a test, its classes and its module ask for."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import pytest

Node: TypeAlias = pytest.Item | pytest.Collector

DESCRIPTION = (
    "deskhand(reset=False, snapshot=None, shared=False, **options): start from a full reset or a snapshot, or share"
    " state among the marked tests. The other options, such as label and defaults, are those of the test's session."
)
START_OPTIONS = ("reset", "snapshot", "shared")


@dataclass(frozen=True)
class Start:
    """How the machine is prepared, and for which tests."""

    # It is prepared once for all the tests in this node. None is never.
    node: Node | None
    reset: bool
    snapshot: str | None
    # A single test that is marked as shared goes on from the test before it, if there was one.
    continues: bool


def own_options(node: Node) -> dict[str, Any]:
    markers = [marker for marker in reversed(node.own_markers) if marker.name == "deskhand"]
    return {name: value for marker in markers for name, value in marker.kwargs.items()}


def chain_to(node: Node) -> list[Node]:
    return [it for it in node.listchain() if isinstance(it, pytest.Item | pytest.Collector)]


def all_options(node: Node) -> dict[str, Any]:
    """The closest marker wins."""
    return {name: value for level in chain_to(node) for name, value in own_options(level).items()}


def session_options(test: pytest.Item) -> dict[str, Any]:
    return {name: value for name, value in all_options(test).items() if name not in START_OPTIONS}


def start_of(node: Node, shares_state: bool) -> Start:
    """`shares_state` is the command line's. For a class or module that is not shared, the answer's node is None."""
    is_shared, continues = shares_state, False
    group: Node | None = None
    for level in chain_to(node):
        own = own_options(level)
        if own.get("reset") or own.get("snapshot") or own.get("shared") is False:
            is_shared, group = bool(own.get("shared")), level
        elif own.get("shared") and not is_shared:
            is_shared, group, continues = True, level, isinstance(level, pytest.Item)
    if not is_shared:
        group = node if isinstance(node, pytest.Item) else None
    options = all_options(node)
    return Start(group, bool(options.get("reset")), options.get("snapshot"), continues)
