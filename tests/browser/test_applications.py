"""Complete tasks in applications that others wrote."""

import contextlib
import json
import sqlite3

from harness.applications import DJANGO_LOGIN, django_admin, jupyter_lab
from harness.pages import tabs
from harness.waiting import eventually, eventually_equal


def fill(api, **fields):
    for name, value in fields.items():
        api.act("fill", selector=f"[name={name}]", value=value)


def test_django_admin_adds_a_user_in_a_new_group(api, tmp_path):
    with django_admin(tmp_path) as url:
        api.act("navigate", url=url)
        fill(api, **DJANGO_LOGIN)
        assert api.act("key", key="Enter", settleMs=5000)["title"].startswith("Site administration")
        assert api.act("click", selector=".model-user .addlink")["httpStatus"] == 200
        fill(api, username="жук", password1="tr0ub4dor-é", password2="tr0ub4dor-é")
        api.act("click", selector="[name=_save]")
        assert "was added successfully" in api.act("read_text")["text"]

        fill(api, first_name="Ада", is_staff=True, date_joined_0="2020-02-03")
        assert "Add group" in api.act("click", selector="#add_id_groups")["newTab"]["title"]
        fill(api, name="Editors")
        api.act("click", selector="[name=_save]")
        eventually(lambda: len(tabs(api)) == 1)
        api.act(
            "fill",
            selector="#id_user_permissions_from",
            value=["Authentication and Authorization | user | Can view user"],
        )
        api.act("click", selector="#id_user_permissions_add")
        api.act("click", selector="[name=_save]")
        assert "was changed successfully" in api.act("read_text")["text"]

    query = """select first_name, is_staff, date(date_joined), auth_group.name, codename from auth_user
        join auth_user_groups on auth_user_groups.user_id = auth_user.id join auth_group on auth_group.id = group_id
        join auth_user_user_permissions as granted on granted.user_id = auth_user.id
        join auth_permission on auth_permission.id = permission_id where username = 'жук'"""
    with contextlib.closing(sqlite3.connect(tmp_path / "db.sqlite3")) as database:
        assert database.execute(query).fetchall() == [("Ада", 1, "2020-02-03", "Editors", "view_user")]


def test_jupyterlab_runs_and_saves_a_notebook(api, tmp_path):
    def saved_cells():
        assert (path := tmp_path / "answer.ipynb").exists()
        cells = json.loads(path.read_text() or '{"cells": []}')["cells"]
        return [("".join(cell["source"]), ["".join(it["text"]) for it in cell["outputs"]]) for cell in cells]

    typed, filled = 'print("é漢", 6 * 7)', "for n in (1, 2):\n    print(n * 111)"
    editor = ".jp-Notebook .jp-mod-active .cm-content"
    with jupyter_lab(tmp_path) as url:
        api.act("navigate", url=url)
        api.act("click", selector=".jp-LauncherCard[data-category=Notebook]", waitMs=30000)
        api.act("wait_for_text", text="| Idle", timeoutMs=60000)
        api.act("type", selector=editor, text=typed)
        api.act("key", key="shift+Enter")
        api.act("wait_for_text", text="é漢 42", timeoutMs=30000)
        api.act("fill", selector=editor, value=filled)
        api.act("key", key="ctrl+Enter")
        api.act("wait_for_text", text="222", timeoutMs=30000)
        api.act("key", key="ctrl+s")
        api.act("fill", selector=".jp-Dialog input[type=text], .jp-Dialog input:not([type])", value="answer.ipynb")
        api.act("click", selector=".jp-Dialog .jp-mod-accept")
        eventually_equal(saved_cells, [(typed, ["é漢 42\n"]), (filled, ["111\n222\n"])])
