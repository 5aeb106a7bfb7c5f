"""On the desktop, input reaches its control or the act fails. The application says what it received."""

import re

import pytest

from harness.pages import posted
from harness.samples import GTK, QT, firefox, sample
from harness.trees import named
from harness.waiting import eventually, eventually_equal

QT_FIELDS = """age = QLineEdit(); age.setValidator(QIntValidator(0, 99)); age.textEdited.connect(print)
kind = QComboBox(); kind.addItems(["Twin", "Twin", *(f"Item {n}" for n in range(300))]); kind.insertSeparator(4)
kind.model().item(9).setEnabled(False); kind.textActivated.connect(print)
form.addRow("Age", age); form.addRow("Kind", kind)"""


def test_qt_gets_real_keys_and_a_far_option(desktop):
    with sample(desktop, QT, QT_FIELDS) as printed:
        desktop.act("fill", element={"name": "Age"}, value="42")
        desktop.refused("not_actionable", "fill", element={"name": "Age"}, value="old")
        desktop.refused("ambiguous", "fill", element=named("combobox", "Kind"), value="Twin")
        assert desktop.act("fill", element=named("combobox", "Kind"), value="Item 251")["value"] == "Item 251"
        eventually_equal(printed, ["4", "42", "Item 251"])


def test_an_open_list_is_closed_before_text_goes_to_a_field(desktop):
    with sample(desktop, QT, QT_FIELDS) as printed:
        desktop.act("click", element=named("combobox", "Kind"))
        eventually(lambda: "open menu or list" in desktop.act("key", key="Shift").text)
        typed = desktop.act("type", element={"name": "Age"}, text="7")
        assert (typed["confirmed"], typed["value"]) == (True, "7")
        eventually_equal(printed, ["7"])


def test_text_that_another_field_takes_is_missed(desktop):
    widgets = """own, other = QLineEdit(), QLineEdit(); own.textEdited.connect(lambda: other.setFocus())
form.addRow("Own", own); form.addRow("Other", other)"""
    with sample(desktop, QT, widgets):
        refusal = desktop.refused("missed", "type", element={"name": "Own"}, text="abc")
        assert refusal.error["details"]["receivedBy"] == 'textbox "Other"'


GRID = """for n in range(30):
    edit = Gtk.Button(label="Edit"); edit.connect("clicked", lambda _, n=n: print(n + 1))
    grid.attach(edit, 0, n, 1, 1)"""


def test_nth_counts_down_a_gtk_grid_however_it_is_scrolled(desktop):
    with sample(desktop, GTK, GRID) as printed:
        for nth in (2, 25, 1):
            assert desktop.act("click", element=named("button", "Edit", nth=nth), settleMs=3000)["confirmed"]
        eventually_equal(printed, ["2", "25", "1"])


SETTINGS = """grid.attach(Gtk.Box(height_request=600), 0, 0, 2, 1)
def control(name, kind):
    it = kind(halign=Gtk.Align.START)
    it.connect("changed" if kind is Gtk.Entry else "notify::active", lambda *_: print(name)); return it
for n, (name, kind) in enumerate(dict(Author=Gtk.Entry, Autosave=Gtk.Switch, Folder=Gtk.Entry).items()):
    grid.attach(Gtk.Label(label=name), 0, n + 1, 1, 1); grid.attach(control(name, kind), 1, n + 1, 1, 1)
grid.attach(Gtk.Box(height_request=600), 0, 4, 2, 1)
for n, (name, kind) in enumerate(dict(Title=Gtk.Entry, Wrap=Gtk.Switch).items()):
    row = Gtk.Box(spacing=20); row.add(Gtk.Label(label=name)); row.add(control(name, kind))
    grid.attach(row, 0, n + 5, 2, 1)"""


def test_a_gtk_field_that_is_scrolled_away_never_takes_another_s_label(desktop):
    with sample(desktop, GTK, SETTINGS) as printed:
        for role, name in ("switch", "Wrap"), ("textbox", "Title"):
            fields = desktop.act("find", target="desktop", element={"role": role, "states": ["offscreen"]})["nodes"]
            assert {field["name"] for field in fields} == {"", name}
            assert not any("text" in field.get("context", "") for field in fields if not field["name"])
        desktop.act("scroll", element=named("text", "Autosave"))
        desktop.act("fill", element=named("switch", "Autosave"), value=True)
        desktop.act("fill", element=named("textbox", "Title"), value="x")
        desktop.act("fill", element=named("switch", "Wrap"), value=True)
        eventually_equal(printed, ["Autosave", "Title", "Wrap"])


def test_a_gtk_window_that_is_scrolled_far_lists_what_is_in_view(desktop):
    with sample(desktop, GTK, SETTINGS):
        desktop.act("scroll", element=named("textbox", "Title"))
        nodes = desktop.act("read_a11y", target="desktop")["nodes"]
        assert {node["name"] for node in nodes} == {"Sample", "Title", "Wrap"}
        assert not any("offscreen" in node["states"] for node in nodes)


def test_a_click_with_a_slow_handler_is_confirmed_within_the_time_to_settle(desktop):
    widgets = """import time; save = Gtk.Button(label="Save"); grid.attach(save, 0, 0, 1, 1)
save.connect("clicked", lambda _: time.sleep(0.4) or print("saved"))"""
    with sample(desktop, GTK, widgets) as printed:
        assert desktop.act("click", element=named("button", "Save"), settleMs=5000)["confirmed"]
        eventually_equal(printed, ["saved"])


# GTK 3 adds the focus to a control's states when it is next idle. From the first input on, this one never is.
NEVER_IDLE = """import time; from gi.repository import GLib
def work(*_): GLib.idle_add(lambda: time.sleep(0.002) or True, priority=GLib.PRIORITY_DEFAULT_IDLE - 1)
save, own, other, password = Gtk.Button(label="Save"), Gtk.Entry(), Gtk.Entry(), Gtk.Entry(visibility=False)
for row, (name, control) in enumerate(dict(Save=save, Own=own, Other=other, Password=password).items()):
    control.get_accessible().set_name(name); grid.attach(control, 0, row, 1, 1)
save.connect("pressed", work); save.connect("clicked", lambda _: print("saved"))
own.connect("changed", lambda _: work() or other.grab_focus())
password.connect("button-press-event", work); password.connect("changed", lambda it: print(it.get_text()))"""


def test_a_click_is_confirmed_in_an_application_that_is_never_idle(desktop):
    with sample(desktop, GTK, NEVER_IDLE) as printed:
        saved = desktop.act("click", element=named("button", "Save"), settleMs=3000)
        assert (saved["confirmed"], saved["after"].get("focus")) == (True, 'button "Save"')
        focused = desktop.act("find", target="desktop", element={"states": ["focused"], "role": "button"})["nodes"]
        assert [node["name"] for node in focused] == ["Save"]
        assert not desktop.act("click", element=named("button", "Save"), settleMs=3000)["confirmed"]
        eventually_equal(printed, ["saved", "saved"])


def test_text_that_another_field_takes_is_missed_in_an_application_that_is_never_idle(desktop):
    with sample(desktop, GTK, NEVER_IDLE):
        refusal = desktop.refused("missed", "type", element={"name": "Own"}, text="abc")
        assert refusal.error["details"]["receivedBy"] == 'textbox "Other"'


def test_a_key_for_a_password_is_not_named_in_an_application_that_is_never_idle(desktop):
    with sample(desktop, GTK, NEVER_IDLE) as printed:
        desktop.act("click", element={"name": "Password"})
        assert desktop.act("key", key="q").text.startswith("Sent a character's key")
        eventually_equal(printed, ["q"])


MESSAGES = """bar = Gtk.InfoBar(no_show_all=True)
bar.get_content_area().add(Gtk.Label(label="Disk full", visible=True))
save, ask = Gtk.Button(label="Save"), Gtk.Button(label="Ask"); save.connect("clicked", lambda _: bar.show())
question = Gtk.MessageDialog(transient_for=window, text="Overwrite?", buttons=Gtk.ButtonsType.YES_NO)
ask.connect("clicked", lambda _: question.show())
for row, widget in enumerate([save, ask, bar]): grid.attach(widget, 0, row, 1, 1)"""


GTK4 = """import gi; gi.require_version("Gtk", "4.0"); from gi.repository import GLib, Gtk
Gtk.init(); grid = Gtk.Grid(); grid.attach(Gtk.Button(label="Ready"), 0, -1, 1, 1)
kind = Gtk.DropDown.new_from_strings([f"Item {{n}}" for n in range(300)])
kind.connect("notify::selected", lambda *_: print(kind.get_selected()))
grid.attach(Gtk.Label(label="Kind", mnemonic_widget=kind), 0, 0, 1, 1); grid.attach(kind, 1, 0, 1, 1)
{}
Gtk.Window(title="Sample", child=Gtk.ScrolledWindow(child=grid), default_width=400, default_height=300).present()
GLib.MainLoop().run()"""


def test_a_labelled_gtk4_drop_down_gets_a_far_option_and_says_so(desktop):
    with sample(desktop, GTK4, "") as printed:
        for name in "Item 251", "Item 34":
            filled = desktop.act("fill", element=named("combobox", "Kind"), value=name, timeoutMs=60_000)
            assert filled["value"] == name
        eventually_equal(printed, ["251", "34"])


def test_an_open_list_is_closed_before_a_window_is_scrolled(desktop):
    far = 'far = Gtk.Button(label="Far", margin_top=900); far.connect("clicked", lambda _: print("far"))'
    with sample(desktop, GTK4, far + "; grid.attach(far, 0, 1, 1, 1)") as printed:
        desktop.act("click", element=named("combobox", "Kind"))
        desktop.act("wait", target="desktop", until=named("option", "Item 1"), durationMs=30_000)
        desktop.act("click", element=named("button", "Far"), waitMs=8000)
        eventually_equal(printed, ["far"])


COVERED = """save, other = Gtk.Button(label="Save"), Gtk.Button(label="Other")
for button in save, other: button.connect("clicked", lambda it: print(it.get_label()))
box = Gtk.Overlay(child=save, margin_top={}); box.add_overlay(other); grid.attach(box, 0, 0, 1, 1)"""


@pytest.mark.parametrize("gap", [0, 900])
def test_a_covered_gtk_button_is_refused_in_view_and_after_scrolling(desktop, gap):
    with sample(desktop, GTK, COVERED.format(gap)) as printed:
        # The first try scrolls to it.
        for _ in range(2):
            desktop.refused("not_actionable", "click", element=named("button", "Save"), waitMs=500)
        assert printed() == []


def test_a_message_and_a_dialog_are_quoted(desktop):
    with sample(desktop, GTK, MESSAGES):
        saved = desktop.act("click", element={"name": "Save"}, settleMs=3000)
        assert saved["after"]["noticed"] == ['Alert: "Disk full"']
        (dialog,) = desktop.act("click", element={"name": "Ask"}, settleMs=3000)["after"]["noticed"]
        assert '"Overwrite?"' in dialog and '] button "Yes"' in dialog


# Its completions open over the list of places.
CHOOSER = """import os, tempfile; folder = tempfile.mkdtemp()
os.mkdir(folder + "/Apple"); os.mkdir(folder + "/Apricot")
chooser = Gtk.FileChooserWidget(action=Gtk.FileChooserAction.SAVE); chooser.set_current_folder(folder)
grid.attach(chooser, 0, 0, 1, 1); window.resize(900, 600)"""
GTK_COMBO = """combo = Gtk.ComboBoxText(); combo.append_text("Apple"); combo.append_text("Apricot")
grid.attach(combo, 0, 0, 1, 1)"""
QT_COMBO = 'combo = QComboBox(); combo.addItems(["Apple", "Apricot"]); form.addRow(combo)'
OPEN_LIST = {"action": "click", "element": {"role": "combobox"}}


@pytest.mark.parametrize(
    ("frame", "widgets", "request_"),
    [
        (GTK, CHOOSER, {"action": "fill", "element": named("textbox", "Name"), "value": "Ap"}),
        (GTK, GTK_COMBO, OPEN_LIST),
        (QT, QT_COMBO, OPEN_LIST),
    ],
    ids=["completion", "gtk list", "qt list"],
)
def test_a_pop_up_is_listed_without_what_lies_under_it(desktop, frame, widgets, request_):
    with sample(desktop, frame, widgets):
        fields = dict(request_)
        (opened,) = desktop.act(fields.pop("action"), **fields, settleMs=3000)["after"]["noticed"]
        assert re.findall('"(.*?)/?"', opened) == ["Apple", "Apricot"]


def test_completions_are_closed_before_a_click_that_they_would_take(desktop):
    save = """save = Gtk.Button(label="Save"); grid.attach(save, 0, -2, 1, 1)
save.connect("clicked", lambda _: print(chooser.get_current_name()))"""
    with sample(desktop, GTK, f"{CHOOSER}\n{save}") as printed:
        filled = desktop.act("fill", element=named("textbox", "Name"), value="Ap", settleMs=3000)
        assert "Opened a pop-up" in filled.text
        assert "closed first" in desktop.act("click", element=named("button", "Save")).text
        eventually_equal(printed, ["Ap"])


def test_words_in_a_text_are_hit_where_they_are_written(desktop):
    widgets = """text = QTextEdit("One two three four. Five six seven eight."); form.addRow(text)
text.selectionChanged.connect(lambda: print(text.textCursor().selectedText()))"""
    with sample(desktop, QT, widgets) as printed:
        desktop.act("double_click", element={"text": "three"})
        eventually_equal(lambda: printed()[-1:], ["three"])


SPLASH = """import gi; gi.require_version("Gtk", "3.0"); from gi.repository import GLib, Gtk
splash = Gtk.Window(title="Suite", decorated=False, resizable=False); splash.show_all()
GLib.timeout_add(1000, lambda: Gtk.Window(title="Document").show_all() or splash.destroy()); Gtk.main()"""


def test_launching_sees_past_a_splash_screen_and_a_wait_names_its_window(desktop):
    entry = f"[Desktop Entry]\nType=Application\nName=Suite\nExec=/usr/bin/python3 {desktop.put('suite.py', SPLASH)}\n"
    desktop.put(".local/share/applications/suite.desktop", entry)
    window = desktop.act("launch_app", app="Suite")["window"]
    assert window["title"] == "Document"
    assert desktop.act("wait", until={"title": "docu"})["window"]["id"] == window["id"]
    desktop.shell(f"kill {window['pid']}")
    eventually_equal(desktop.windows, [])


FIREFOX_FORM = f"""<p>See the <a href=/terms>terms</a> before you pay.</p><div>Order 4711</div>
    <form method=post action=/sent><label>User <input name=user value=old></label>
    <label>Password <input name=password type=password></label><label>Age <input name=age type=number></label>
    <label>Team <select name=team>{"".join(f"<option>Team {number}" for number in range(200))}</select></label>
    <label>Day <input name=day type=date></label><label><input name=agree type=checkbox>Agree</label>
    <label>Notes <textarea name=notes>old</textarea></label><button>Send</button></form>"""


@pytest.mark.timeout(400)
def test_a_page_in_firefox_is_read_and_its_form_is_filled_and_sent(desktop, web):
    values = {"User": "Jo é", "Password": "dummy1", "Age": "42", "Team": "Team 150", "Day": "2027-02-28"}
    with firefox(desktop, web.page(FIREFOX_FORM), named("button", "Send")):
        text = " ".join(desktop.act("read_text", element={"role": "document"})["text"].split())
        assert text.startswith("See the terms before you pay. Order 4711 "), text
        desktop.act("select_text", text="the terms before")
        desktop.act("key", key="ctrl+c")
        eventually_equal(lambda: desktop.act("read_clipboard")["text"], "the terms before")
        for name, value in (values | {"Agree": True, "Notes": "new"}).items():
            assert desktop.act("fill", element={"name": name}, value=value, timeoutMs=60_000)["confirmed"]
        desktop.act("click", element=named("button", "Send"))
        expected = {name.lower(): value for name, value in values.items()} | {"agree": "on", "notes": "new"}
        assert posted(web, "/sent") == expected
