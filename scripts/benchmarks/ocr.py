"""Scenes from pixels alone, scored against the accessibility tree, beside the `tesseract` command."""

import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from benchmarks.machine import Json, Machine
from benchmarks.measure import Samples, require
from benchmarks.ocr_programs import REPORTING, TUNING, Views, still_picture
from benchmarks.ocr_score import TOGGLES, Box, Word, is_found, labels, letters
from benchmarks.report import Row, speed

# Its default layout, and its layout for sparse text. One thread is its fastest on few cores.
PEERS = {"`tesseract`": "3", "`tesseract --psm 11`": "11"}
PEER_ENVIRONMENT = {"OMP_THREAD_LIMIT": "1", "PATH": "/usr/bin"}


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    first: Samples = field(default_factory=Samples)
    peers: dict[str, Samples] = field(default_factory=lambda: {name: Samples() for name in PEERS})
    # Of the views in which something small could be changed.
    before_change: Samples = field(default_factory=Samples)
    after_change: Samples = field(default_factory=Samples)


def peer_words(picture: bytes, frame: Box, mode: str, samples: Samples) -> list[Word]:
    with samples.timing():
        command = ["tesseract", "-", "-", "--psm", mode, "tsv"]
        table = subprocess.run(command, input=picture, env=PEER_ENVIRONMENT, capture_output=True, check=True).stdout
    cells = [line.split("\t") for line in table.decode().splitlines()[1:]]
    return [Word(it[11], Box(frame.x + int(it[6]), frame.y + int(it[7]), int(it[8]), int(it[9]))) for it in cells]


def score_labels(machine: Machine, where: Json, truth: list[Word], tree: list[Json], counts: Counter[str]) -> None:
    """`find` gives what a click chooses from. It clicks only if there is one."""
    for text in {label.text for label in truth}:
        nodes = machine.act("find", element={"text": text, "ocr": True}, **where)["nodes"]
        places = [Box(**node["bounds"]) for node in nodes]
        for label in (label for label in truth if label.text == text):
            is_hit = any(map(label.box.holds, places))
            counts["found"] += is_hit
            if not is_hit:
                print(f"  missed {text!r}", file=sys.stderr)
        if len(places) == 1:
            namesakes = (Box(**node["bounds"]) for node in tree if letters(node["name"]) == letters(text))
            is_wrong = not any(box.holds(places[0]) for box in namesakes)
            is_on_another = is_wrong and any(label.box.holds(places[0]) for label in truth)
            counts.update({"clicks": 1, "wrong clicks": is_wrong, "on another": is_on_another})
            if is_wrong:
                print(f"  wrong place for {text!r}: {nodes[0]['name']!r} at {places[0].centre}", file=sys.stderr)


def score_toggles(tree: list[Json], scene: list[Json], counts: Counter[str]) -> None:
    for node in tree:
        if node["role"] in TOGGLES and "mixed" not in node["states"]:
            box = Box(**node["bounds"])
            looks = [it["checked"] for it in scene if "checked" in it and box.holds(Box(**it["bounds"]))]
            is_right = looks == [("checked" in node["states"])]
            counts.update({"toggles": 1, "right states": is_right, "wrong states": bool(looks) and not is_right})


def time_a_change(machine: Machine, where: Json, tree: list[Json], picture: bytes, score: Score) -> None:
    """The change is a toggle flipped, or a few letters typed into a field."""
    usable = [node for node in tree if not {"disabled", "readonly"} & set(node["states"])]
    fields = [node for node in usable if node["role"] in ("textbox", "searchbox")]
    toggles = [node for node in usable if node["role"] == "checkbox"]
    if fields:
        machine.act("type", ref=fields[-1]["ref"], text=f" note{len(score.first.milliseconds)}")
    elif toggles:
        machine.act("click", ref=toggles[-1]["ref"])
    else:
        return
    require(still_picture(machine, where)[0] != picture, "nothing changed")
    score.before_change.milliseconds.append(score.first.milliseconds[-1])
    with score.after_change.timing():
        machine.act("read_scene", tree=False, limit=2000, **where)
    if not fields:
        machine.act("click", ref=toggles[-1]["ref"])


def score_view(machine: Machine, where: Json, score: Score) -> None:
    machine.act("read_a11y", **where)
    picture, frame = still_picture(machine, where)
    view = Box(frame["x"], frame["y"], frame["width"], frame["height"])
    tree = machine.act("read_a11y", limit=2000, depth=32, **where)["nodes"]
    with score.first.timing():
        scene = machine.act("read_scene", tree=False, limit=2000, timeoutMs=60_000, **where)
    require(all(node["source"] != "a11y" for node in scene["nodes"]), "the scene saw the tree")
    truth = labels(tree, view)
    score.counts.update({"views": 1, "labels": len(truth)})
    score_labels(machine, where, truth, tree, score.counts)
    score_toggles(tree, scene["nodes"], score.counts)
    for name, mode in PEERS.items():
        words = peer_words(picture, view, mode, score.peers[name])
        score.counts[name] += sum(is_found(label, words) for label in truth)
    time_a_change(machine, where, tree, picture, score)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part} of {whole})"


def measure(machine: Machine, programs: Iterable[Callable[[Machine], Views]]) -> list[Row]:
    score = Score()
    for views in programs:
        for name, where in views(machine):
            print(f" {name}", file=sys.stderr)
            score_view(machine, where, score)
    counts = score.counts
    found, total, wrong, clicks = (counts[name] for name in ("found", "labels", "wrong clicks", "clicks"))
    rows = [
        Row(f"OCR: labels found in {counts['views']} views", share(found, total), "", "", "", "at least 95%"),
        Row("OCR: clicks outside the tree's box", share(wrong, clicks), "", "", "", "under 1%", wrong < clicks / 100),
        Row("Of those, in another label's box", str(counts["on another"]), "", "", ""),
    ]
    rows[0].is_met = found >= 0.95 * total
    for name in PEERS:
        ours, theirs = total - found, total - counts[name]
        rows.append(Row("OCR: labels missed", str(ours), name, str(theirs), "", "fewer", ours < theirs))
        rows.append(speed("OCR: first `read_scene` of a view", score.first, name, score.peers[name], goal=2))
    states = f"{share(counts['right states'], counts['toggles'])}, {counts['wrong states']} wrong"
    return [
        *rows,
        speed("OCR: `read_scene` after a small change", score.after_change, "the first", score.before_change, goal=10),
        Row("Toggles' states read from pixels", states, "", "", ""),
    ]


def reporting(machine: Machine, _runs: int) -> list[Row]:
    """Each view is timed once, since only its first read is a first read."""
    return measure(machine, REPORTING)


def tuning(machine: Machine, _runs: int) -> list[Row]:
    return measure(machine, TUNING)
