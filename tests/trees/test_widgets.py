"""Widgets that one toolkit describes in a way of its own. The application says what it received."""

import pytest

from harness.samples import GTK, QT, firefox, running, sample
from harness.trees import labels, named
from harness.waiting import eventually, eventually_equal

QT_TABLE = """table = QTableWidget(2, 4); table.setHorizontalHeaderLabels(["Id", "Name", "Paid", "Owed"])
for row, cells in enumerate([["7", "Ann", "", "5"], ["8", "Bob", "5", ""]]):
    for column, text in enumerate(cells): table.setItem(row, column, QTableWidgetItem(text))
table.hideColumn(0); form.addRow(table); window.resize(500, 300)"""


def test_a_qt_table_keeps_its_empty_cells_and_not_its_hidden_column(desktop):
    with sample(desktop, QT, QT_TABLE):
        text = desktop.act("read_text", element={"role": "table"})["text"]
        assert text == "\tName\tPaid\tOwed\n1\tAnn\t\t5\n2\tBob\t5\t"


QT_LONG_TABLE = """table = QTableWidget(5000, 3); form.addRow(table); window.resize(500, 400)
for at in range(15000): table.setItem(at // 3, at % 3, QTableWidgetItem(f"{'abc'[at % 3]}-{at // 3}"))
table.itemClicked.connect(lambda item: print(item.text()))"""


def test_a_long_qt_table_is_outlined_searched_and_scrolled(desktop):
    with sample(desktop, QT, QT_LONG_TABLE) as printed:
        assert ("cell", "c-3") in labels(desktop.act("read_a11y"))
        for name in ["a-4000", "b-1"]:
            desktop.act("click", element=named("cell", name), timeoutMs=90_000, waitMs=60_000)
        eventually_equal(printed, ["a-4000", "b-1"])


QT_FIELDS = """day = QDateEdit(QDate(2020, 3, 4), displayFormat="d MMM yyyy", maximumDate=QDate(2030, 1, 1))
day.dateChanged.connect(lambda date: print(date.toString("yyyy-MM-dd"))); form.addRow("Day", day)
form.addRow("Short", QDateEdit(QDate(2020, 3, 4), displayFormat="M/d/yy"))
line = QHBoxLayout(); line.addWidget(QLabel("City")); line.addWidget(QLineEdit(toolTip="Where you live"))
form.addRow(line); form.addRow(QLabel()); form.addRow(QLineEdit(toolTip="Search"))"""


GTK_ROWS = """store = Gtk.ListStore(str); [store.append([f"row {{n}}"]) for n in range(120)]
table = Gtk.TreeView(model=store); table.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
table.get_selection().connect("changed", lambda it: print(store[it.get_selected()[1]][0]))
grid.attach(Gtk.ScrolledWindow(child=table, expand=True), 0, 0, 1, 1); table.set_headers_visible({})"""
QT_ROWS = """table = QTreeWidget(); table.addTopLevelItems([QTreeWidgetItem([f"row {{n}}"]) for n in range(120)])
table.itemClicked.connect(lambda item: print(item.text(0))); form.addRow(table); table.setHeaderHidden(not {})"""


@pytest.mark.parametrize("has_headers", [True, False])
@pytest.mark.parametrize(("frame", "widgets"), [(GTK, GTK_ROWS), (QT, QT_ROWS)], ids=["gtk", "qt"])
def test_a_row_under_the_column_headers_is_scrolled_out_before_a_click(desktop, frame, widgets, has_headers):
    names = [f"row {n}" for n in (110, 0, 60, *range(59, 45, -1))]
    with sample(desktop, frame, widgets.format(has_headers)) as printed:
        for name in names:
            desktop.act("click", element={"name": name})
        eventually_equal(lambda: printed()[-len(names) :], names)


@pytest.mark.parametrize("margin", [0, 12])
def test_a_unit_between_two_fields_names_neither(desktop, margin):
    widgets = f"""line = Gtk.Box(spacing=8); grid.attach(line, 0, 0, 1, 1); window.resize(700, 200)
for part in "Spacing:", None, "x width", None, "x height":
    line.add(Gtk.Label(label=part, margin_start={margin}) if part else Gtk.SpinButton())"""
    with sample(desktop, GTK, widgets):
        fields = desktop.act("find", target="desktop", element={"role": "spinbutton"})["nodes"]
        assert [field["name"] for field in fields] == ["Spacing:", ""]


def test_text_in_another_program_s_part_of_a_window_is_not_gone(desktop):
    with running(desktop, "xfce4-settings-manager --dialog=xfce-wmtweaks-settings", named("button", "All Settings")):
        eventually(lambda: "Another program" in desktop.act("read_a11y", target="desktop").text)
        gone = {"target": "desktop", "text": "Cycling", "gone": True, "timeoutMs": 3000}
        refusal = desktop.refused("timeout", "wait_for_text", **gone)
        assert "Another program" in refusal.text


def test_qt_s_dates_are_filled_and_a_label_beats_a_tooltip(desktop):
    with sample(desktop, QT, QT_FIELDS) as printed:
        assert [name for role, name in labels(desktop.act("read_a11y")) if role == "textbox"] == ["City", "Search"]
        assert desktop.act("fill", element={"name": "Day"}, value="2026-12-05")["value"] == "5 Dec 2026"
        desktop.refused("not_actionable", "fill", element={"name": "Day"}, value="2031-01-01")
        eventually_equal(printed, ["2026-12-05"])
        assert (
            "3/4/20" in desktop.refused("invalid_request", "fill", element={"name": "Short"}, value="2026-12-05").text
        )
        assert desktop.act("fill", element={"name": "Short"}, value="12/5/26")["value"] == "12/5/26"


GTK_EXPANDER = """check = Gtk.CheckButton(label="Inside"); check.connect("toggled", lambda _: print("toggled"))
grid.attach(Gtk.Expander(label="More", child=check), 0, 0, 1, 1)
trash = Gtk.Button(); trash.get_accessible().set_accessible_id("trashButton"); grid.attach(trash, 0, 1, 1, 1)
trash.connect("clicked", lambda _: print("trash"))"""


def test_an_expander_shows_what_it_holds_and_an_id_is_a_hint(desktop):
    with sample(desktop, GTK, GTK_EXPANDER) as printed:
        desktop.act("click", element=named("button", "More"))
        desktop.act("click", element=named("checkbox", "Inside"))
        desktop.act("click", element=named("button", "More"))
        desktop.act("wait", until=named("checkbox", "Inside", gone=True), durationMs=10_000)
        desktop.act("click", element={"role": "button", "text": "trash"})
        eventually_equal(printed, ["toggled", "trash"])


GTK4_MENUS = """import gi; gi.require_version("Gtk", "4.0"); from gi.repository import Gio, Gtk
def start(app):
    bar, file, more = Gio.Menu(), Gio.Menu(), Gio.Menu()
    bar.append_submenu("_File", file); file.append("_Open", "app.open"); file.append_submenu("More", more)
    more.append("Deep", "app.deep"); app.set_menubar(bar)
    for name in "open", "deep":
        action = Gio.SimpleAction(name=name); action.connect("activate", lambda it, _: print(it.get_name()))
        app.add_action(action)
    button = Gtk.MenuButton(menu_model=file, label="Ready")
    Gtk.ApplicationWindow(application=app, title="Sample", show_menubar=True, child=button).present()
app = Gtk.Application(); app.connect("activate", start); app.run()
{}"""


def test_gtk_4_s_menus_are_reached_by_path_and_by_clicks(desktop):
    with sample(desktop, GTK4_MENUS, "") as printed:
        desktop.act("invoke_menu", path=["File", "More", "Deep"])
        for role, name in [("menuitem", "File"), ("menuitem", "Open"), ("button", "Ready"), ("menuitem", "Open")]:
            desktop.act("click", element=named(role, name))
        eventually_equal(printed, ["deep", "open", "open"])
        desktop.refused("no_match", "invoke_menu", path=["File", "Absent"])
        # The submenu takes the place of its parent, whose items must not be clicked there.
        for role, name in [("button", "Ready"), ("menuitem", "More")]:
            desktop.act("click", element=named(role, name))
        desktop.act("wait", until=named("menuitem", "Open", gone=True), durationMs=10_000)
        desktop.act("click", element=named("menuitem", "Deep"))
        eventually_equal(printed, ["deep", "open", "open", "deep"])


SWING = """import javax.swing.*;
class Sample { public static void main(String[] arguments) { SwingUtilities.invokeLater(() -> {
    var name = new JTextField(12); var size = new JComboBox<>(new String[] {"Small", "Large"});
    var send = new JMenuItem("Send"); var file = new JMenu("File"); var bar = new JMenuBar();
    send.addActionListener(event -> System.out.println(name.getText() + " " + size.getSelectedItem()));
    var panel = new JPanel(); var frame = new JFrame("Sample");
    panel.add(new JLabel("Name")); panel.add(name); panel.add(size); file.add(send); bar.add(file);
    var wrap = new JCheckBoxMenuItem("Wrap"); var more = new JMenu("More"); more.add(wrap); file.add(more);
    panel.add(new JTable(3, 3));
    wrap.addActionListener(event -> System.out.println(JOptionPane.showInputDialog(frame, "Width")));
    frame.setLocation(300, 300); frame.setJMenuBar(bar); frame.add(panel); frame.pack(); frame.setVisible(true);
}); } }"""


def test_a_java_form_is_filled_and_sent(desktop):
    with running(desktop, "java " + desktop.put("Sample.java", SWING), named("textbox", "Name")) as printed:
        desktop.act("fill", element=named("textbox", "Name"), value="Jo")
        desktop.act("fill", element={"role": "combobox"}, value="Large")
        desktop.act("invoke_menu", path=["File", "Send"])
        for role, name in [("menuitem", "File"), ("menuitem", "More"), ("menuitemcheckbox", "Wrap")]:
            desktop.act("click", element=named(role, name))
        desktop.act("fill", element={"role": "textbox", "within": named("dialog", "Input")}, value="80")
        desktop.act("click", element=named("button", "OK"))
        eventually_equal(printed, ["Jo Large", "80"])
        assert "ocr: true" in desktop.refused("tree_incomplete", "click", element={"role": "cell"}, waitMs=0).text


SWING_FIELDS = """import javax.swing.*; import java.util.stream.*;
class Fields { public static void main(String[] arguments) { SwingUtilities.invokeLater(() -> {
    var fields = Stream.generate(() -> new JTextField(20)).limit(20).toList();
    var box = Box.createVerticalBox(); var frame = new JFrame("Fields"); var send = new JButton("Send");
    send.addActionListener(event -> fields.forEach(field -> System.out.println(field.getText())));
    fields.forEach(box::add); box.add(send); frame.add(box); frame.pack(); frame.setVisible(true);
}); } }"""


def test_text_after_a_tab_goes_to_java_s_next_field(desktop):
    values = [f"value {number}" for number in range(20)]
    with running(desktop, "java " + desktop.put("Fields.java", SWING_FIELDS), named("button", "Send")) as printed:
        desktop.act("click", element={"role": "textbox", "nth": 1})
        desktop.act("type", text="\t".join(values), timeoutMs=60_000)
        desktop.act("click", element=named("button", "Send"))
        eventually_equal(printed, values)


SWING_ONE_FIELD = """import javax.swing.*;
class Lone { public static void main(String[] arguments) { SwingUtilities.invokeLater(() -> {
    var field = new JTextField(40); var frame = new JFrame("Lone");
    field.addActionListener(event -> System.out.println(field.getText()));
    frame.add(field); frame.pack(); frame.setVisible(true);
}); } }"""


def test_tabs_that_move_no_focus_in_java_do_not_time_out(desktop):
    with running(desktop, "java " + desktop.put("Lone.java", SWING_ONE_FIELD), {"role": "textbox"}) as printed:
        desktop.act("click", element={"role": "textbox"})
        desktop.act("type", text="a\t" * 40 + "\n", timeoutMs=60_000)
        eventually_equal(printed, ["a" * 40])


FIREFOX_PAGE = """<!doctype html><meta charset=utf-8><p>See 🙂 the <a href=#>terms</a> first.</p><div>Order 4711</div>
<table border><tr><th>Item<th>Count<th>Note<tr><td colspan=2>Wide<td><button>Delete</button>
<tr><td>Tea<td rowspan=2>5<td>hot<tr><td>Cake<td>sweet</table><input aria-label=Mood>"""


def test_firefox_s_text_is_whole_and_keeps_its_columns(desktop):
    with firefox(desktop, desktop.put("page.html", FIREFOX_PAGE), named("textbox", "Mood")):
        assert desktop.act("fill", element=named("textbox", "Mood"), value="a🙂b")["value"] == "a🙂b"
        text = desktop.act("read_text", element={"role": "document"})["text"]
        assert "See 🙂 the terms first. Order 4711" in " ".join(text.split())
        assert "Item\tCount\tNote\nWide\t\tDelete\nTea\t5\thot\nCake\t\tsweet" in text
