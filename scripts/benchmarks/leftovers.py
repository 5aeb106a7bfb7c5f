"""What an episode can leave behind, and whether a machine still has it."""

from benchmarks.machine import Api
from benchmarks.measure import require

MARK = "left-by-the-last-episode"
FILES = {"a file in the home": "~", "a temporary file": "/tmp", "shared memory": "/dev/shm"}
# Site data needs an origin, and the service is the only server in its container.
SITE = "http://127.0.0.1:8722/healthz"
PATIENCE_MS = 100_000


def look(api: Api) -> dict[str, bool]:
    found = {name: bool(api.shell(f"find {folder} -maxdepth 1 -name {MARK}")) for name, folder in FILES.items()}
    found["a process"] = MARK in api.shell("ps -e -o args")
    found["a window"] = any("Mousepad" in it["title"] for it in api.act("windows")["windows"])
    found["the clipboard"] = MARK in (api.act("read_clipboard")["text"] or "")
    api.act("navigate", url=SITE, timeoutMs=PATIENCE_MS)
    found["a cookie"] = MARK in api.evaluate("document.cookie")
    found["local storage"] = api.evaluate("localStorage.length") > 0
    return found


def leave(api: Api) -> None:
    """Also makes sure that `look` can see each."""
    api.shell("touch " + " ".join(f"{folder}/{MARK}" for folder in FILES.values()))
    api.request("POST", "/v1/exec", {"command": f"exec -a {MARK} sleep 600", "background": True})
    api.act("launch_app", app="mousepad", timeoutMs=PATIENCE_MS)
    api.act("write_clipboard", text=MARK)
    api.act("navigate", url=SITE, timeoutMs=PATIENCE_MS)
    api.evaluate(f"document.cookie = 'mark={MARK}; max-age=3600'; localStorage.mark = '{MARK}'")
    missing = [name for name, is_there in look(api).items() if not is_there]
    require(not missing, f"the episode could not leave {', '.join(missing)}")


def require_none(api: Api) -> None:
    left = [name for name, is_there in look(api).items() if is_there]
    require(not left, f"the last episode left {', '.join(left)}")
