#!/usr/bin/python3
"""A wholesaler's back office, with customers and orders. It opens in the browser, and then serves in the background.

It starts with the data of the CSV files beside it. For the checkers, ~/back-office.json holds what differs from them.
"""

import csv
import io
import json
import multiprocessing
import os
import subprocess
import sys
import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

Row = dict[str, str]

PAGE_SIZE = 10
MAX_FORM_BYTES = 10_000
OPEN_TRIES, OPEN_SECONDS = 4, 60
ADDRESS = ["street", "postcode", "city"]
COLUMNS = {
    "customers": ["number", "name", "region", "city"],
    "orders": ["number", "date", "name", "region", "item", "total", "status"],
}
FILTERS = {"region": ["North", "South", "West"], "status": ["Open", "Shipped", "Overdue", "Cancelled"]}
REASONS = ["Customer's request", "Duplicate", "Out of stock"]
STYLE = """body { font: 16px sans-serif; margin: 0 } main { padding: 0 24px } h1 { font-size: 22px }
nav { background: #234; padding: 12px 24px } nav a { color: white } a, label { margin-right: 16px }
table { border-collapse: collapse; margin: 12px 0 } input, select, button { font: inherit }
td, th { border-bottom: 1px solid #ccc; padding: 5px 24px 5px 0; text-align: left }
[role=status] { background: #dfd; padding: 8px }"""


def load() -> dict[str, dict[str, Row]]:
    texts = {table: Path(__file__).with_name(f"{table}.csv").read_text() for table in COLUMNS}
    return {table: {row["number"]: row for row in csv.DictReader(io.StringIO(text))} for table, text in texts.items()}


original, tables, saving = load(), load(), threading.Lock()
opened = multiprocessing.Event()


def save_changes() -> None:
    changes = {
        number: changed
        for table, rows in tables.items()
        for number, row in rows.items()
        if (changed := dict(row.items() - original[table][number].items()))
    }
    (Path.home() / "back-office.json").write_text(json.dumps(changes, sort_keys=True))


def joined(row: Row) -> Row:
    """An order with its customer's fields."""
    return tables["customers"].get(row.get("customer", ""), {}) | row


def matching(table: str, query: Row) -> list[Row]:
    words = query.get("search", "").strip().lower()
    return [
        row
        for row in map(joined, tables[table].values())
        if any(words in row[column].lower() for column in COLUMNS[table])
        and all(row.get(field) == query[field] for field in FILTERS if query.get(field))
    ]


def link(text: str, path: str, query: Row | None = None) -> str:
    return f'<a href="{escape(path)}?{escape(urlencode(query or {}))}">{escape(text)}</a>'


def text_field(name: str, value: str, attributes: str = "") -> str:
    return f'<label>{name.title()} <input name="{name}" value="{escape(value)}" {attributes}></label>'


def choice(name: str, blank: str, options: list[str], chosen: str = "", attributes: str = "") -> str:
    items = "".join(f"<option {'selected' * (option == chosen)}>{escape(option)}</option>" for option in options)
    select = f'<select id="{name}" name="{name}" {attributes}><option value="">{blank}</option>{items}</select>'
    return f'<label for="{name}">{name.title()}</label>{select} '


def list_page(table: str, query: Row) -> str:
    rows, columns = matching(table, query), COLUMNS[table]
    page = max(1, int(query["page"])) if query.get("page", "").isdecimal() else 1
    filters = "".join(choice(name, "All", FILTERS[name], query.get(name, "")) for name in FILTERS if name in columns)
    html = f"<form>{text_field('search', query.get('search', ''))}{filters}<button>Apply</button></form><table><tr>"
    html += "".join(f"<th>{column.title()}" for column in columns)
    for row in rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]:
        html += f"<tr><td>{link(row['number'], '/' + table + '/' + row['number'])}"
        html += "".join(f"<td>{escape(row[column])}" for column in columns[1:])
    html += f"</table><p>{len(rows)} {table}, page {page}. "
    if page > 1:
        html += link("Previous", f"/{table}", query | {"page": str(page - 1)})
    if page * PAGE_SIZE < len(rows):
        html += link("Next", f"/{table}", query | {"page": str(page + 1)})
    return html + link("Export as CSV", f"/{table}.csv", query)


def record_page(table: str, row: Row) -> str:
    shown = [field for field in [*COLUMNS[table], "reason"] if row.get(field) and field not in ADDRESS]
    html = f"<table>{''.join(f'<tr><th>{field.title()}<td>{escape(row[field])}' for field in shown)}</table>"
    if table == "customers":
        fields = "".join(f"<p>{text_field(field, row[field], 'required')}" for field in ADDRESS)
        return html + f'<form method="post">{fields}<p><button>Save</button></form>'
    if row["status"] != "Open":
        return html
    form = """<form method="post" onsubmit="return confirm('Cancel this order? This cannot be undone.')">"""
    return (
        html + form + choice("reason", "Choose one", REASONS, "", "required") + "<button>Cancel order</button></form>"
    )


def as_csv(table: str, query: Row) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS[table], extrasaction="ignore")
    writer.writeheader()
    writer.writerows(matching(table, query))
    return text.getvalue()


class Handler(BaseHTTPRequestHandler):
    timeout = 60

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        match address.path.split("/")[1:]:
            case [""]:
                self.send_page("Welcome", "<p>Choose Customers or Orders above.")
                opened.set()
            case [table] if table in tables:
                self.send_page(table.title(), list_page(table, query))
            case [name] if (table := name.removesuffix(".csv")) in tables:
                self.send(200, as_csv(table, query), {"Content-Type": "text/csv", "Content-Disposition": "attachment"})
            case [table, number] if number in tables.get(table, {}):
                notice = '<p role="status">Saved.</p>' * ("saved" in query)
                title = f"{table.title().removesuffix('s')} {number}"
                self.send_page(title, notice + record_page(table, joined(tables[table][number])))
            case _:
                self.send_error(404)

    def do_POST(self) -> None:
        path, length = urlsplit(self.path).path, self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_FORM_BYTES:
            return self.send_error(413)
        form = {name: value.strip() for name, value in parse_qsl(self.rfile.read(int(length)).decode(errors="replace"))}
        table, _, number = path.removeprefix("/").partition("/")
        row = tables.get(table, {}).get(number)
        with saving:
            if row and table == "customers" and all(map(form.get, ADDRESS)):
                row.update({field: form[field] for field in ADDRESS})
            elif row and row.get("status") == "Open" and form.get("reason") in REASONS:
                row.update(status="Cancelled", reason=form["reason"])
            else:
                return self.send_error(400, "A field is empty, or this record can't be changed")
            save_changes()
        self.send(303, "", {"Location": f"{path}?saved=1"})

    def send_page(self, title: str, body: str) -> None:
        head = (
            f'<!doctype html><title>{title} - Back office</title><link rel="icon" href="data:,"><style>{STYLE}</style>'
        )
        menu = f"<nav>{link('Customers', '/customers')}{link('Orders', '/orders')}</nav>"
        self.send(200, f"{head}{menu}<main><h1>{title}</h1>{body}</main>", {"Content-Type": "text/html; charset=utf-8"})

    def send(self, status: int, text: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in (headers | {"Cache-Control": "no-store"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    save_changes()
    # Any free port, since desktops that are not in containers share their loopback.
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if os.fork() == 0:
        os.setsid()
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        server.serve_forever()
    # The command only asks deskhand, which gives up on a browser that takes over 30 s to start.
    for _ in range(OPEN_TRIES):
        subprocess.run(["chromium", f"http://localhost:{server.server_port}/"], check=True, timeout=OPEN_SECONDS)
        if opened.wait(OPEN_SECONDS):
            sys.exit()
    sys.exit(f"The browser did not open the back office within {OPEN_TRIES * OPEN_SECONDS} s.")
