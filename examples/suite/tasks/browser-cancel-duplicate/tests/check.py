from judging import Files, require_equal, require_files, take_back_office_changes


def check(before: Files, after: Files) -> None:
    cancelled = {"5019": {"status": "Cancelled", "reason": "Duplicate"}}
    require_equal("the changes", take_back_office_changes(after), cancelled)
    require_files(after, before)
