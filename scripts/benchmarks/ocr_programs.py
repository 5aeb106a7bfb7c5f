"""The real programs that OCR is scored on. Thresholds are chosen on TUNING, and figures come from REPORTING."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.machine import Json, Machine
from benchmarks.measure import wait_until
from harness.applications import DJANGO_LOGIN, django_admin, jupyter_lab, serving

# A name, and the fields that aim a read at what is now showing.
Views = Iterator[tuple[str, Json]]
THEMES = {"light": "Adwaita", "dark": "Adwaita:dark"}


@contextmanager
def window_of(machine: Machine, command: str, theme: str, title: str = "") -> Iterator[Json]:
    def window() -> Json | None:
        windows = machine.act("windows")["windows"]
        return next((it for it in windows if it["id"] not in before and title in it["title"]), None)

    before = {it["id"] for it in machine.act("windows")["windows"]}
    with machine.running(*command.split(), GTK_THEME=THEMES[theme]) as process:
        where = {"window": wait_until(window, command)["id"]}
        machine.act("focus_window", **where)
        machine.act("move", target="desktop", frame="screen", x=0, y=500)
        yield where
        # Thunar's and LibreOffice's windows are another process's.
        machine.act("close_window", **where)
        if title:
            process.wait(30)
    wait_until(lambda: not window(), f"{command} to close")


def program(command: str, theme: str, machine: Machine, tabs: tuple[str, ...] = (), title: str = "") -> Views:
    with window_of(machine, command, theme, title) as where:
        name = title or command.split()[0]
        yield f"{name}, {theme}", where
        for tab in tabs:
            machine.act("click", element={"name": tab, "nth": 1}, **where)
            machine.act("move", target="desktop", frame="screen", x=0, y=500)
            yield f"{name} {tab}, {theme}", where


def office(kind: str, theme: str, machine: Machine) -> Views:
    profile = machine.home / f"office-{kind}"
    settings = {
        "/org.openoffice.Office.Common/Misc": {"ShowTipOfTheDay": "false", "FirstRun": "false"},
        "/org.openoffice.Setup/Product": {"ooSetupLastVersion": "99.0"},
    }
    items = "".join(
        f'<item oor:path="{path}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, values in settings.items()
        for name, value in values.items()
    )
    machine.request("POST", "/v1/exec", {"command": f"mkdir -p {profile}/user"})
    registry = f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    machine.write(f"{profile.name}/user/registrymodifications.xcu", registry)
    command = f"soffice -env:UserInstallation=file://{profile} --nologo --norestore --{kind}"
    with window_of(machine, command, theme, kind.title()) as where:
        machine.act("wait", until={"name": "Format"}, durationMs=30_000, **where)
        yield f"LibreOffice {kind}, {theme}", where
        # Whatever was typed meanwhile would make it ask about saving.
        for key in ("escape", "ctrl+z"):
            machine.act("key", key=key, **where)
        machine.act("invoke_menu", path=["Format", "Paragraph" if kind == "writer" else "Cells"], **where)
        dialog = wait_until(
            lambda: next((it for it in machine.act("windows")["windows"][:1] if it["id"] != where["window"]), None),
            "the dialog",
        )
        yield f"LibreOffice {kind} dialog, {theme}", {"window": dialog["id"]}
        machine.act("close_window", window=dialog["id"])


@contextmanager
def site(machine: Machine, server: Callable[[Path], AbstractContextManager[str]]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, server(Path(folder)) as url:
        machine.act("navigate", url=url, timeoutMs=60_000)
        machine.act("focus_window", app="chromium")
        yield url


def pydoc(machine: Machine) -> Views:
    code = "import pydoc, time; pydoc._start_server(pydoc._url_handler, '127.0.0.1', {port}); time.sleep(600)"
    with site(machine, lambda folder: serving(["-c", code], folder, {"PATH": os.defpath})) as url:
        for page in ("topics.html", "shlex.html"):
            machine.act("navigate", url=f"{url}/{page}")
            yield f"pydoc {page}", {"target": "chromium"}


def jupyter(machine: Machine) -> Views:
    with site(machine, jupyter_lab):
        machine.act("wait_for_text", target="chromium", text="Markdown File", timeoutMs=60_000)
        machine.act("wait_for_selector", selector="#jupyterlab-splash", gone=True)
        yield "JupyterLab, light", {"target": "chromium"}
        for item in ("Settings", "Theme", "JupyterLab Dark"):
            machine.act("click", target="chromium", element={"name": item, "nth": 1})
        wait_until(lambda: machine.evaluate("document.body.dataset.jpThemeLight == 'false'"), "the dark theme")
        machine.act("wait_for_selector", selector="#jupyterlab-splash", gone=True)
        machine.act("click", target="chromium", element={"role": "menuitem", "name": "File"})
        yield "JupyterLab, dark", {"target": "chromium"}


def django(machine: Machine) -> Views:
    with site(machine, django_admin) as url:
        for field, value in DJANGO_LOGIN.items():
            machine.act("fill", selector=f"#id_{field}", value=value)
        machine.act("click", selector="[type=submit]")
        machine.act("wait_for_selector", selector="#user-tools")
        for page, theme in (("auth/user/", "light"), ("auth/user/1/change/", "dark"), ("auth/group/add/", "light")):
            machine.act("navigate", url=url + page)
            machine.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
            yield f"Django {page}, {theme}", {"target": "chromium"}


TUNING: list[Callable[[Machine], Views]] = [
    partial(program, "gtk3-widget-factory", "light", tabs=("Page 2",)),
    partial(program, "gtk3-widget-factory", "dark", tabs=("Page 3",)),
    partial(program, "gtk3-demo", "dark"),
    partial(program, "mousepad --disable-server", "light"),
    partial(program, "xfce4-appearance-settings", "light", tabs=("Fonts", "Settings")),
    partial(program, "xfce4-mouse-settings", "dark", tabs=("Behavior",)),
    partial(program, "xfwm4-tweaks-settings", "light", tabs=("Accessibility", "Compositor")),
    partial(office, "writer", "light"),
    pydoc,
    jupyter,
]
REPORTING: list[Callable[[Machine], Views]] = [
    partial(program, "thunar /usr/share", "light"),
    partial(program, "xfce4-settings-manager", "light"),
    partial(program, "xfwm4-settings", "dark", tabs=("Focus", "Advanced")),
    partial(program, "xfce4-keyboard-settings", "light"),
    partial(program, "xfce4-accessibility-settings", "dark", tabs=("Keyboard",)),
    partial(program, "featherpad --standalone", "light"),
    partial(office, "calc", "dark"),
    django,
]


def still_picture(machine: Machine, where: Json) -> tuple[bytes, Json]:
    """The PNG of a view and its frame, once it has stopped changing."""
    last = b""
    for _ in range(40):
        reply = machine.act("screenshot", scale=1, **where)
        if reply.picture == last:
            break
        last = reply.picture
        time.sleep(0.4)
    return last, reply["frame"]
