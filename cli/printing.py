"""Tables for the terminal."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from ..common.tables import Table, show


def table(rows: Sequence[Sequence[Any]]) -> str:
    """Aligned columns: the first to the left, the rest to the right."""
    cells = [[show(value) for value in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    return "\n".join(_line(row, widths) for row in cells)


def _line(row: Sequence[str], widths: Sequence[int]) -> str:
    gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
    rest = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
    return "  ".join([row[0] + gaps[0], *rest]).rstrip()


def _width(text: str) -> int:
    """In a terminal's columns. A Chinese character takes two, and a mark above or below a letter none."""
    spacing = (character for character in text if unicodedata.category(character) != "Mn")
    return sum(2 if unicodedata.east_asian_width(character) in ("W", "F") else 1 for character in spacing)


def tables(parts: Iterable[Table]) -> str:
    """Each under its title. One without rows is left out."""
    return "\n\n".join(f"{part.title}\n{table(part.rows)}" for part in parts if len(part.rows) > 1)


def one_line(text: str) -> str:
    """Users' text, without what a terminal would take for a command or a line break."""
    return "".join(character if character.isprintable() else " " for character in text)
