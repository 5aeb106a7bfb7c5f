"""Packing a folder for its upload."""

import tarfile
from pathlib import Path


def pack(folder: Path, archive: Path, task_dir: Path) -> None:
    """A task's link to another part of that task would lead nowhere on the machine, so it becomes a copy."""
    folder, task_dir = folder.resolve(), task_dir.resolve()
    with tarfile.open(archive, "w:gz", compresslevel=1) as tar:

        def add(path: Path, name: Path, top: Path, followed: frozenset[Path]) -> None:
            if path.is_symlink() and path.is_relative_to(task_dir):
                target = path.resolve()
                if target.is_relative_to(task_dir) and not target.is_relative_to(top) and target not in followed:
                    return add(target, name, target, followed | {target})
            tar.add(path, str(name), recursive=False)
            if path.is_dir() and not path.is_symlink():
                for child in sorted(path.iterdir()):
                    add(child, name / child.name, top, followed)

        for entry in sorted(folder.iterdir()):
            add(entry, Path(entry.name), folder, frozenset())
