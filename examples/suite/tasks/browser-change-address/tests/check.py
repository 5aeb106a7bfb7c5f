from judging import Files, require_equal, require_files, take_back_office_changes


def check(before: Files, after: Files) -> None:
    moved = {"C-112": {"street": "19 Church Street", "postcode": "YO22 4AE"}}
    require_equal("the changes", take_back_office_changes(after), moved)
    require_files(after, before)
