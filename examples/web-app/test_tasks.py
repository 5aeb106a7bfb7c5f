def test_a_task_survives_a_reload(deskhand_session, app_url):
    deskhand_session.navigate(app_url)
    deskhand_session.fill("Buy milk", element={"role": "textbox", "name": "Task"})
    deskhand_session.click(element={"role": "button", "name": "Add"})
    deskhand_session.navigate(app_url)
    assert deskhand_session.read_text(selector="#count")["text"] == "1 to do"


def test_the_list_starts_empty(deskhand_session, app_url):
    deskhand_session.navigate(app_url)
    assert deskhand_session.read_text(selector="#count")["text"] == "0 to do"
