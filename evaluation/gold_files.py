"""Reading true facts, from labelled documents or from anything that `--kb` takes."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.files import plain_suffix
from ..common.json_lines import read_json_lines
from ..dataset_script.kb import KbSettings, local_name, read_statements
from .facts import Gold, GoldEntity, GoldFact

_SHAPE = '{"entities": [{"id": "Q1", "names": ["Ulm"]}, ...], "facts": [[0, "country", 1]]}'


def read_gold(path: Path, reading: KbSettings | None = None) -> Gold:
    if not path.exists():
        raise UserError(f"There is no file at {path}.")
    gold = _from_lines(path) if plain_suffix(path) in (".jsonl", ".ndjson") else _from_kb(path, reading)
    if not gold.facts:
        raise UserError(f"{path} holds no facts.")
    return gold


def _from_lines(path: Path) -> Gold:
    """Each line is a labelled document, or a fact."""
    facts, names, first_entities = [], [], []
    for line, record in read_json_lines(path):
        try:
            if "entities" in record:
                entities = [_entity(entity, record) for entity in record["entities"]]
                names += itertools.chain.from_iterable(entity.names for entity in entities)
                facts += _facts(record, entities)
                first_entities += entities[:1]
            else:
                head, tail = (
                    GoldEntity(record.get(f"{end}_id") or record[end], [record[end]]) for end in ("head", "tail")
                )
                facts.append(GoldFact(head, record["relation"], tail))
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise UserError(
                f"{path}, line {line}: expected a fact's head, relation and tail, or a document such as {_SHAPE} "
                f"({error!r})."
            ) from None
    ids, first_names = {entity.id for entity in first_entities}, {entity.names[0] for entity in first_entities}
    if len(ids) == 1 and len(first_names) == len(first_entities) > 1:
        raise UserError(
            f"In {path}, the id {ids.pop()} names another entity in each document. An id must mean the same in all of "
            "them. Without ids, entities go by their first names."
        )
    return Gold(facts, names)


def _entity(entity: Mapping[str, Any], document: Mapping[str, Any]) -> GoldEntity:
    names = entity.get("names") or [document["text"][start:end] for start, end in entity["mentions"]]
    names = [names] if isinstance(names, str) else list(map(str, names))
    return GoldEntity(str(entity.get("id") or names[0]), names)


def _facts(document: Mapping[str, Any], entities: list[GoldEntity]) -> Iterator[GoldFact]:
    for head, relation, tail in document["facts"]:
        if min(head, tail) < 0:
            raise IndexError("entities count from 0")
        yield GoldFact(entities[head], str(relation), entities[tail])


def _from_kb(path: Path, reading: KbSettings | None) -> Gold:
    names: dict[str, list[str]] = {}
    triples = []
    for kind, subject, predicate, value in read_statements(path, reading):
        if kind in ("label", "alias"):
            names.setdefault(subject, []).append(value)
        elif kind == "fact":
            triples.append((subject, local_name(predicate), value))

    def entity(resource: str) -> GoldEntity:
        return GoldEntity(resource, list(dict.fromkeys(names.get(resource, [local_name(resource)]))))

    facts = [GoldFact(entity(head), relation, entity(tail)) for head, relation, tail in triples]
    return Gold(facts, itertools.chain.from_iterable(names.values()))
