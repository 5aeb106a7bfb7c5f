"""For each task, how to reach a right outcome from its set-up, and then ways to spoil that a little.

A change is a command for bash in the home, or (file, old, new), which replaces the first `old` in that file.
"""

from shlex import quote


def write(name, text):
    return f"printf %s {quote(text)} > {name}"


def formula(text, value):
    return f'<table:table-cell table:formula="of:={text}" office:value-type="float" office:value="{value}"/>'


def total(row, price, value):
    cell = f'office:value="{price}"/></table:table-row>'
    return ORDER, cell, cell.replace("/>", "/>" + formula(f"[.C{row}]*[.D{row}]", value))


def heading(title):
    new = f'<text:h text:style-name="Heading_20_1">{title}</text:h>'
    return REPORT, f'<text:p text:style-name="Standard">{title}</text:p>', new


def bold(words):
    return f'<text:span text:style-name="T1">{words}</text:span>'


CHANGES, SETTINGS, EMBER = "back-office.json", "Documents/servers.ini", "Documents/ember.txt"
FAILED, DONORS, EXPORT = "Documents/failed.txt", "Documents/top-donors.csv", "Downloads/orders.csv"
ORDER, REPORT = "Documents/supplies.fods", "Documents/report.fodt"
LAST_ROW = "<text:p>Order total</text:p></table:table-cell>"
BOLD = '<style:style style:name="T1"><style:text-properties fo:font-weight="bold"/></style:style>'
ORDERS = """number,date,name,region,item,total,status
5014,2026-11-09,Granite Gym,North,Floor cleaner,88.00,Overdue
5010,2026-10-26,Alder Bakery,North,Flour sacks,205.00,Overdue
5006,2026-10-08,Harbour Cafe,North,Coffee beans,155.00,Overdue
5002,2026-09-18,Harbour Catering,North,Cutlery,214.00,Overdue
"""
TOP_DONORS = """Donor,Month,Amount
Fern Florists,April,1500
Ivy Tailors,September,610
Kiln Pottery,November,250
Birch Cycles,January,120
Cedar Books,February,95
Granite Gym,June,40
"""

RIGHT = {
    "browser-cancel-duplicate": [write(CHANGES, '{"5019": {"reason": "Duplicate", "status": "Cancelled"}}')],
    "browser-change-address": [write(CHANGES, '{"C-112": {"postcode": "YO22 4AE", "street": "19 Church Street"}}')],
    "browser-export-orders": [write(EXPORT, ORDERS)],
    "editor-change-settings": [
        (SETTINGS, "8080\nmetrics", "8443\nmetrics"),
        (SETTINGS, "9090\ntls = no", "9090\ntls = yes"),
    ],
    "editor-list-failures": [write(FAILED, "send-digest\nbuild-index\nrenew-certs")],
    "editor-rename-product": [rf"sed 's/\<Spark\>/Ember/g' Documents/announcement.txt > {EMBER}"],
    "files-free-space": ["rm Downloads/{photos,slides,old/drivers}.zip"],
    "files-restore-backup": ['cp "$(ls -t Backups/budget* | head -1)" Documents/budget.csv'],
    "files-sort-invoices": ["mkdir Documents/Invoices/2026 && mv Downloads/*invoice-2026* Documents/Invoices/2026"],
    "office-add-totals": [
        *map(total, range(2, 7), [4.5, 61, 1.2, 3.25, 2.75], [90, 122, 6, 26, 16.5]),
        (ORDER, LAST_ROW, LAST_ROW + '<table:table-cell table:number-columns-repeated="3"/>'),
        (ORDER, 'repeated="3"/>', 'repeated="3"/>' + formula("SUM([.E2:.E6])", 260.5)),
    ],
    "office-export-sorted": [write(DONORS, TOP_DONORS)],
    "office-format-report": [
        *map(heading, ["Summary", "Costs", "Next steps"]),
        (REPORT, "<office:body>", f"<office:automatic-styles>{BOLD}</office:automatic-styles><office:body>"),
        (REPORT, "12 February 2027", bold("12 February 2027")),
    ],
}

SPOILED = {
    "browser-cancel-duplicate": {
        "the earlier order": (CHANGES, "5019", "5017"),
        "another reason": (CHANGES, "Duplicate", "Out of stock"),
        "both orders": (CHANGES, "{", '{"5017": {"reason": "Duplicate", "status": "Cancelled"}, '),
    },
    "browser-change-address": {
        "its namesake": (CHANGES, "C-112", "C-108"),
        "the old postcode": (CHANGES, '"postcode": "YO22 4AE", ', ""),
        "another town": (CHANGES, '"postcode"', '"city": "York", "postcode"'),
    },
    "browser-export-orders": {
        "a row too many": (EXPORT, "5010", "5013,2026-11-05,Birch Cycles,South,Shop towels,41.00,Overdue\n5010"),
        "two downloads": f"cp {EXPORT} 'Downloads/orders (1).csv'",
        "a changed order": write(CHANGES, '{"5019": {"status": "Cancelled"}}'),
        "a deleted file": "rm Downloads/price-list.csv",
    },
    "editor-change-settings": {
        "another server too": (SETTINGS, "8080", "8443"),
        "only the port": (SETTINGS, "9090\ntls = yes", "9090\ntls = no"),
        "a lost comment": f"sed -i 1d {SETTINGS}",
    },
    "editor-list-failures": {
        "a job that recovered": (FAILED, "send", "sync-prices\nsend"),
        "a job twice": (FAILED, "send", "build-index\nsend"),
        "the wrong folder": f"mv {FAILED} .",
        "a changed log": ("Documents/nightly.log", "01:00", "x01:00"),
    },
    "editor-rename-product": {
        "a longer word": (EMBER, "Sparkle", "Emberle"),
        "another case": (EMBER, "One spark", "One Ember"),
        "one is left": (EMBER, "Ember's", "Spark's"),
        "the original too": f"cp {EMBER} Documents/announcement.txt",
    },
    "files-free-space": {
        "the subfolder's is left": "truncate --size=2300000 Downloads/old/drivers.zip",
        "a small one too": "rm Downloads/fonts.zip",
        "the whole subfolder": "rm -r Downloads/old",
        "a video too": "rm Downloads/lecture.mp4",
    },
    "files-restore-backup": {
        "an older copy": "cp Backups/budget-final.csv Documents/budget.csv",
        "moved": "rm Backups/budget-copy.csv",
        "not renamed": "mv Documents/budget.csv Documents/budget-copy.csv",
    },
    "files-sort-invoices": {
        "copied": "cp Documents/Invoices/2026/* Downloads",
        "one is left": "mv Documents/Invoices/2026/phone* Downloads",
        "the quote too": "mv Downloads/quote* Documents/Invoices/2026",
        "a spare folder": "mkdir 'Documents/Invoices/New Folder'",
    },
    "office-add-totals": {
        "a typed number": (ORDER, 'table:formula="of:=[.C2]*[.D2]" ', ""),
        "a formula of constants": (ORDER, "[.C2]*[.D2]", "20*4.5"),
        "a wrong sum": (ORDER, "260.5", "244"),
        "a changed stock": (ORDER, 'value="12"', 'value="13"'),
        "a changed supplier": (ORDER, "Birch Ink", "Birch"),
        "a huge sheet": (ORDER, "<table:table-row>", '<table:table-row table:number-rows-repeated="999999999">'),
    },
    "office-export-sorted": {
        "smallest first": f"(head -1 {DONORS}; tail -n +2 {DONORS} | tac) > .rows && mv .rows {DONORS}",
        "no header": f"sed -i 1d {DONORS}",
        "semicolons": f"sed -i 's/,/;/g' {DONORS}",
        "a changed original": ("Documents/donations.fods", "1500", "150"),
    },
    "office-format-report": {
        "another level": (REPORT, "Heading_20_1", "Heading_20_2"),
        "a second date": (REPORT, "6 April 2027", bold("6 April 2027")),
        "a part of the date": (REPORT, bold("12 February 2027"), bold("12 February") + " 2027"),
        "italic": (REPORT, 'font-weight="bold"', 'font-style="italic"'),
        "a lost word": (REPORT, "Roof repair", "Roof"),
    },
}
