from judging import Files, require_equal, require_files, take


def check(before: Files, after: Files) -> None:
    lines = [line.strip() for line in take(after, "Documents/failed.txt").strip().splitlines()]
    require_equal("the jobs", sorted(lines), ["build-index", "renew-certs", "send-digest"])
    require_files(after, before)
