from judging import Files, require_equal, require_files, take

FILE = "Documents/servers.ini"
OLD = "port = 8080\nmetrics_port = 9090\ntls = no\n"
NEW = "port = 8443\nmetrics_port = 9090\ntls = yes\n"


def check(before: Files, after: Files) -> None:
    require_equal(FILE, take(after, FILE).rstrip("\n"), take(before, FILE).replace(OLD, NEW).rstrip("\n"))
    require_files(after, before)
