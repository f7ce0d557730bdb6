"""Reading true facts, from anything that `disrex import` or `--kb` takes, or from JSON Lines of facts."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.files import find_files, plain_suffix
from ..common.json_lines import read_json_lines
from ..dataset_script import importers
from ..dataset_script.kb import KbSettings, local_name, read_statements
from ..dataset_script.storage.record import NA
from .facts import Gold, GoldEntity, GoldFact

_Part = tuple[Sequence[GoldFact], Iterable[str]]  # some facts, and the names of the entities around them


def read_gold(path: Path, reading: KbSettings | None = None) -> Gold:
    """From a file, or from a folder such as brat's."""
    if not path.exists():
        raise UserError(f"There is no file at {path}.")
    files = importers.labelled_only(find_files([path])) if path.is_dir() else [path]
    facts, names = [], set()
    for file in files:
        for own_facts, own_names in _read(file, reading):
            facts += own_facts
            names.update(own_names)
    if not facts:
        raise UserError(f"{path} holds no facts.")
    return Gold(facts, names)


def _read(path: Path, reading: KbSettings | None) -> Iterator[_Part]:
    is_named_kb = reading is not None and bool(reading.kb_format or reading.kb_columns)
    format_name = None if is_named_kb else _labelled_format(path)
    if format_name:
        return _from_labelled(path, format_name)
    if not is_named_kb and plain_suffix(path) in (".jsonl", ".ndjson"):
        return _from_lines(path)
    return _from_kb(path, reading)


def _labelled_format(path: Path) -> str | None:
    """A table that names its heads and tails is one of facts, whatever else it holds."""
    with contextlib.suppress(UserError):  # a spreadsheet is no text, and any other fault shows again on reading
        name = importers.format_of(path)
        lists_facts = name == "table" and importers.has_header(path, ("head", "relation", "tail"))
        return None if lists_facts else name
    return None


def _from_labelled(path: Path, format_name: str) -> Iterator[_Part]:
    for where, labelled in importers.read_labelled(path, format_name):
        if isinstance(labelled, UserError):
            raise UserError(f"{where}: {labelled}.")
        if isinstance(labelled, importers.Instance):
            entities = [
                GoldEntity(own.id or own.name, [own.name, labelled.text[own.start : own.end]])
                for own in (labelled.head, labelled.tail)
            ]
            stated = [] if labelled.relation == NA else [(0, labelled.relation, 1)]
        else:
            entities = [GoldEntity(own.id or own.names[0], own.names) for own in labelled.entities]
            stated = labelled.facts
        facts = [GoldFact(entities[head], local_name(relation), entities[tail]) for head, relation, tail in stated]
        yield facts, itertools.chain.from_iterable(entity.names for entity in entities)


def _from_lines(path: Path) -> Iterator[_Part]:
    for line, record in read_json_lines(path):
        if not all(isinstance(record.get(key), str) for key in ("head", "relation", "tail")):
            raise UserError(
                f"{path}, line {line}: expected a fact's head, relation and tail. "
                f"{importers.unknown_format('As labelled text, the file')}"
            )
        yield [GoldFact(_entity_at(record, "head"), record["relation"], _entity_at(record, "tail"))], ()


def _entity_at(record: Mapping[str, Any], end: str) -> GoldEntity:
    name = record[end]
    return GoldEntity(str(record.get(f"{end}_id") or name), [name])


def _from_kb(path: Path, reading: KbSettings | None) -> Iterator[_Part]:
    names: dict[str, list[str]] = {}
    triples = []
    for kind, subject, predicate, value in read_statements(path, reading):
        if kind in ("label", "alias"):
            names.setdefault(subject, []).append(value)
        elif kind == "fact":
            triples.append((subject, local_name(predicate), value))

    def entity(resource: str) -> GoldEntity:
        own_names = names.get(resource, [local_name(resource)])
        return GoldEntity(resource, list(dict.fromkeys(own_names)))

    facts = [GoldFact(entity(head), relation, entity(tail)) for head, relation, tail in triples]
    yield facts, itertools.chain.from_iterable(names.values())
