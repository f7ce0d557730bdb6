"""Reading Turtle, and what it shares with RDF/XML and JSON-LD: one parser, and an error for any fault."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, Any
from urllib.parse import quote

from pyoxigraph import RdfFormat, parse

from ...common.errors import UserError
from ..readers.pieces import Format, Piece
from . import counted
from .statements import Statement
from .vocabulary import statements_of

logger = logging.getLogger(__name__)


def read_rdf(
    parts: Iterable[IO[Any] | str], syntax: RdfFormat, piece: Piece, tally: Counter[str]
) -> Iterator[Statement]:
    """The statements in a file's parts. Relative IRIs start from the file's name, so that no id holds a local path."""
    base = f"file:///{quote(piece.file.name)}"
    before = tally[counted.TRIPLES]
    try:
        for part in parts:
            yield from statements_of(parse(part, syntax, base_iri=base, lenient=True), tally)
    except (SyntaxError, MemoryError) as error:  # the parser raises the second for a term of more than 16 MiB
        raise UserError(f"{piece.path} cannot be read as {syntax.name}: {error.args[0]:.300}") from None
    if tally[counted.TRIPLES] == before:
        logger.warning("%s holds no triples.", piece.path)


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
    with piece.open() as text:
        yield from read_rdf([text], RdfFormat.TURTLE, piece, tally)


TURTLE = Format(_read, None)
