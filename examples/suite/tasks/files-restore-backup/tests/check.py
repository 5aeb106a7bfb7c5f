from judging import Files, require_files


def check(before: Files, after: Files) -> None:
    require_files(after, before | {"Documents/budget.csv": before["Backups/budget-copy.csv"]})
