"""What an act's reply says that it changed."""

import re

import pytest

from harness.pages import logged


def noticed(api, **place):
    return api.act("click", **(place or {"selector": "button"}), settleMs=3000)["after"].get("noticed", [])


@pytest.mark.parametrize(
    ("script", "markup", "sentence"),
    [
        ("it.textContent = `No stock`", "<p id=it role=alert></p>", 'Alert: "No stock"'),
        (
            "it.style.display = `block`",
            "<p id=it class=field-error style=display:none>Too <b>short",
            'Alert: "Too short"',
        ),
        ("it.textContent = `Saved`", "<p id=it role=status>Editing</p>", 'New text: "Saved"'),
        ("it.hidden = false", "<p id=it hidden>Thank you</p>", 'New text: "Thank you"'),
        ("null.x", "", "Uncaught error: \"TypeError: Cannot read properties of null (reading 'x')\""),
        ("Promise.reject(Error(`late`))", "", 'Uncaught error: "Error: late"'),
    ],
)
def test_what_a_person_would_notice_is_quoted(api, show, script, markup, sentence):
    show(f"<p role=alert>Old news</p><button onclick='{script}'>Go</button>{markup}")
    assert noticed(api) == [sentence]


def test_a_failed_request_is_named_without_its_token(api, web, show):
    web.page("", "/pay", status=503)
    show("<button onclick='fetch(`/pay?token=dummy-token`, {method: `POST`})'>Go</button>")
    (sentence,) = noticed(api)
    assert re.fullmatch(r'Failed request: "POST http://\S+/pay\?token=•+" gave HTTP 503\.', sentence)


def test_a_new_dialogs_refs_can_be_used(api, show):
    show("<button onclick='d.showModal()'>Go</button><dialog id=d>Sure?<button onclick='log.push(1)'>Yes</button>")
    (sentence,) = noticed(api, element={"name": "Go"})
    assert '"Sure?"' in sentence
    api.act("click", ref=int(re.search(r'\[(\d+)\] button "Yes"', sentence)[1]))
    logged(api, [1])


def test_a_form_that_the_browser_refuses_is_reported(api, show):
    show("<form><input id=mail required><button>Send</button></form>")
    assert noticed(api) == ['The form was not sent, since input#mail is invalid: "Please fill out this field."']


def test_a_scripts_probe_of_a_field_is_no_refused_form(api, show):
    show("<input aria-label=Mail onclick='required = true; checkValidity(); required = false'>")
    assert not noticed(api, element={"name": "Mail"})


def test_the_next_pages_alert_is_quoted_and_its_other_text_is_not(api, web, show):
    show(f"<form action={web.page('<p>Welcome<p role=alert>Wrong password')}><button>Send</button></form>")
    assert noticed(api) == ['Alert: "Wrong password"']


def test_a_flood_of_changes_is_told_in_a_few_hundred_characters(api, show):
    flood = "for (n = 0; n < 50; n++) it.innerHTML += `<p role=alert>${n} ${`word `.repeat(99)}`"
    show(f"<button onclick='{flood}'>Go</button><div id=it></div>")
    sentences = noticed(api)
    assert sentences[-1].endswith("more.") and len("".join(sentences)) < 800


def test_the_title_and_the_focus_are_told_only_when_they_differ(api, show):
    show("<title>One</title><button id=a>A</button><button id=b onclick='document.title = `Two`'>B</button>")
    replies = [api.act("click", selector=selector, settleMs=3000) for selector in ["#a", "#a", "#b"]]
    endings = [reply.text.splitlines()[-1].split(" · ")[1:] for reply in replies]
    assert endings == [['focus button "A"'], [], ['now: page "Two"', 'focus button "B"']]
    assert (replies[1]["after"]["window"], replies[1]["after"]["focus"]) == ("One", 'button "A"')


def test_answering_a_dialog_tells_only_of_what_followed(api, show):
    show("""<p role=alert>Old news</p><p id=it role=alert></p>
        <button onclick='if (confirm(`Sure?`)) it.textContent = `Deleted`'>Go</button>""")
    api.act("click", selector="button")
    assert api.act("dialog", settleMs=3000)["after"]["noticed"] == ['Alert: "Deleted"']
