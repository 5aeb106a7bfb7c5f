"""Time and memory at ten times the usual page, tree, text and journal. Each size gets a service of its own."""

import io
import json
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import pages
from benchmarks.machine import Machine, Reply, serving
from benchmarks.measure import Samples, require
from benchmarks.report import Row

FACTOR = 10
# In proportion, but for the noise between two services.
GOAL = 12
MOST_RUNS = 5
# Below this, growth is the allocator's doing.
LEAST_GROWTH_MIB = 2
PATIENCE = {"timeoutMs": 100_000}

FORM_ROW = """<tr><td><label for="name{0}">Name {0}</label><td><input id="name{0}">
<td><label><input type="radio" name="choice"> Choice {0}</label><td><button>Remove</button>"""

# Its name, and work that says whether its result was right.
Job = tuple[str, Callable[[], object]]
Load = Callable[[Machine, int], Iterator[Job]]


def refusal_of_click(machine: Machine, **aim: object) -> str:
    try:
        machine.act("click", waitMs=0, **PATIENCE, **aim)
    except RuntimeError as refusal:
        return str(refusal)
    return ""


def page(machine: Machine, scale: int) -> Iterator[Job]:
    def act(action: str, **fields: object) -> Reply:
        return machine.act(action, **PATIENCE, **fields)

    last = 400 * scale - 1
    button, whole = {"role": "button", "name": f"Order {last}"}, {"maxChars": 1_000_000}
    with pages.showing(machine, f"<ul>{''.join(map(pages.ITEM.format, range(last + 1)))}</ul>"):
        yield "`read_a11y`", lambda: '"Order 0"' in act("read_a11y").text
        yield "`find`", lambda: len(act("find", element=button)["nodes"]) == 1
        yield "`read_text`", lambda: f"Order {last}" in act("read_text", **whole).text
        yield "`read_dom`", lambda: f"Order {last}" in act("read_dom", **whole).text
        yield "a name that nothing has", lambda: "Ordre" in refusal_of_click(machine, element={"name": "Ordre 1"})
        yield "click by selector", lambda: act("click", selector=f"#order{last}", settleMs=0)["ok"]
        yield "click by name, verified", lambda: act("click", element=button, verify=True)["verdict"]


def form(machine: Machine, scale: int) -> Iterator[Job]:
    def after_a_change(action: str, **fields: object) -> Reply:
        """Chromium keeps what it has looked up for as long as the document stays the same."""
        machine.evaluate("document.body.append(document.createElement('hr'))")
        return machine.act(action, element=field, **PATIENCE, **fields)

    last = 200 * scale - 1
    field = {"role": "textbox", "name": f"Name {last}"}
    with pages.showing(machine, f"<form><table>{''.join(map(FORM_ROW.format, range(last + 1)))}</table></form>"):
        yield "`find`", lambda: len(after_a_change("find")["nodes"]) == 1
        yield "`fill` by name", lambda: after_a_change("fill", value="a", settleMs=0)["ok"]
        yield "click by a selector that many match", lambda: "match" in refusal_of_click(machine, selector="input")


def tree(machine: Machine, scale: int) -> Iterator[Job]:
    def act(action: str, **fields: object) -> Reply:
        return machine.act(action, window=window["id"], **PATIENCE, **fields)

    rows = 100 * scale
    program = machine.write("rows.py", Path(__file__).with_name("rows_app.py").read_text())
    with machine.running("/usr/bin/python3", program, str(rows)) as application:
        require(application.stdout and application.stdout.readline(), "the application exited")
        window = machine.window_of(application)
        yield "`read_a11y`", lambda: '"Order 0"' in act("read_a11y").text
        yield "`find`", lambda: len(act("find", element={"role": "textbox", "name": f"Item {rows - 1}"})["nodes"]) == 1
        yield "`read_text`", lambda: "The end" in act("read_text", maxChars=1_000_000).text


def text(machine: Machine, scale: int) -> Iterator[Job]:
    long = "né " * 30_000 * scale
    typed = long[: 200 * scale]

    def enter(action: str, **fields: object) -> bool:
        machine.evaluate("field.value = ''")
        machine.act(action, selector="#field", settleMs=0, **PATIENCE, **fields)
        return bool(machine.evaluate("field.value") == typed)

    def copy() -> bool:
        machine.act("write_clipboard", text=long[::2], settleMs=0)
        return bool(machine.act("read_clipboard", maxChars=1_000_000)["text"] == long[::2])

    def echo() -> bool:
        output = Reply(machine.request("POST", "/v1/exec", {"command": "cat", "stdin": long[::2]}))["stdout"]
        return bool(output == long[::2])

    with pages.showing(machine, f'<textarea id="field"></textarea><p>{long}'):
        yield "`read_text`", lambda: long.strip() in machine.act("read_text", maxChars=1_000_000, **PATIENCE).text
        yield "`wait_for_text`", lambda: machine.act("wait_for_text", text="né né", **PATIENCE)["ok"]
        yield "the clipboard, there and back", copy
        yield "a command's input and output", echo
    with pages.showing(machine, '<textarea id="field"></textarea>'):
        yield f"`type` of {len(typed) // scale} characters", lambda: enter("type", text=typed)
        yield "`fill` of the same", lambda: enter("fill", value=typed)


def journal(machine: Machine, scale: int) -> Iterator[Job]:
    def get(path: str) -> bytes:
        return machine.request("GET", path)

    def count_steps() -> int:
        count, after = 0, "0"
        while after:
            listed = json.loads(get(f"{session}/steps?after={after}"))
            count, after = count + len(listed["steps"]), listed.get("next")
        return count

    def count_exported() -> int:
        return zipfile.ZipFile(io.BytesIO(get(f"{session}/export"))).read("steps.jsonl").count(b"\n") - 1

    steps = 1000 * scale
    session = "/v1/sessions/" + json.loads(machine.request("POST", "/v1/sessions"))["id"]
    machine.headers["X-Deskhand-Session"] = session.rpartition("/")[2]
    for _ in range(steps // 25):
        machine.act("batch", steps=[{"action": "wait", "durationMs": 0}] * 24)
    del machine.headers["X-Deskhand-Session"]
    yield "one more step", lambda: machine.act("wait", durationMs=0)["ok"]
    yield "the list of sessions", lambda: f'"stepCount":{steps}'.encode() in get("/v1/sessions")
    yield "the failed steps", lambda: json.loads(get(f"{session}/steps?failed=true"))["steps"] == []
    yield "all steps", lambda: count_steps() == steps
    yield "the export", lambda: count_exported() == steps


LOADS: dict[str, Load] = {
    "Page of 2,000 elements": page,
    "Form of 200 labelled rows": form,
    "GTK tree of 400 widgets": tree,
    "Text of 90,000 characters": text,
    "Journal of 1,000 steps": journal,
}


def mebibytes(machine: Machine, field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{machine.pid}/status").read_text())
    assert found
    return int(found[1]) / 1024


def measure(binary: Path, load: Load, scale: int, runs: int) -> tuple[dict[str, Samples], float]:
    """Each job's times, and how far the service's memory rose during them all."""
    times: dict[str, Samples] = {}
    with serving(binary) as machine:
        before = mebibytes(machine, "VmRSS")
        # That makes the kernel forget the peak.
        Path(f"/proc/{machine.pid}/clear_refs").write_text("5")
        for name, work in load(machine, scale):
            times[name] = Samples()
            for samples in [Samples()] + [times[name]] * runs:
                with samples.timing():
                    is_right = work()
                require(is_right, f"{name} gave a wrong result at {scale} times the size")
        return times, max(mebibytes(machine, "VmHWM") - before, LEAST_GROWTH_MIB)


def row(job: str, usual: float, large: float, unit: str) -> Row:
    ratio, peer = large / usual, "deskhand at that size"
    figures = (f"{large:.1f} {unit}", peer, f"{usual:.1f} {unit}", f"{ratio:.1f}x as much")
    return Row(f"{job}, at {FACTOR} times the size", *figures, f"at most {GOAL}x", ratio <= GOAL)


def ten_times(machine: Machine, runs: int) -> list[Row]:
    binary, rows = Path(f"/proc/{machine.pid}/exe"), []
    for title, load in LOADS.items():
        (usual, usual_growth), (large, large_growth) = (
            measure(binary, load, scale, min(runs, MOST_RUNS)) for scale in (1, FACTOR)
        )
        rows += [row(f"{title}: {name}", usual[name].median, large[name].median, "ms") for name in usual]
        rows.append(row(f"{title}: the service's added memory", usual_growth, large_growth, "MiB"))
    return rows
