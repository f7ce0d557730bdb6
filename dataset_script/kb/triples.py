"""Reading N-Triples, as published dumps write them."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TextIO

from pyoxigraph import Quad, RdfFormat, parse

from ...common.errors import UserError
from ..readers.pieces import LINES, Format, Piece
from . import counted
from .statements import Statement
from .vocabulary import statements_of

logger = logging.getLogger(__name__)

_BLOCK_LINES = 256
_BROKEN_LINES, _BROKEN_SHARE = 10, 0.01  # past both, so many facts would be lost that pairs would be falsely NA
_HINT = "--kb-format names another format, such as turtle or table."
_LEADING_IRIS = re.compile(r"(?:\s*<[^>]*>){1,3}")


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
    return statements_of(_read_triples(piece, tally), tally)


N_TRIPLES = Format(_read, LINES)


def _read_triples(piece: Piece, tally: Counter[str]) -> Iterator[Quad]:
    """Published dumps hold a few broken lines, so those are counted and skipped, up to a limit."""
    read = 0
    broken: list[int] = []
    with piece.open() as file:
        for block in _blocks(file):
            triples = _parse(block.values())
            if not triples:
                triples, broken_here = _parse_singly(block)
                broken += broken_here
                last = max(block)
                is_cut_off = last in broken_here and not block[last].endswith("\n")
                if is_cut_off and (read or triples):
                    raise UserError(f"{piece.at(last)}: the file is cut off in the middle of a triple.")
            read += len(triples)
            yield from triples
            if len(broken) > read:
                break
    if len(broken) > read:
        raise UserError(f"{piece.at(broken[0])}: this is not N-Triples, `<head> <relation> <tail> .` a line. {_HINT}")
    if len(broken) > max(_BROKEN_LINES, _BROKEN_SHARE * read):
        raise UserError(f"{piece.at(broken[0])}: this and {len(broken) - 1:,} more lines are not N-Triples. {_HINT}")
    if broken:
        tally[counted.SYNTAX_ERROR] += len(broken)
        logger.warning("%s: skipped this and %d more lines that are not triples.", piece.at(broken[0]), len(broken) - 1)


def _blocks(file: TextIO) -> Iterator[dict[int, str]]:
    """Some lines at a time, by their numbers, without comments and blank lines."""
    numbered = enumerate(file, start=1)
    lines = ((number, line) for number, line in numbered if line.lstrip()[:1] not in ("", "#"))
    while block := dict(itertools.islice(lines, _BLOCK_LINES)):
        yield block


def _parse_singly(block: dict[int, str]) -> tuple[list[Quad], list[int]]:
    """The triples, and the numbers of the lines that are none."""
    triples, broken = [], []
    for number, line in block.items():
        parsed = _parse([_with_backslashes(line)])
        triples += parsed
        if not parsed:
            broken.append(number)
    return triples, broken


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
