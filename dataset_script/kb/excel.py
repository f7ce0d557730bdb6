"""Reading the sheets of an Excel workbook."""

import contextlib
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...common.delimited import Row, is_blank
from ...common.errors import UserError
from ..readers.pieces import Piece
from .sheets import Sheet, as_cell

_MAX_UNPACKED_BYTES = 2**29
_MAX_ROWS = 2**20  # Excel's own limit
_MAX_COLUMNS = 1_000  # formatting alone can stretch a row to 16,384 cells


def excel_sheets(piece: Piece) -> Iterator[Sheet]:
    """The sheets that are not hidden. A formula gives the value that was saved with it."""
    from openpyxl import load_workbook

    with piece.path.open("rb") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions, which do not matter here
        with _refusing_damage(piece.path):
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > _MAX_UNPACKED_BYTES:
                limit = f"{_MAX_UNPACKED_BYTES >> 20} MiB"
                raise UserError(f"{piece.path} unpacks to more than {limit}, which is the limit. Save it as CSV UTF-8.")
            workbook = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                yield Sheet(f"{piece.path}, sheet {sheet.title!r}", "row", _rows(sheet, piece.path), in_workbook=True)
    piece.file.check_unchanged()


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs declare too few rows
    with _refusing_damage(path):
        for number, values in enumerate(sheet.values, start=1):
            if number > _MAX_ROWS:
                raise ValueError(f"a sheet has more than {_MAX_ROWS:,} rows")
            cells = [as_cell(value) for value in values[:_MAX_COLUMNS]]
            if not is_blank(cells):
                yield number, cells


@contextlib.contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib, the XML parser or its own checks raise
        raise UserError(f"{path} is damaged, has a password or is no .xlsx workbook: {error}") from error
