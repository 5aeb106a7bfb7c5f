"""An ECharts drawing, a table with icons and a SortableJS list, which write what was done to received.json."""

import json
import sys
from pathlib import Path

from nicegui import ui

SALES = {"January": 12, "February": 24, "March": 31, "April": 18}
ICON = "<svg class='lucide lucide-{}' width=16 height=16><rect width=16 height=16 /></svg>"


@ui.page("/")
def board():
    state = {"people": ["Ann", "Bobby", "Bob", "Cy"], "order": ["Wash", "Dry", "Fold", "Iron"]}

    def save(**changes):
        state.update(changes)
        Path("received.json").write_text(json.dumps(state))

    def delete(name):
        save(people=[other for other in state["people"] if other != name])
        table.rows = [{"name": other} for other in state["people"]]

    def move(event):
        state["order"].insert(event.new_index, state["order"].pop(event.old_index))
        save()

    series = {"type": "line", "data": list(SALES.values()), "label": {"show": True, "formatter": "{b}: {c}"}}
    chart = {"xAxis": {"data": list(SALES)}, "yAxis": {}, "series": [series], "animation": False}
    ui.echart(chart, renderer="svg", on_point_click=lambda event: save(point=event.name))
    with ui.row():
        columns = [{"name": name, "field": name, "label": name.title()} for name in ["name", "actions"]]
        table = ui.table(columns=columns, rows=[{"name": name} for name in state["people"]], row_key="name")
        buttons = [
            f"""<q-btn flat @click="$parent.$emit('{icon}', props.row.name)">{ICON.format(icon)}</q-btn>"""
            for icon in ["pencil", "trash"]
        ]
        table.add_slot("body-cell-actions", f'<q-td :props="props">{"".join(buttons)}</q-td>')
        table.on("trash", lambda event: delete(event.args))
        with ui.column() as chores:
            for chore in state["order"]:
                with ui.card().classes("w-48"):
                    ui.label(chore)
        chores.make_sortable(on_end=move)
    save()


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
