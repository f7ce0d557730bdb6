"""The rule for results: none is overwritten. If the new one differs, the old one is kept as `NAME.earlier-N`."""

import filecmp
import itertools
import logging
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

logger = logging.getLogger(__name__)

_NOTICE = "The earlier %s is kept as %s."
_KEPT_NAME = re.compile(r".+\.earlier-\d+(\.[^.]+)?")


def is_kept_copy(name: str) -> bool:
    return bool(_KEPT_NAME.fullmatch(name))


def differs(old: Path, new: Path) -> bool:
    """Whether anything would be lost if the file `new` took the place of `old`."""
    return old.is_file() and old.stat().st_size > 0 and not filecmp.cmp(old, new, shallow=False)


def keep_file(path: Path) -> None:
    """Give `facts.csv` the second name `facts.earlier-1.csv`, so that the first can pass straight to a new file."""
    kept = _free_name(path.parent, path.stem, path.suffix)
    try:
        kept.hardlink_to(path)
    except OSError:  # not every disk has links
        path.rename(kept)
    logger.warning(_NOTICE, path.name, kept)


def keep_folder(folder: Path, files: Iterable[str], scratch: Path) -> None:
    """Copy the `files` that make up a folder's result to a new folder beside it, which appears whole or not at all.

    They are copied and not moved, so that the folder is usable until its new result has arrived.
    """
    folder = folder.resolve()
    copy = scratch / "earlier"
    copy.mkdir(parents=True)
    shutil.copymode(folder, copy)  # a private folder's copy is private
    for name in files:
        if (folder / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / name, copy / name)
    # Beside a mounted folder, such as a container's volume, the copy would be on another disk and could vanish.
    has_room_beside = os.access(folder.parent, os.W_OK) and not folder.is_mount()
    kept = _free_name(folder.parent if has_room_beside else folder, folder.name)
    shutil.move(copy, kept)
    logger.warning(_NOTICE, folder.name, kept)


def _free_name(home: Path, stem: str, suffix: str = "") -> Path:
    names = (home / f"{stem}.earlier-{number}{suffix}" for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
