"""The sentences that a teacher may be asked about, with the pairs of names in each."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...evaluation.teacher import Question
from ...modeling.spans import Span

Row = Mapping[str, Any]

_MOST_CHARACTERS, _MOST_MENTIONS = 600, 12  # in a longer sentence, a teacher loses track of who did what


class NamePair(NamedTuple):
    head: Span
    tail: Span
    relations: Sequence[int]  # that the dataset gives the two
    entities: tuple[int, int] = (0, 1)  # their places in a passage's row


class PairedSentence(NamedTuple):
    text: str
    language: str
    pairs: Sequence[NamePair]
    start: int = 0  # in its passage

    def question(self, pair: NamePair, relation: str) -> Question:
        return Question.about({"text": self.text, "head": pair.head, "tail": pair.tail}, relation)


def sentences_of_bag(row: Row) -> Iterator[PairedSentence]:
    relations = [relation for relation in row["relations"] if relation]
    for sentence in row["sentences"]:
        pair = NamePair(tuple(sentence["head"]), tuple(sentence["tail"]), relations)
        yield PairedSentence(sentence["text"], sentence["language"], [pair])


def sentences_of_passage(row: Row) -> Iterator[PairedSentence]:
    """Each ordered pair of a sentence's entities stands in it once, by the two mentions that are closest."""
    relations: dict[tuple[int, int], list[int]] = {}
    for fact in row["facts"]:
        relations.setdefault((fact["head"], fact["tail"]), []).append(fact["relation"])
    mentions = [(*span, number) for number, entity in enumerate(row["entities"]) for span in entity["mentions"]]
    for start, end in row["sentences"]:
        own = [((a - start, b - start), entity) for a, b, entity in mentions if start <= a and b <= end]
        if end - start > _MOST_CHARACTERS or len(own) > _MOST_MENTIONS:
            continue
        pairs: dict[tuple[int, int], NamePair] = {}
        for (head, first), (tail, second) in sorted(itertools.permutations(own, 2), key=_distance):
            are_apart = head[1] <= tail[0] or tail[1] <= head[0]
            if first != second and are_apart:
                entities = first, second
                pairs.setdefault(entities, NamePair(head, tail, relations.get(entities, ()), entities))
        if pairs:
            yield PairedSentence(row["text"][start:end], row["language"], list(pairs.values()), start)


def _distance(mentions: tuple[tuple[Span, int], ...]) -> int:
    (head, _), (tail, _) = mentions
    return abs(head[0] - tail[0])
