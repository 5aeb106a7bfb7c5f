"""What the browser's tests share."""

import html
from urllib.parse import parse_qs

from harness.waiting import eventually, eventually_equal

LOG = "<script>log = []</script>"


def tabs(api):
    return api.act("tabs")["tabs"]


def front_tab(api):
    return next(tab for tab in tabs(api) if tab["active"])


def only_one_tab(api):
    """Clears away an earlier test's tabs and dialog."""
    for tab in api.send("tabs").get("tabs", [])[1:]:
        api.act("close_tab", tab=tab["id"], settleMs=0)
    api.send("dialog", settleMs=0)


def logged(api, expected, **fields):
    eventually_equal(lambda: api.evaluate("log", **fields), expected)


def logged_nothing(api, **fields):
    """A key is sent as a marker. A page gets its input in order, so any that came before it is in the log by then."""
    api.evaluate("addEventListener('keyup', () => log.push('marker'), {capture: true, once: true})", **fields)
    api.act("key", key="Shift", settleMs=0, **fields)
    logged(api, ["marker"], **fields)


def posted(web, path):
    """The fields of the one form that was sent to `path`."""
    (request,) = eventually(lambda: web.requests_to(path))
    return {name: values[0] if len(values) == 1 else values for name, values in parse_qs(request.body.decode()).items()}


def inline_frame(content, attributes=""):
    return f'<iframe {attributes} srcdoc="{html.escape(content)}"></iframe>'


def shadow(mode, content):
    return f'<div><template shadowrootmode="{mode}">{content}</template></div>'


def browser_window(api):
    return eventually(lambda: next((window for window in api.windows() if window["app"].lower() == "chromium"), None))


def screen_point(api, selector):
    """The fields that aim a desktop action at an element of a maximised page."""
    x, y = api.evaluate(f"""{{
        const box = document.querySelector({selector!r}).getBoundingClientRect();
        [screenX + box.x + box.width / 2, screenY + outerHeight - innerHeight + box.y + box.height / 2]
    }}""")
    return {"target": "desktop", "frame": "screen", "x": round(x), "y": round(y)}
