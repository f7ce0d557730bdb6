"""What the rows in a table of facts say."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ...common.cells import boolean
from ...common.errors import UserError
from ...modeling.sentences import clean
from . import counted
from .identifiers import PREFIX_IDS, given_id
from .iris import iri_in, predicate_in, resource_in, resource_named
from .relation_names import is_iri, is_na
from .sheets import Sheet
from .statements import Statement
from .table_cells import aliases_in, types_in
from .vocabulary import Meaning, link_meaning, literal_meaning

_NAMING_RELATIONS = ("alias", "aliases")
_REMEMBERED = 2**18
_EVIDENT_ID = re.compile(r"[PQ]\d+|<?[\w.-]+:\S+|\S+://.*")


class _End(NamedTuple):
    """A row's head or tail."""

    resource: str
    name: str
    own_id: str
    iri: str | None
    aliases: str
    types: str


class FactReader:
    """For one table. It remembers what the rows before have said, since an entity stands in many."""

    def __init__(self, sheet: Sheet, tally: Counter[str]) -> None:
        self._sheet, self._tally = sheet, tally
        self._numbered: dict[str, dict[str, str]] = {"head": {}, "tail": {}}
        self._described: set[_End] = set()
        self._labelled: set[str] = set()
        self._declared: set[tuple[str, bool]] = set()

    def read(self, cells: Mapping[str, str], line: int) -> Iterator[Statement]:
        row = {role: clean(cell) for role, cell in cells.items()}
        head, predicate, tail = _end(row, "head"), predicate_in(row["relation"]), _end(row, "tail")
        if not (head.resource and predicate and tail.resource):
            self._tally[counted.EMPTY_CELL] += 1
            return
        self._check_numbers(head, tail, line)
        yield from self._describe(head)
        if predicate.lower() in _NAMING_RELATIONS:
            yield from aliases_in(row.get("tail") or tail.own_id or tail.name, head.resource)
            return

        meaning = _meaning(head, predicate, tail, row)
        if isinstance(meaning, str):
            self._tally[meaning] += 1
            return
        if meaning[0] not in ("label", "alias"):
            yield from self._describe(tail)
        if is_na(predicate):
            return
        yield from self._name_relation(predicate, row.get("relation_label", ""))
        yield meaning
        if given_id(row.get("symmetric", "")):
            self._declared.add((predicate, boolean(row["symmetric"], Path(self._sheet.name), line)))

    def symmetries(self) -> Iterator[Statement]:
        """What the column `symmetric` has declared."""
        for relation, is_symmetric in sorted(self._declared):
            yield ("inverse", relation, "", relation) if is_symmetric else ("one-way", relation, "", "")

    def _describe(self, end: _End) -> Iterator[Statement]:
        if end in self._described:
            return
        if len(self._described) > _REMEMBERED:
            self._described.clear()
        self._described.add(end)
        if end.name:
            yield "label", end.resource, "", end.name
            if not end.own_id:
                yield "named", end.resource, "", ""
        if end.own_id and end.name in ("", end.resource):
            yield "id", end.resource, "", ""
        yield from aliases_in(end.aliases, end.resource)
        yield from types_in(end.types, end.resource)

    def _name_relation(self, predicate: str, label: str) -> Iterator[Statement]:
        """Wikidata gives a predicate's IRI as its label where it has no other."""
        if label and predicate not in self._labelled and _EVIDENT_ID.fullmatch(predicate) and not is_iri(label):
            self._labelled.add(predicate)
            yield "relation", predicate, "", label

    def _check_numbers(self, head: _End, tail: _End, line: int) -> None:
        """A join of two database tables numbers its heads and its tails separately, which would merge entities."""
        for end, side, other_side in ((head, "head", "tail"), (tail, "tail", "head")):
            if not (end.own_id.isdecimal() and end.name):
                continue
            first_name = self._numbered[side].setdefault(end.own_id, end.name)
            other_name = self._numbered[other_side].get(end.own_id)
            if other_name not in (None, end.name, first_name):
                raise UserError(
                    f"{self._sheet.at(line)}: the id {end.own_id} is {end.name!r} as a {side} and {other_name!r} as a "
                    f"{other_side}. {PREFIX_IDS}"
                )


def _end(row: Mapping[str, str], side: str) -> _End:
    name = row.get(side, "")
    has_ids = f"{side}_id" in row
    own_id = ""
    if has_ids:
        own_id = given_id(row[f"{side}_id"]) or ""
    # Beside a name, a label is something else: in Neo4j, a type.
    label = row.get(f"{side}_label")
    if label and _EVIDENT_ID.fullmatch(own_id or name) and not (own_id and name):
        name, own_id = label, own_id or name
    elif side not in row and not own_id.isdecimal():  # ids alone may well be names
        name, own_id = own_id, ""

    iri = iri_in(own_id or name)
    # Without a column of ids, the name may be an id. Beside an empty id it is only a name.
    is_only_name = side in row and has_ids and not (own_id or iri)
    resource = resource_named(name) if is_only_name else resource_in(own_id or name)
    is_unlabelled = iri_in(name) or (iri and name == resource)  # Wikidata gives Q64 where it has no label
    aliases, types = row.get(f"{side}_aliases", ""), row.get(f"{side}_type", "")
    return _End(resource, "" if is_unlabelled else name, own_id, iri, aliases, types)


def _meaning(head: _End, predicate: str, tail: _End, row: Mapping[str, str]) -> Meaning:
    """A row whose head and relation are IRIs is a triple, so it may give a label or a type."""
    fact = "fact", head.resource, predicate, tail.resource
    if not (head.iri and is_iri(predicate)):
        return fact
    if tail.iri:
        meaning = link_meaning(head.iri, predicate, tail.iri)
        return fact if meaning[0] == "raw" else meaning  # whoever put it in a table wants it
    if "head_id" in row or "tail_id" in row:  # then the tail is a name
        return fact
    return literal_meaning(head.iri, predicate, row["tail"], row.get("tail_language"))
