"""Reading Wikidata's JSON dumps: one array with an entity a line, or those lines alone."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...common.errors import UserError
from ...common.json_lines import json_object
from ...modeling.sentences import clean
from ..readers.pieces import LINES, Format, Piece, first_line
from . import counted
from .iris import WIKIDATA_PROPERTY
from .statements import Statement, primary_language

_ADVICE = "For your own facts in JSON, pass --kb-format json."
_DISAMBIGUATION_PAGE = ("P31", "Q4167410")


def _read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
    line = ""
    with piece.open() as lines:
        for number, written in enumerate(lines, start=1):
            if written.isspace():
                continue
            line = written.strip()
            if line in ("[", "]"):
                continue
            if line.startswith("["):
                raise UserError(f"{piece.at(number)}: a Wikidata dump has one entity a line. {_ADVICE}")
            entity = json_object(line.removesuffix(","), number, piece.at)
            try:
                if entity["type"] == "item":
                    tally[counted.ITEMS] += 1
                    yield from _names(entity)
                    yield from _facts(entity, tally)
                else:
                    tally[counted.NOT_AN_ITEM] += 1
            except (LookupError, TypeError, AttributeError) as error:
                problem = f"{piece.at(number)}: this is not one entity of a Wikidata dump ({error!r})."
                raise UserError(f"{problem} {_ADVICE}") from error
    if piece.end is None and line != "]" and first_line(piece.path) == "[":
        raise UserError(f"{piece.path} is cut off: it has no closing bracket. Download it again.")


WIKIDATA = Format(_read, LINES)


def _names(item: dict[str, Any]) -> Iterator[Statement]:
    # Old dumps write an empty object as [].
    labels = [("alias" if "-" in tag else "label", tag, label) for tag, label in (item.get("labels") or {}).items()]
    aliases = [("alias", tag, alias) for tag, listed in (item.get("aliases") or {}).items() for alias in listed]
    for kind, tag, term in labels + aliases:
        name = clean(term["value"])
        if name:
            yield kind, item["id"], primary_language(tag), name


def _facts(item: dict[str, Any], tally: Counter[str]) -> Iterator[Statement]:
    for predicate, claims in (item.get("claims") or {}).items():
        for claim in claims:
            value = claim["mainsnak"].get("datavalue", {}).get("value")
            if claim.get("rank") == "deprecated":
                tally[counted.DEPRECATED] += 1
            elif not isinstance(value, dict) or value.get("entity-type") != "item":
                tally[counted.VALUE_IS_NO_ITEM] += 1
            else:
                tail = value.get("id") or f"Q{value['numeric-id']}"
                yield _statement(item["id"], predicate, tail)


def _statement(head: str, predicate: str, tail: str) -> Statement:
    if (predicate, tail) == _DISAMBIGUATION_PAGE:
        return "ambiguous", head, "", ""
    return "fact", head, WIKIDATA_PROPERTY + predicate, tail
