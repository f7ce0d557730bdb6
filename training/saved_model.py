"""The model that a run's folder holds: its record, and whether its files are still as they were saved."""

import logging
from pathlib import Path

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.integrity import is_well_formed, quick_digest
from .record import RunRecord

logger = logging.getLogger(__name__)

_EDITABLE = "config.json"  # its owner may set another threshold, so it has no digest


def saved_record(folder: Path) -> RunRecord | None:
    """The record of the model in the folder, if even a part of one is there."""
    if not MODEL.is_at(folder):
        return None
    try:
        saved = RunRecord(**MODEL.read(folder))
    except TypeError as error:
        raise UserError(f"{folder / MODEL.record_file} is damaged. Train into a new folder. ({error})") from error
    return saved if any((folder / name).exists() for name in saved.files) else None


def digests_of(folder: Path) -> dict[str, str]:
    return {path.name: quick_digest(path) for path in sorted(folder.iterdir()) if path.name != _EDITABLE}


def is_whole(folder: Path, saved: RunRecord) -> bool:
    needed = saved.files
    if not saved.finished:  # resuming runs none of the model's code
        needed = [name for name in needed if not name.endswith(".py")]
    damaged = [name for name in needed if not _is_as_saved(folder / name, saved.digests.get(name))]
    for name in damaged:
        logger.warning("%s is missing, damaged or changed, so the model is trained again.", folder / name)
    return not damaged


def _is_as_saved(path: Path, digest: str | None) -> bool:
    try:
        return quick_digest(path) == digest if digest else is_well_formed(path)
    except OSError:
        return False
