"""A document with its entities and their relations, as every reader of documents gives it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...modeling.merging import usual_type
from ...modeling.sentences import clean
from ...modeling.spans import Span
from ..storage.record import NA
from . import counted
from .instances import relation_of
from .marks import Mark, as_counted, comparable, whole_number
from .records import check_length

# Published corpora have a slip here and there. More than this share shows that the offsets count something else.
_MOST_MISMARKED = 0.25


class GivenEntity(NamedTuple):
    """An entity as its file gives it."""

    marks: Sequence[Mark]
    type: Any = None
    id: str | None = None  # one that holds in other documents too
    names: Sequence[str] = ()  # beside those of its marks


class LabelledEntity(NamedTuple):
    id: str | None
    names: list[str]
    type: str | None
    mentions: list[Span]


@dataclass
class LabelledDocument:
    text: str
    entities: list[LabelledEntity]
    facts: list[tuple[int, str, int]]  # places in `entities`, around a relation. Any other pair is NA
    mismarked: list[Span]  # the spans that were left out, since they are not their names
    sentences: Sequence[Span] | None = None  # where the file has them
    linked: set[tuple[Span, Span]] = field(default_factory=set)  # the mentions between which relations were drawn
    left_out: Counter[str] = field(default_factory=Counter)
    source: str | None = None
    language: str | None = None


def from_entities(
    text: str, entities: Sequence[GivenEntity], facts: Iterable[tuple[Any, Any, Any]]
) -> LabelledDocument:
    """A document whose facts name its entities by their places."""
    check_length(text)
    marks = [mark for entity in entities for mark in entity.marks]
    text = as_counted(text, marks)
    wrong = [mark for mark in marks if not mark.fits(text)]
    if len(wrong) > _MOST_MISMARKED * len(marks):
        raise UserError(
            f"{len(wrong):,} of its {len(marks):,} mentions are not where their offsets say. One {wrong[0].fault(text)}"
        )
    mismarked = [(start, end) for start, end, _ in wrong]
    document = LabelledDocument(text, [_entity(entity, text) for entity in entities], [], mismarked)
    document.left_out[counted.MISMARKED] = len(wrong)
    placed = ((_place(head, entities), relation_of(label), _place(tail, entities)) for head, label, tail in facts)
    for head, relation, tail in dict.fromkeys(placed):
        if head == tail:
            document.left_out[counted.SELF_RELATIONS] += 1
        elif relation != NA:
            document.facts.append((head, relation, tail))
    return document


def from_mentions(
    text: str, mentions: Mapping[Any, GivenEntity], links: Sequence[tuple[Hashable, Any, Hashable]]
) -> LabelledDocument:
    """A document whose relations join mentions, each with one mark, by their keys.

    Mentions with one id are one entity. So are those with one name and type, as they will be in new text.
    """
    text = as_counted(text, [mention.marks[0] for mention in mentions.values()])
    names = {key: (comparable(_name(own.marks[0], text)), own.type) for key, own in mentions.items()}
    ids = {names[key]: mention.id for key, mention in mentions.items() if mention.id}
    groups: dict[Hashable, list[Hashable]] = {}
    for key, mention in mentions.items():
        identity = mention.id or ids.get(names[key]) or names[key]
        groups.setdefault(identity, []).append(key)
    places = {key: place for place, keys in enumerate(groups.values()) for key in keys}
    unknown = [key for head, _, tail in links for key in (head, tail) if key not in places]
    if unknown:
        raise UserError(f"a relation names the entity {unknown[0]!r:.40}, which the document lacks")

    entities = [_merged([mentions[key] for key in keys]) for keys in groups.values()]
    document = from_entities(text, entities, [(places[head], label, places[tail]) for head, label, tail in links])
    spans = {key: mention.marks[0].trimmed(text) for key, mention in mentions.items()}
    document.linked = {(spans[head], spans[tail]) for head, _, tail in links}
    return document


def _merged(mentions: Sequence[GivenEntity]) -> GivenEntity:
    marks = sorted((mention.marks[0] for mention in mentions), key=lambda mark: mark.start)
    identifier = next((mention.id for mention in mentions if mention.id), None)
    return GivenEntity(marks, usual_type(mention.type for mention in mentions), identifier)


def _entity(given: GivenEntity, text: str) -> LabelledEntity:
    names = dict.fromkeys(map(clean, [*given.names, *(_name(mark, text) for mark in given.marks)]))
    if not any(names):
        raise UserError("an entity has no name and no mention")
    mentions = sorted({mark.trimmed(text) for mark in given.marks if mark.fits(text)})
    kind = clean(str(given.type)) if given.type else None
    return LabelledEntity(given.id, list(filter(None, names)), kind, mentions)


def _name(mark: Mark, text: str) -> str:
    return mark.name or text[mark.start : mark.end]


def _place(number: Any, entities: Sequence[GivenEntity]) -> int:
    place = whole_number(number)
    if not 0 <= place < len(entities):
        raise UserError(f"expected an entity's place, from 0 to {len(entities) - 1}, but a fact has {place}")
    return place
