"""PubTator's documents, whose mentions and relations name concepts by their ids."""

import functools
from collections.abc import Sequence
from pathlib import Path

from ...common.files import open_text, place
from ..readers.pubtator import PubTatorDocument, PubTatorMention, parse_pubtator
from .labelled_documents import GivenEntity, LabelledDocument, from_entities
from .marks import Mark, comparable
from .records import Records

_Key = tuple[str | None, str]  # a concept, or else a name


def pubtator_records(path: Path) -> Records:
    with open_text(path) as lines:
        yield from ((own.line, own) for own in parse_pubtator(lines, functools.partial(place, path)))


def from_pubtator(parsed: PubTatorDocument) -> LabelledDocument:
    """A mention without a concept joins those of its name. A concept without a mention goes by its id."""
    mentions: dict[_Key, list[PubTatorMention]] = {}
    for mention in parsed.mentions:
        keys: list[_Key] = [(concept, "") for concept in mention.concepts]
        for key in keys or [(None, comparable(mention.name))]:
            mentions.setdefault(key, []).append(mention)
    for relation in parsed.relations:
        for concept in (relation.head, relation.tail):
            mentions.setdefault((concept, ""), [])
    entities = [_entity(concept, own) for (concept, _), own in mentions.items()]
    places = {entity.id: place for place, entity in enumerate(entities)}
    facts = [(places[own.head], own.relation, places[own.tail]) for own in parsed.relations]
    document = from_entities(parsed.text, entities, facts)
    document.source = parsed.id
    return document


def _entity(concept: str | None, mentions: Sequence[PubTatorMention]) -> GivenEntity:
    if not mentions:
        return GivenEntity([], id=concept, names=[str(concept)])
    return GivenEntity([Mark(own.start, own.end, own.name) for own in mentions], mentions[0].type, concept)
