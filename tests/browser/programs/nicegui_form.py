"""A NiceGUI form with every kind of widget, which writes what it has received to received.json."""

import json
import sys
from pathlib import Path

from nicegui import ui

TEAMS = [f"Team {number}" for number in range(1, 401)]


@ui.page("/")
def form():
    fields = {
        "Name": ui.input("Name", value="old"),
        "Password": ui.input("Password", password=True),
        "Phone": ui.input("Phone").props('mask="###-####"'),
        "Notes": ui.textarea("Notes", value="old"),
        "Price": ui.number("Price", value=1, min=-100, max=100),
        "Team": ui.select(TEAMS, label="Team", value="Team 1"),
        "Rival": ui.select(TEAMS, label="Rival", with_input=True),
        "Guests": ui.select(TEAMS, label="Guests", value=["Team 2"], multiple=True),
        "Hosts": ui.select(TEAMS, label="Hosts", value=["Team 2"], multiple=True, with_input=True).props("use-chips"),
        "Share": ui.slider(min=0, max=1000, value=50).props("aria-label=Share"),
        "Day": ui.date_input("Day", value="2026-01-05"),
        "Agree": ui.checkbox("Agree"),
        "Alerts": ui.switch("Alerts"),
        "Size": ui.radio(["Small", "Large"], value="Small"),
        "Code": ui.codemirror("old\n  text", language="Python").classes("h-24"),
    }
    for field in fields.values():
        field.classes("w-96")

    def send():
        Path("received.json").write_text(json.dumps({name: field.value for name, field in fields.items()}))

    ui.button("Send", on_click=send)


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
