"""With the client installed, and DESKHAND_TOKEN set: pytest examples/pytest"""

import pytest

import deskhand

# Your application's address goes here.
PAGE = """data:text/html;charset=utf-8,
<form onsubmit="greeting.textContent = `Hello, ${who.value}`; return false">
  <label>Name <input id=who></label> <button>Greet</button>
</form><h1 id=greeting></h1>"""


def test_it_greets_by_name(deskhand_session):
    deskhand_session.navigate(PAGE)
    deskhand_session.fill("世界", element={"role": "textbox", "name": "Name"})
    deskhand_session.click(element={"role": "button", "name": "Greet"})
    assert deskhand_session.read_text(selector="h1")["text"] == "Hello, 世界"


def test_it_has_no_way_to_sign_out(deskhand_session):
    deskhand_session.navigate(PAGE)
    with pytest.raises(deskhand.NoMatch):
        deskhand_session.click(element={"role": "button", "name": "Sign out"}, waitMs=0)


@pytest.mark.deskhand(defaults={"target": "desktop"})
def test_the_shell_shares_the_desktops_files(deskhand_session):
    deskhand_session.write_file("names.txt", "one\ntwo\n")
    assert deskhand_session.exec("wc -l < names.txt", check=True)["stdout"] == "2\n"
