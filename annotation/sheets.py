"""Saving tables."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from ..common.output import replacing
from ..common.tables import write_table

FOR_EXCEL = "utf-8-sig"  # without the mark, it does not read UTF-8


def save_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]], encoding: str = "utf-8") -> None:
    """Write a CSV file, or with the suffix .tsv a TSV file."""
    with saving(path, encoding) as file:
        write_table(file, header, rows, delimiter_of(path))


@contextlib.contextmanager
def saving(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """The file appears whole or not at all. One with other content is kept beside it."""
    with replacing(path, keep_earlier=True) as partial, partial.open("w", encoding=encoding, newline="") as file:
        yield file


def delimiter_of(path: Path) -> str:
    return "\t" if path.suffix.lower() == ".tsv" else ","
