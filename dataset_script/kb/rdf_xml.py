"""Reading RDF/XML."""

import io
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.parsers import expat
from xml.sax.saxutils import XMLGenerator

from pyoxigraph import RdfFormat

from ...common.errors import UserError
from ...common.files import open_bytes
from ..readers.pieces import Format, Piece
from .statements import Statement
from .turtle import read_rdf

_MAX_DEPTH = 1_000


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
    """Oxigraph expands entities without limit, takes a cut-off file for whole and needs UTF-8. So expat reads first."""
    with tempfile.TemporaryFile("w+", encoding="utf-8") as plain:
        _Copier(piece.path, plain).copy()
        piece.file.check_unchanged()
        plain.seek(0)
        yield from read_rdf([plain], RdfFormat.RDF_XML, piece, tally)


RDF_XML = Format(_read, None)


class _Copier:
    """Copies a file's elements and text, with its own entities expanded. An external entity is never opened."""

    def __init__(self, path: Path, target: io.TextIOBase) -> None:
        self._path, self._depth = path, 0
        self._writer: Any = XMLGenerator(target, "utf-8")

    def copy(self) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._writer.characters
        parser.ExternalEntityRefHandler = self._refuse_entity
        parser.buffer_text = True
        with open_bytes(self._path) as file:
            try:
                parser.ParseFile(file)
            except (expat.ExpatError, LookupError) as error:  # the second for an unknown encoding
                raise UserError(f"{self._path} is damaged or cut off, or is not XML: {error}") from None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._depth and name.rpartition(":")[2] != "RDF":
            raise UserError(f"{self._path} starts with <{name}>, not <rdf:RDF>. Export it as RDF/XML or Turtle.")
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise UserError(f"{self._path} nests more than {_MAX_DEPTH:,} elements, which is the limit.")
        self._writer.startElement(name, attributes)

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._writer.endElement(name)

    def _refuse_entity(self, *_: str | None) -> int:
        raise UserError(f"{self._path} uses an external entity, which is never fetched. Put its text into the file.")
