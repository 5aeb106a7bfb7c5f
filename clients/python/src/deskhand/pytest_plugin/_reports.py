"""What the plugin adds to pytest's reports, and what it masks in them."""

from pathlib import Path
from typing import Any

import pytest

from deskhand._secrets import SENT

EXPORT = "deskhand_export"
WARNING = "deskhand_warning"
HEADINGS = {EXPORT: "deskhand exports", WARNING: "deskhand warnings"}


def add_export(test: pytest.Item, path: Path) -> None:
    test.user_properties.append((EXPORT, str(path)))


def add_warning(test: pytest.Item, text: str) -> None:
    """Not by `warnings.warn`, which fails the test under `-W error`."""
    test.user_properties.append((WARNING, SENT.masked(text)))


def summarize(terminal: "pytest.TerminalReporter") -> None:
    # Reports, unlike this process's memory, also come from xdist's workers.
    reports = [report for group in terminal.stats.values() for report in group]
    properties = [pair for report in reports for pair in getattr(report, "user_properties", [])]
    for wanted, heading in HEADINGS.items():
        if lines := sorted({str(value) for name, value in properties if name == wanted}):
            terminal.section(heading)
            for line in lines:
                terminal.line(line)


def mask_secrets(report: pytest.TestReport) -> None:
    report.longrepr = masked(report.longrepr)
    report.sections = [(title, SENT.masked(text)) for title, text in report.sections]


def masked(part: Any) -> Any:
    """A traceback shows a test's source, arguments and locals. Its parts are changed in place, to keep its form."""
    if isinstance(part, str):
        return SENT.masked(part)
    if isinstance(part, list | tuple):
        return type(part)(map(masked, part))
    if type(part).__module__.startswith("_pytest."):
        texts = {name: it for name, it in vars(part).items() if name not in ("style", "path")}
        vars(part).update({name: masked(it) for name, it in texts.items()})
    return part
