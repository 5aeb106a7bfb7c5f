"""A page's rows leave out nothing that Chromium's own accessibility tree has."""

import pytest

from harness.applications import DJANGO_LOGIN, django_admin, jupyter_lab, nicegui, streamlit
from harness.ax_tree import differences
from harness.pages import only_one_tab
from harness.random_pages import random_page
from harness.trees import named
from harness.waiting import eventually_equal


@pytest.fixture(scope="module")
def machine_settings():
    return {"CDP": "true"}


@pytest.fixture
def visit(api):
    only_one_tab(api)
    yield lambda url: api.act("navigate", url=url)
    api.act("close_tab")


def agrees(api, least, **shown):
    """The two trees are read one after the other, so an application that is still drawing may need another try."""

    def outcome():
        lacking, compared = differences(api)
        return lacking, min(compared, least)

    api.act("wait", until=shown, durationMs=30_000)
    eventually_equal(outcome, ([], least))


@pytest.mark.parametrize("seed", range(4))
def test_generated_pages(api, show, seed):
    show(random_page(seed))
    lacking, compared = differences(api)
    assert not lacking and compared > 100


def test_django_admin(api, visit, tmp_path):
    with django_admin(tmp_path) as url:
        visit(url)
        for name, value in DJANGO_LOGIN.items():
            api.act("fill", element=named("textbox", name), value=value)
        api.act("click", element=named("button", "Log in"))
        agrees(api, 20, **named("heading", "Site administration"))
        visit(url + "auth/user/")
        agrees(api, 60, **named("heading", "Select user to change"))
        visit(url + "auth/user/1/change/")
        agrees(api, 100, **named("heading", "Change user"))


def test_jupyterlab(api, visit, tmp_path):
    with jupyter_lab(tmp_path) as url:
        visit(url)
        agrees(api, 40, **named("heading", "Notebook"))
        api.act("click", element=named("menuitem", "File"))
        agrees(api, 80, role="menuitem", text="New Launcher")


@pytest.mark.parametrize(
    ("framework", "program", "last"),
    [
        (streamlit, "streamlit_form.py", "Send"),
        (nicegui, "nicegui_form.py", "Send"),
        (nicegui, "nicegui_board.py", "March: 31"),
    ],
)
def test_widget_libraries(api, visit, tmp_path, framework, program, last):
    with framework(program, tmp_path) as url:
        visit(url)
        agrees(api, 25, text=last)
