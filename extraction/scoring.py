"""Pooling each pair's sentences into a bag, and scoring it in both directions."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..modeling.facts import Finding, Key
from ..modeling.reader import Reader
from .occurrences import Occurrence

_SENTENCES_AT_ONCE = 2_048


class Pair(NamedTuple):
    head: Key
    tail: Key
    sentences: list[dict[str, Any]]


def pool_pairs(occurrences: Iterable[Occurrence], max_sentences: int) -> Iterator[list[Pair]]:
    """The pairs in sorted occurrences, in both directions, some at a time."""
    pairs, size = [], 0
    for (first, second), group in itertools.groupby(occurrences, lambda o: (o[:2], o[2:4])):
        bag = _bag(group, max_sentences)
        reverse = [sentence | {"head": sentence["tail"], "tail": sentence["head"]} for sentence in bag]
        pairs += [Pair(first, second, bag), Pair(second, first, reverse)]
        size += 2 * len(bag)
        if size >= _SENTENCES_AT_ONCE:
            yield pairs
            pairs, size = [], 0
    if pairs:
        yield pairs


def _bag(occurrences: Iterable[Occurrence], max_sentences: int) -> list[dict[str, Any]]:
    """A sentence counts once, however many documents repeat it."""
    bag = []
    for language, own in itertools.groupby(occurrences, lambda o: o.language):
        distinct = (next(copies) for _, copies in itertools.groupby(own, lambda o: o.text))
        bag += [
            {
                "text": o.text,
                "language": language,
                "head": [o.first_start, o.first_end],
                "tail": [o.second_start, o.second_end],
                "source": o.source,
            }
            for o in itertools.islice(distinct, max_sentences)
        ]
    return bag


def find_relations(reader: Reader, threshold: float, pairs: list[Pair]) -> list[Finding]:
    findings, predictions = [], reader.predict(map(Pair._asdict, pairs), threshold)
    for pair, prediction in zip(pairs, predictions, strict=True):
        for relation, sentences in prediction["evidence"].items():
            evidence = [{key: value for key, value in sentence.items() if key != "index"} for sentence in sentences]
            findings.append(Finding(pair.head, relation, pair.tail, prediction["scores"][relation], evidence))
    return findings
