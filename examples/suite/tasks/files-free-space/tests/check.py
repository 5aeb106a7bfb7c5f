from judging import Files, require_files

# The files that setup.sh makes and that must stay, with their sizes.
KEPT = {"fonts.zip": 640_000, "lecture.mp4": 4_100_000, "old/icons.zip": 90_000, "old/disk.iso": 2_600_000}


def check(before: Files, after: Files) -> None:
    kept = {f"Downloads/{name}": bytes(size) for name, size in KEPT.items()}
    require_files(after, before | {"Downloads/old": None} | kept)
