"""Pairing the entities of a sentence, in the same way for a build and an extraction."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from ...modeling.spans import Span, closest

EntityKey = TypeVar("EntityKey", int, tuple[int, str])


def pair_entities(mentions: Mapping[EntityKey, Sequence[Span]]) -> Iterator[tuple[EntityKey, EntityKey, Span, Span]]:
    """Each unordered pair, the lesser key first, with its two closest mentions. Those that overlap make no pair."""
    for first, second in itertools.combinations(sorted(mentions), 2):
        spans = closest(mentions[first], mentions[second])
        if spans:
            yield first, second, *spans
