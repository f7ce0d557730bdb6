"""Names and answers as people, spreadsheets and pandas write them."""

from pathlib import Path

from .errors import UserError
from .tables import tidy

_TRUE = ("true", "t", "yes", "y", "1", "vrai", "oui", "verdadero", "sí", "si", "wahr", "ja")
_FALSE = ("false", "f", "no", "n", "0", "-1", "faux", "non", "falso", "falsch", "nein")
TRUTH_VALUES: dict[str, bool] = {word: word in _TRUE for word in _TRUE + _FALSE}


def plain(cell: str) -> str:
    """Tidied, and with `1.0` as `1`: pandas writes whole numbers so where their column has a gap."""
    cell = tidy(cell)
    return cell[:-2] if cell.endswith(".0") and cell[:-2].removeprefix("-").isdecimal() else cell


def boolean(cell: str, path: Path, line: int) -> bool:
    truth = TRUTH_VALUES.get(cell, TRUTH_VALUES.get(plain(cell).casefold()))
    if truth is None:
        raise UserError(f"{path}, line {line}: {cell!r} is neither true nor false.")
    return truth
