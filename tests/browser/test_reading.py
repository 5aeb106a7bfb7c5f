"""Text, HTML, scripts, waits and logs."""

import pytest

from harness.pages import inline_frame, shadow
from harness.waiting import eventually


def test_text_is_what_a_person_would_read_in_order(api, web, show):
    frame = web.page("<p>Framed</p>", host="localhost")
    show(f"""<title>No</title><h1>Title</h1><p>One <b>bold</b>
        line<br>Two</p><p hidden>No</p><p style=visibility:hidden>No</p><style>p {{}}</style>
        <iframe src={frame}></iframe><iframe hidden src={frame}></iframe>
        <div><template shadowrootmode=closed>Before <slot></slot> after</template>slotted</div>
        <details><summary>Folded</summary>No<p>No</details>
        <table><tr><td>a<td>b<tr><td>c<td>d</table><pre>x  y</pre>""")
    lines = [line for line in api.act("read_text")["text"].split("\n") if line]
    assert lines == [
        "Title",
        "One bold line",
        "Two",
        "Framed",
        "Before slotted after",
        "Folded",
        "a\tb",
        "c\td",
        "x  y",
    ]


def test_long_text_is_read_in_parts(api, show):
    show("<p>Other</p><p id=it>" + "🙂bc" * 10)
    first = api.act("read_text", selector="#it", maxChars=20)
    rest = api.act("read_text", selector="#it", offset=first["nextOffset"])
    assert (first["text"] + rest["text"], first["truncated"], rest["truncated"]) == ("🙂bc" * 10, True, False)


def test_the_dom_has_live_values_frames_and_shadow_roots(api, show):
    url = show(f"<p>Outside</p><main><input>{shadow('closed', '<i>Shadow</i>')}{inline_frame('<b>Frame</b>')}</main>")
    api.act("fill", selector="input", value='a"b')
    dom = api.act("read_dom", selector="main")["dom"]
    assert all(part in dom for part in ['value="a&quot;b"', "<i>Shadow</i>", "<b>Frame</b>"]) and "Outside" not in dom
    assert api.act("read_combined")["url"] == url


def test_a_password_is_masked_everywhere(api, show):
    field = "<input type=password value=hunter2>"
    show("<input id=it type=password>" + shadow("open", field) + inline_frame(field))
    results = [api.act("fill", selector="#it", value="hunter2"), api.act("read_combined")]
    assert "hunter2" not in str([(result, result.text) for result in results])
    assert api.evaluate("it.value") == "hunter2"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("({a: [1, null, 'é']})", {"a": [1, None, "é"]}),
        ("new Promise(done => setTimeout(done, 10, 7))", 7),
        ("const a = await Promise.resolve(2); a * 2", 4),
        ("'\\ud83d'", "\ufffd"),
        ("['\\ud83d']", ["\ufffd"]),
        ("undefined", None),
        ("typeof deskhand + typeof deskhandShown", "undefinedundefined"),
    ],
)
def test_evaluate_gives_json(api, show, expression, value):
    show("")
    assert api.evaluate(expression) == value


@pytest.mark.parametrize("expression", ["throw new Error('Boom')", "Promise.reject('Boom')", "Boom Boom"])
def test_a_failing_script_is_a_script_error(api, show, expression):
    show("")
    assert "Boom" in api.refused("script_error", "evaluate", expression=expression).text


def test_waits_see_into_frames_and_across_navigation(api, web, show):
    late = web.page("<body><script>setTimeout(() => document.body.innerHTML = '<i>Re' + 'ady</i>', 200)</script>")
    outer = web.page(f"<iframe src={late}></iframe>", host="localhost")
    show(f"<b>Loading</b><script>setTimeout(() => location = '{outer}', 300)</script>")
    api.act("wait_for_selector", selector="b", gone=True)
    api.act("wait_for_text", text="Ready")
    api.act("wait_for_selector", selector="i")
    api.act("wait_for_text", text="Loading", gone=True)
    assert "Never" in api.refused("timeout", "wait_for_text", text="Never", timeoutMs=300).text
    api.refused("timeout", "wait_for_selector", selector="i", gone=True, timeoutMs=300)


def test_the_console_has_messages_and_errors_from_every_frame(api, web, show):
    frame = web.page("<script>console.warn('Framed')</script>", host="localhost")
    show(f"<script>console.log('Hi', 1, {{a: 2}}); throw new Error('Boom')</script><iframe src={frame}></iframe>")
    entries = [(entry["level"], entry["text"].split("\n")[0]) for entry in api.act("read_console")["entries"]]
    assert {("log", "Hi 1 {a: 2}"), ("error", "Uncaught Error: Boom"), ("warning", "Framed")} <= set(entries)


def test_the_console_fills_in_formats(api, show):
    show("""<script>console.group('%cHi %s, %d%% %o', 'color: red', 'Bob', 4.5, {a: 1}, 'rest'); console.groupEnd();
        console.clear(); console.log('100%% %s'); console.log('%s and %s 5%', 'one')</script>""")
    lines = [entry["text"] for entry in api.act("read_console")["entries"] if entry["level"] == "log"]
    assert lines[-3:] == ["Hi Bob, 4% {a: 1} rest", "100%% %s", "one and %s 5%"]


def test_the_console_is_bounded(api, show):
    show("<script>for (let n = 0; n < 3000; n++) console.debug(n, 'x'.repeat(3000))</script>")
    result = api.act("read_console", limit=5000)
    assert (len(result["entries"]), result["truncated"]) == (1000, True)
    assert any(entry["text"].startswith("2999 ") for entry in result["entries"][-3:])
    assert max(len(entry["text"]) for entry in result["entries"]) < 2100


def test_the_network_log_has_outcomes_and_no_secrets(api, web, show):
    show("")
    web.page("hunter2", "/api", status=201, headers={"Set-Cookie": "id=hunter2"})
    api.evaluate("""await (await fetch('/api?token=hunter2', {
        method: 'POST', body: 'hunter2', headers: {Authorization: 'hunter2'}})).text();
        await fetch('/missing?password=hunter2#access_token=hunter2')""")
    result = eventually(lambda: (read := api.act("read_network"))["entries"][-1]["status"] and read)
    fetches = [(entry["method"], entry["status"]) for entry in result["entries"] if entry["type"] == "fetch"]
    assert fetches[-2:] == [("POST", 201), ("GET", 404)]
    assert "hunter2" not in result.text + str(result) + str(api.act("read_console"))


def test_events_with_unusual_contents_lose_no_reply(api, show):
    show("""<script>setInterval(() => {
        console.log('\\ud83d', Symbol(), 1n, new WeakRef({}), new Proxy({}, {}), document.all, [].values());
        fetch('/\\ud83d', {method: 'ODD', priority: 'low'});
        document.title = '\\ud83d';
    }, 10)</script>""")
    assert [api.evaluate(f"{number}") for number in range(50)] == list(range(50))
    assert eventually(lambda: api.act("tabs")["tabs"][0]["title"] == "\ufffd")
