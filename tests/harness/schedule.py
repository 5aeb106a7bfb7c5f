"""Which test files run together on one worker and one machine, and in what order."""

from pathlib import PurePath

from xdist.scheduler import LoadFileScheduling

# The files of a group share a machine and its browser, and always run in this order. Each must also pass alone on a new
# machine. A file that kills parts belongs in no group. One that needs an untouched desktop goes first, and one that
# leaves a window open goes last.
GROUPS = {
    "page input": [
        "browser/test_navigation.py",
        "browser/test_dialogs.py",
        "browser/test_transfers.py",
        "browser/test_keyboard.py",
        "browser/test_applications.py",
    ],
    "page content": [
        "browser/test_reading.py",
        "browser/test_workers.py",
        "browser/test_pointer.py",
        "scene/test_canvas.py",
        "trees/test_pages.py",
        "browser/test_forms.py",
    ],
    "page arrival": ["browser/test_arrival.py", "browser/test_notices.py", "browser/test_widgets.py"],
    "page rows": ["browser/test_rows.py", "browser/test_verbs.py", "browser/test_large_pages.py"],
    "secrets": ["journal/test_secret_sweep.py", "journal/test_secrets.py"],
    "toolkits": [
        "trees/test_toolkits.py",
        "trees/test_widgets.py",
        "scene/test_tk.py",
        "scene/test_ocr_queue.py",
        "trees/test_windows.py",
    ],
    "desktop input": [
        "desktop/test_screenshots.py",
        "desktop/test_pointer.py",
        "desktop/test_settling.py",
        "desktop/test_clipboard.py",
        "desktop/test_keyboard.py",
        "desktop/test_windows.py",
    ],
    "requests": [
        "service/test_routes.py",
        "service/test_sessions.py",
        "service/test_bad_input.py",
        "service/test_batch.py",
        "service/test_queue.py",
        "service/test_made_tokens.py",
        "service/test_files.py",
        "service/test_oversized.py",
        "service/test_shell.py",
    ],
    "journal": [
        "journal/test_keys.py",
        "journal/test_events.py",
        "journal/test_video.py",
        "journal/test_steps.py",
        "journal/test_replay.py",
    ],
    "doors": ["people/test_abort.py", "people/test_captcha.py", "mcp_door/test_http.py", "mcp_door/test_stdio.py"],
    "clients": ["mcp_door/test_results.py", "mcp_door/test_frameworks.py", "browser/test_traffic.py"],
    "devtools": [
        "browser/test_pictures.py",
        "browser/test_pdf.py",
        "browser/test_own_tree.py",
        "browser/test_sharing.py",
    ],
}

# Their conftest.py starts machines for the whole folder, which would start again if another file came in between.
FOLDERS = ["cli", "gateway", "inspect_extra", "providers", "review"]

# These start first, so that no worker is left with a long one when the others are done.
SLOWEST = [
    "generated/test_fidelity.py",
    "trees/test_programs.py",
    "harbor_extra/test_agent.py",
    "harbor_extra/test_environment.py",
    "archive/test_archive.py",
    "trees/test_office.py",
    "trees/test_arrival.py",
    "trees/test_pointing.py",
    "service/test_watchdog.py",
    "journal/test_media_worker.py",
    "trees/test_partial_reads.py",
    "service/test_restarts.py",
    "generated/test_schemathesis.py",
    "browser/test_recovery.py",
    "episodes/test_reset.py",
    "browser/test_settings.py",
    "journal/test_faults.py",
    "service/test_supervision.py",
    "people/test_takeover.py",
    "service/test_settings.py",
    "people/test_desk.py",
    "journal/test_retention.py",
]


def relative_file(nodeid: str) -> str:
    return nodeid.split("::")[0].removeprefix("tests/")


def group_of(nodeid: str) -> str | None:
    file = relative_file(nodeid)
    return next((name for name, files in GROUPS.items() if file in files), None)


def unit_of(nodeid: str) -> str:
    """What one worker runs without a break: a group, a folder or a file."""
    file = relative_file(nodeid)
    folder = PurePath(file).parent.name
    if folder in FOLDERS:
        return folder
    return group_of(nodeid) or file


def position(nodeid: str) -> tuple[int, int]:
    """A key for a stable sort, which keeps the order of the tests that it doesn't tell apart."""
    first = [*GROUPS, *FOLDERS, *SLOWEST]
    unit = unit_of(nodeid)
    among_units = first.index(unit) if unit in first else len(first)
    within_group = GROUPS[unit].index(relative_file(nodeid)) if unit in GROUPS else 0
    return among_units, within_group


class UnitScheduling(LoadFileScheduling):
    def _split_scope(self, nodeid: str) -> str:
        return unit_of(nodeid)
