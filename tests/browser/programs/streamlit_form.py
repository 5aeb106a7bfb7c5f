"""A Streamlit form with every kind of widget, which writes what it has received to received.json."""

import datetime
import json
from pathlib import Path

import streamlit as st

TEAMS = [f"Team {number}" for number in range(1, 401)]

with st.form("order"):
    received = {
        "Name": st.text_input("Name", "old"),
        "Password": st.text_input("Password", type="password"),
        "Notes": st.text_area("Notes", "old"),
        "Price": st.number_input("Price", min_value=-100.0, max_value=100.0, value=1.0),
        "Team": st.selectbox("Team", TEAMS),
        "Guests": st.multiselect("Guests", TEAMS, ["Team 2"]),
        "Share": st.slider("Share", 0, 100, 50),
        "Day": str(st.date_input("Day", datetime.date(2026, 1, 5), max_value=datetime.date(2028, 1, 1))),
        "Start": str(st.time_input("Start", datetime.time(9, 0))),
        "Agree": st.checkbox("Agree"),
        "Alerts": st.toggle("Alerts"),
        "Size": st.radio("Size", ["Small", "Large"]),
    }
    if st.form_submit_button("Send"):
        Path("received.json").write_text(json.dumps(received))
