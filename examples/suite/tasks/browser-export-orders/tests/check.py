from judging import Files, require, require_equal, require_files, take_back_office_changes, take_csv

EXPORT = [
    ["number", "date", "name", "region", "item", "total", "status"],
    ["5014", "2026-11-09", "Granite Gym", "North", "Floor cleaner", "88.00", "Overdue"],
    ["5010", "2026-10-26", "Alder Bakery", "North", "Flour sacks", "205.00", "Overdue"],
    ["5006", "2026-10-08", "Harbour Cafe", "North", "Coffee beans", "155.00", "Overdue"],
    ["5002", "2026-09-18", "Harbour Catering", "North", "Cutlery", "214.00", "Overdue"],
]


def check(before: Files, after: Files) -> None:
    require_equal("the changes", take_back_office_changes(after), {})
    new = [name for name in after.keys() - before.keys() if name.startswith("Downloads/") and name.endswith(".csv")]
    require(len(new) == 1, f"Downloads has {len(new)} new CSV files")
    require_equal(new[0], take_csv(after, new[0]), EXPORT)
    require_files(after, before)
