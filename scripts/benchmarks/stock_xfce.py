"""The peer for starting: a bare Xvfb and a stock xfce4-session, in a container of the same packages."""

import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from Xlib import X, error
from Xlib.display import Display

from benchmarks.containers import AS_IN_COMPOSE, IMAGE, POLL_SECONDS, docker
from benchmarks.measure import Run, Samples, wait_until

DOCKERFILE = f"""FROM {IMAGE}
RUN apt-get update && apt-get install -y --no-install-recommends xfce4-session
USER desktop
HEALTHCHECK NONE
ENTRYPOINT ["tini", "--", "sh", "-c"]
"""
# Xvfb writes a line once it takes connections.
COMMAND = "Xvfb :0 -displayfd 1 -noreset -screen 0 1920x1080x24 | (read _; DISPLAY=:0 dbus-run-session xfce4-session)"


def shows_a_panel(display: Display) -> bool:
    def words(window: int, name: str) -> list[int]:
        found = display.create_resource_object("window", window).get_full_property(display.get_atom(name), 0)
        return list(found.value) if found else []

    def is_a_panel(window: int) -> bool:
        is_mapped = display.create_resource_object("window", window).get_attributes().map_state == X.IsViewable
        return is_mapped and display.get_atom("_NET_WM_WINDOW_TYPE_DOCK") in words(window, "_NET_WM_WINDOW_TYPE")

    try:
        return any(map(is_a_panel, words(display.screen().root.id, "_NET_CLIENT_LIST")))
    except error.BadWindow:
        return False


@contextmanager
def stock_xfce() -> Iterator[Run]:
    def until_its_panel_shows(samples: Samples) -> None:
        # The client library looks for a display's socket only in the usual folder.
        link = Path(f"/tmp/.X11-unix/X{10_000 + secrets.randbelow(10_000)}")
        with tempfile.TemporaryDirectory() as sockets, ExitStack() as stack:
            Path(sockets).chmod(0o1777)
            link.symlink_to(Path(sockets, "X0"))
            stack.callback(link.unlink)
            options = ["--detach", "--pull=never", f"--volume={sockets}:/tmp/.X11-unix", *AS_IN_COMPOSE]
            with samples.timing():
                stack.callback(docker, "rm", "--force", docker("run", *options, image, COMMAND))
                wait_until(link.exists, "the stock X server", POLL_SECONDS)
                display = stack.enter_context(closing(Display(f":{link.name[1:]}")))
                wait_until(lambda: shows_a_panel(display), "the stock panel", POLL_SECONDS)

    build = ["docker", "build", "--quiet", "--network=host", "-"]
    image = subprocess.check_output(build, input=DOCKERFILE, text=True, timeout=1200).strip()
    yield until_its_panel_shows
