"""Reading N-Triples, as published dumps write them."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator

from pyoxigraph import Quad, RdfFormat, parse

from ...common.errors import UserError
from ..readers.pieces import LINES, Format, Piece
from . import counted
from .statements import Statement
from .vocabulary import statements_of

logger = logging.getLogger(__name__)

_BLOCK_LINES = 256
_BROKEN_LINES, _BROKEN_SHARE = 10, 0.01  # past both, so many facts would be lost that pairs would be falsely NA
_HINT = "--kb-format names another format."
_LEADING_IRIS = re.compile(r"(?:\s*<[^>]*>){1,3}")


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
    return statements_of(_read_triples(piece, tally), tally)


N_TRIPLES = Format(_read, LINES)


def _read_triples(piece: Piece, tally: Counter[str]) -> Iterator[Quad]:
    """Published dumps hold a few broken lines, so those are counted and skipped, up to a limit."""
    read, broken = 0, []
    with piece.open() as file:
        lines = ((number, line) for number, line in enumerate(file, start=1) if line.lstrip()[:1] not in ("", "#"))
        while len(broken) <= read and (block := dict(itertools.islice(lines, _BLOCK_LINES))):
            triples = _parse(block.values())
            if not triples:
                singly = {number: _parse([_with_backslashes(line)]) for number, line in block.items()}
                broken += [number for number, parsed in singly.items() if not parsed]
                triples = [parsed[0] for parsed in singly.values() if parsed]
                if (read or triples) and not singly[last := max(block)] and not block[last].endswith("\n"):
                    raise UserError(f"{piece.at(last)}: the file is cut off in the middle of a triple.")
            read += len(triples)
            yield from triples
    if len(broken) > read:
        raise UserError(f"{piece.at(broken[0])}: this is not N-Triples, `<head> <relation> <tail> .` a line. {_HINT}")
    if len(broken) > max(_BROKEN_LINES, _BROKEN_SHARE * read):
        raise UserError(f"{piece.at(broken[0])}: this and {len(broken) - 1:,} more lines are not N-Triples. {_HINT}")
    if broken:
        tally[counted.SYNTAX_ERROR] += len(broken)
        logger.warning("%s: skipped this and %d more lines that are not triples.", piece.at(broken[0]), len(broken) - 1)


def _parse(lines: Collection[str]) -> list[Quad]:
    """One triple for each line, or none at all: leniency lets an unclosed IRI swallow the next line silently."""
    try:
        triples = list(parse("".join(lines), RdfFormat.N_TRIPLES, lenient=True))
    except SyntaxError:
        return []
    return triples if len(triples) == len(lines) else []


def _with_backslashes(line: str) -> str:
    """DBpedia has backslashes in IRIs, which the parser refuses. Escaped, they pass, and `resource_of` reads them."""
    iris = _LEADING_IRIS.match(line)
    return iris[0].replace("\\", "\\u005C") + line[iris.end() :] if iris else line
