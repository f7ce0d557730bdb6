"""The files of a folder that could not be read. They travel in the tally, so a cached shard names them again."""

import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath

from ...common.errors import UserError
from ..tallies import Counted, Skipped
from .pieces import ChangedFileError, InputFile

logger = logging.getLogger(__name__)

_MARK = "\0"  # stands between a file's name and its fault
_SHOWN = 20  # of each suffix, so that many files of one kind hide none of another


def may_pass_over(file: InputFile, error: UserError) -> bool:
    """Only for what the file holds. A failing disk may work the next time, when the cache would still lack the file."""
    is_systems = isinstance(error.__cause__, OSError) and error.__cause__.errno is not None
    return file.is_optional and not is_systems and not isinstance(error, ChangedFileError)


def note_fault(tally: Counter[str], file: InputFile, error: UserError) -> None:
    tally[f"{file.name}{_MARK}{error}"] += 1


def faults_in(tally: Mapping[str, int]) -> dict[str, str]:
    """Each faulty file's name, with what is wrong."""
    return dict(key.split(_MARK, 1) for key in sorted(tally) if _MARK in key)


def report_faults(tally: Mapping[str, int]) -> dict[str, int]:
    """Name the faulty files, and return the tally with their number. It is an error if nothing else was read."""
    faults = faults_in(tally)
    counts = {key: count for key, count in tally.items() if _MARK not in key}
    if not faults:
        return counts
    lines, seen = [], Counter[str]()
    for name, fault in faults.items():
        suffix = PurePath(name).suffix.lower()
        seen[suffix] += 1
        if seen[suffix] <= _SHOWN:
            lines.append(fault)
    lines += (f"and {count - _SHOWN:,} more {suffix} files" for suffix, count in seen.items() if count > _SHOWN)
    listed = "".join(f"\n  {line}" for line in lines)
    if not counts.get(Counted.DOCUMENTS):
        raise UserError(f"No file could be read:{listed}")
    files = "1 file" if len(faults) == 1 else f"{len(faults):,} files"
    logger.warning("Passed over %s that could not be read, or not to the end:%s", files, listed)
    return counts | {Skipped.FAULTY_FILE: len(faults)}
