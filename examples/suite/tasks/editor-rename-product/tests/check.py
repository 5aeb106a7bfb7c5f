import re

from judging import Files, require_equal, require_files, take

RESULT = "Documents/ember.txt"


def check(before: Files, after: Files) -> None:
    renamed = re.sub(r"\bSpark\b", "Ember", take(dict(before), "Documents/announcement.txt"))
    require_equal(RESULT, take(after, RESULT).rstrip("\n"), renamed.rstrip("\n"))
    require_files(after, before)
