"""A table's cells, whichever format they were read from."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from ...common.delimited import Row

Record = tuple[int, dict[str, str]]  # a row's number, and its cells by their roles


class Sheet(NamedTuple):
    name: str  # for messages
    unit: str  # what its rows' numbers count
    rows: Iterator[Row]  # without blank ones
    is_delimited: bool = False  # then a row with too few or too many cells is a fault
    in_workbook: bool = False  # then it may hold notes, and no table

    def at(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"


class CellInLanguage(str):
    """A cell whose language the file gives."""

    language: str

    def __new__(cls, text: str, language: str) -> Self:
        cell = super().__new__(cls, text)
        cell.language = language
        return cell


def as_cell(value: Any) -> str:
    """A typed value as a CSV file would have it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
