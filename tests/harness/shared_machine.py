"""A machine that one test file hands on to the next of its group."""

from harness.client import Client
from harness.pages import tabs
from harness.service import Service


def tidy(client: Client) -> bool:
    """Leaves a running browser with one blank tab, and says whether the machine is then fit for another file."""
    health = client.health()
    if not health["ok"] or any(part["restarts"] for part in health["components"].values()):
        return False
    client.act("release_all", settleMs=0)
    old_tabs = client.send("tabs").get("tabs")
    if not old_tabs:
        return client.windows() == []
    client.act("new_tab", url="about:blank", settleMs=0)
    for tab in old_tabs:
        client.act("close_tab", tab=tab["id"], settleMs=0)
    windows = [(window["app"].lower(), window["maximized"], window["focused"]) for window in client.windows()]
    return windows == [("chromium", True, True)] and len(tabs(client)) == 1


class SharedMachine:
    def __init__(self) -> None:
        self.made_for: tuple[str | None, dict] | None = None
        self.service: Service | None = None

    def take(self, group: str | None, settings: dict) -> Service:
        """The machine of the group's last file if that is still fit, or else a new one."""
        if self.service and (group, settings) == self.made_for and tidy(self.service.client()):
            return self.service
        self.remove()
        self.made_for, self.service = (group, settings), Service(**settings)
        return self.service.start()

    def remove(self) -> None:
        service, self.service = self.service, None
        if service:
            service.remove()
