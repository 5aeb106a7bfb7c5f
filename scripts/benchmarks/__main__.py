"""Times deskhand beside its peers, in one run on one desktop, and prints a Markdown table."""

import argparse
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    abort,
    browser,
    cluster,
    desktop,
    episodes,
    filming,
    fleet,
    image,
    journal,
    leases,
    ocr,
    recording,
    report,
    scaling,
    tasks,
    trees,
)
from benchmarks.machine import Machine, serving
from benchmarks.report import Row

BENCHMARKS: dict[str, Callable[[Machine, int], list[Row]]] = {
    "web-tasks": tasks.on_pages,
    "web-text": tasks.text_to_read,
    "desktop-task": desktop.saving_a_note,
    "screenshot": desktop.screenshot,
    "click": desktop.click,
    "click-picture": desktop.click_with_picture,
    "type": desktop.typing,
    "viewport": browser.viewport,
    "form": browser.form,
    "app-tree": trees.app_tree,
    "page-click": trees.page_click,
    "page-tree": trees.page_tree,
    "abort": abort.latency,
    "filming": filming.still_desktop,
    "recording": recording.cost,
    "clean": recording.cleaning,
    "journal": journal.added_to_a_click,
    "stalled-clients": journal.stalled_clients,
    "ocr": ocr.reporting,
    "ocr-tuning": ocr.tuning,
    "scaling": scaling.ten_times,
    "gateway": cluster.added_to_a_click,
    "start": image.start,
    "reset": image.reset,
    "first-page": leases.first_page,
    "episodes": episodes.on_a_cluster,
    "footprint": image.footprint,
    "fleet": fleet.thousand_machines,
}
# The programs that thresholds were chosen on say nothing about others.
USUAL = [name for name in BENCHMARKS if name != "ocr-tuning"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)} (default: all but ocr-tuning)"
    )
    parser.add_argument("--runs", type=int, default=20, help="timed runs of each contestant (default: 20)")
    parser.add_argument("--binary", type=Path, help="a deskhand to time (default: a new release build)")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")

    rows: list[Row] = []
    failures: dict[str, str] = {}
    with serving(options.binary) as machine:
        setting = report.setting(machine, options.runs)
        for name in options.names or USUAL:
            print(f"{name}...", file=sys.stderr)
            # The service may have closed it while it was idle. The next request opens another.
            machine.connection.close()
            try:
                rows += BENCHMARKS[name](machine, options.runs)
            except Exception as error:
                traceback.print_exc()
                failures[name] = str(error).partition("\n")[0]
    print(report.table(rows), *(f"**{name} failed:** {why}" for name, why in failures.items()), setting, sep="\n\n")
    return 1 if failures else 0


sys.exit(main())
