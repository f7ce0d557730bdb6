"""Judging extracted facts against true ones, by the entities' names."""

import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..modeling.merging import spelling

Fact = Mapping[str, Any]


class GoldEntity(NamedTuple):
    id: Hashable
    names: Sequence[str]


class GoldFact(NamedTuple):
    head: GoldEntity
    relation: str
    tail: GoldEntity

    @property
    def id(self) -> Hashable:
        return self.head.id, spelling(self.relation), self.tail.id


class CheckedFact(NamedTuple):
    fact: Fact
    found: set[Hashable]  # the true facts that it is the first to state
    mistake: str | None  # where there are none


MISTAKES = {
    "repeated": "a better fact says the same",
    "reversed": "the head and the tail are swapped",
    "wrong_relation": "the two have another relation",
    "unrelated": "the two have no relation",
    "unknown_entity": "a name is not among the true entities",
}


class Gold:
    """True facts. One that several documents hold counts once, under all the names that they give its entities."""

    def __init__(self, facts: Iterable[GoldFact], other_names: Iterable[str] = ()) -> None:
        self.facts: dict[Hashable, GoldFact] = {}
        self._names = set(map(spelling, other_names))
        self._by_names: dict[tuple[str, str], dict[str, set[Hashable]]] = {}
        for fact in facts:
            self.facts.setdefault(fact.id, fact)
            for pair in itertools.product(map(spelling, fact.head.names), map(spelling, fact.tail.names)):
                self._by_names.setdefault(pair, {}).setdefault(spelling(fact.relation), set()).add(fact.id)
                self._names.update(pair)

    def judge(self, facts: Iterable[Fact]) -> Iterator[CheckedFact]:
        """From the best score down. A fact goes by its head and tail, and by the mentions in its evidence."""
        found: set[Hashable] = set()
        for fact in sorted(facts, key=lambda fact: -fact["score"]):
            heads, tails, relation = _names(fact, "head"), _names(fact, "tail"), spelling(fact["relation"])
            stated = self._between(heads, tails).get(relation, set())
            new = stated - found
            found |= new
            if new:
                yield CheckedFact(fact, new, None)
            else:
                yield CheckedFact(fact, new, "repeated" if stated else self._mistake(heads, relation, tails))

    def _between(self, heads: set[str], tails: set[str]) -> dict[str, set[Hashable]]:
        relations: dict[str, set[Hashable]] = {}
        for pair in itertools.product(heads, tails):
            for relation, facts in self._by_names.get(pair, {}).items():
                relations.setdefault(relation, set()).update(facts)
        return relations

    def _mistake(self, heads: set[str], relation: str, tails: set[str]) -> str:
        if relation in self._between(tails, heads):
            return "reversed"
        if self._between(heads, tails):
            return "wrong_relation"
        return "unrelated" if heads & self._names and tails & self._names else "unknown_entity"


def _names(fact: Fact, end: str) -> set[str]:
    mentions = (sentence["text"][slice(*sentence[end])] for sentence in fact["evidence"])
    return set(map(spelling, [fact[end], *mentions]))
