"""A labelled sentence, as every reader of sentences gives it."""

import functools
import itertools
import re
import unicodedata
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...common.languages import language_code
from ...modeling.sentences import clean
from ...modeling.spans import Span, closest
from ..kb.relation_names import is_na
from ..storage.record import NA
from .marks import Mark, as_counted
from .records import check_length

_MOST_OCCURRENCES = 300  # of a name in a sentence, among which the closest is chosen
_NO_BREAK_SPACE = re.compile("[\xa0\u2007\u202f]")


class MarkedEntity(NamedTuple):
    id: str | None
    name: str
    start: int
    end: int


class Instance(NamedTuple):
    text: str
    relation: str
    head: MarkedEntity
    tail: MarkedEntity
    language: str | None = None
    source: str | None = None
    bag: str | None = None  # rows that have no entity ids share a bag by this
    is_alone: bool = False  # whether it is a bag of its own, even beside a row with the same sentence


def marked_sentence(
    text: str, relation: Any, head: Mark, tail: Mark, ids: tuple[str | None, str | None] = (None, None)
) -> Instance:
    """A sentence whose two marks are its entities' names."""
    check_length(text)
    text = as_counted(text, (head, tail))
    entities = []
    for role, mark, identifier in zip(("head", "tail"), (head, tail), ids, strict=True):
        if not mark.fits(text):
            raise UserError(
                f"the {role} {mark.fault(text)}. Offsets start at 0 and the end is exclusive. In a text they count "
                "characters, not tokens, bytes or UTF-16 units"
            )
        start, end = mark.trimmed(text)
        entities.append(MarkedEntity(identifier, clean(mark.name or text[start:end]), start, end))
    return Instance(text, relation_of(relation), *entities)


def find_names(text: str, head: str, tail: str) -> tuple[Mark, Mark]:
    """For a file without offsets: the two closest mentions, which are whole words where there are any."""
    check_length(text)
    heads, tails = _occurrences(text, head), _occurrences(text, tail)
    first, second = closest(heads, tails) or (heads[0], tails[0])
    return Mark(*first, name=head), Mark(*second, name=tail)


def _occurrences(text: str, name: str) -> list[Span]:
    matches = re.finditer(re.escape(name), text, re.IGNORECASE)
    spans = [match.span() for match in itertools.islice(matches, _MOST_OCCURRENCES)]
    if not (name and spans):
        raise UserError(f"the name {name!r:.100} is not in the sentence")
    whole = []
    for start, end in spans:
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if not re.search(r"\w", neighbours):
            whole.append((start, end))
    return whole or spans


def in_plain_characters(instance: Instance) -> Instance:
    """With composed accents and ordinary spaces, as a build and a model's users give them."""
    if instance.text.isascii():
        return instance
    written = _NO_BREAK_SPACE.sub(" ", instance.text)
    text = unicodedata.normalize("NFC", written)
    if text == instance.text:
        return instance

    def moved(entity: MarkedEntity) -> MarkedEntity:
        start, end = (len(unicodedata.normalize("NFC", written[:offset])) for offset in (entity.start, entity.end))
        if start >= end:
            raise UserError("an entity is nothing but the accent of another letter")
        return entity._replace(start=start, end=end)

    return instance._replace(text=text, head=moved(instance.head), tail=moved(instance.tail))


def relation_of(label: Any) -> str:
    """The label as it is written, or NA."""
    relation = _relation(label) if isinstance(label, str) else ""
    if not relation:
        raise UserError('"relation" must be the name of a relation, or NA')
    return relation


@functools.lru_cache(maxsize=2**14)
def _relation(label: str) -> str:
    label = clean(label)
    return NA if is_na(label) or label.casefold() == "other" else label


def language_of(value: Any) -> str | None:
    return None if value in (None, "") else language_code(str(value))
