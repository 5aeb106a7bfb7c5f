"""Comparing a page's rows with Chromium's own accessibility tree."""

import collections
import re

from harness.cdp import connected

CONTROLS = """button link checkbox radio switch textbox searchbox combobox listbox slider spinbutton tab option treeitem
    menuitem menuitemcheckbox menuitemradio"""
# Chromium's word, and ours.
ROLES = {role: role for role in f"{CONTROLS} heading dialog alertdialog".split()}
ROLES |= {"DisclosureTriangle": "button", "DisclosureTriangleGrouped": "button", "doc-noteref": "link"}
LANDMARKS = {"main", "banner", "contentinfo", "navigation", "complementary", "search"}
PICTURES = {"image", "graphics-symbol"}
# The parts of these are the browser's own, and are filled through the field.
OPAQUE = {"textbox", "searchbox", "spinbutton", "Date", "DateTime", "InputTime", "ColorWell", "Video", "Audio"}
OPAQUE |= {"ListMarker", "MenuListPopup"}

IS_PERCEIVED = """function () {
    const element = this instanceof Element ? this : (this.parentElement ?? this.element ?? this.parentNode?.host);
    if (!element) return false;
    const range = new Range();
    if (this instanceof Text) range.selectNode(this);
    const box = (this instanceof Text ? range : element).getBoundingClientRect();
    for (let at = element; at && at !== document.body; at = at.parentElement ?? at.parentNode.host) {
        const { width, height } = at.getBoundingClientRect();
        const { overflow, display, opacity } = getComputedStyle(at);
        if (this instanceof Text && opacity === '0') return false;
        const clips = overflow !== 'visible' && !/^(inline|contents)$/.test(display);
        if (clips && Math.min(width, height) <= 1) return false;
    }
    return Math.min(box.width, box.height) > 1;
}"""


def letters(text):
    """Neither case, spacing, an icon font's glyphs nor a required mark counts."""
    return re.sub(r"[\s*\ue000-\uf8ff]", "", text).lower()[:250]


def chromium_nodes(api):
    """The role and name of all that Chromium lists and a person can perceive, in the front tab's main frame."""
    url = api.evaluate("location.href")
    with connected(api) as browser:
        page = next(page for page in browser.contexts[0].pages if page.url == url)
        session = page.context.new_cdp_session(page)
        nodes = {node["nodeId"]: node for node in session.send("Accessibility.getFullAXTree")["nodes"]}

        def is_perceived(dom_node):
            handle = session.send("DOM.resolveNode", {"backendNodeId": dom_node})["object"]["objectId"]
            asking = {"objectId": handle, "functionDeclaration": IS_PERCEIVED}
            return session.send("Runtime.callFunctionOn", asking)["result"]["value"]

        def below(node, dom_node):
            role, name = node.get("role", {}).get("value"), node.get("name", {}).get("value", "")
            dom_node = node.get("backendDOMNodeId", dom_node)
            is_text = role == "StaticText" and re.search(r"\w", name)
            counts = role in ROLES or role in LANDMARKS or is_text or (role in PICTURES and name)
            if counts and not node["ignored"] and is_perceived(dom_node):
                yield role, name
            is_editable = any(it["name"] == "editable" for it in node.get("properties", []))
            for child in [] if role in OPAQUE or is_editable else node.get("childIds", []):
                yield from below(nodes[child], dom_node) if child in nodes else []

        return list(below(next(iter(nodes.values())), None))


def differences(api):
    """What Chromium has and our rows lack, and how many nodes were compared."""
    theirs = chromium_nodes(api)
    read = api.act("read_a11y", all=True, limit=2000, depth=40, maxChars=200_000)
    assert not read.get("truncated"), read.text[-300:]
    rows = [row for row in read["nodes"] if "hidden" not in row.get("states", [])]
    # Where Chromium has no name, ours may be a guess, and says so.
    own = collections.Counter(
        (row["role"], "" if "guessed" in row.get("states", []) else letters(row.get("name", ""))) for row in rows
    )
    all_text = "".join(re.sub(r"[\s*]", "", row.get(part) or "") for row in rows for part in ("name", "value")).lower()
    lacking = []
    for role, name in theirs:
        if role in ROLES or role in LANDMARKS:
            key = (ROLES.get(role, role), letters(name))
            own[key] -= 1
            is_there = own[key] >= 0
        else:
            is_there = letters(name) in all_text
        if not is_there:
            lacking.append((role, name))
    return lacking, len(theirs)
