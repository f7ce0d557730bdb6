"""The entities that facts join, as the nodes of a graph."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...modeling.facts import Fact

_USUAL_KEYS = {"head", "relation", "tail", "score", "known", "head_id", "tail_id", "head_type", "tail_type", "evidence"}


@dataclass
class Node:
    number: int
    key: str  # its name, with a number if a namesake came first
    name: str
    kb_id: str | None
    types: Counter[str] = field(default_factory=Counter)

    @property
    def type(self) -> str | None:
        """The one that most of its facts give it."""
        return max(self.types, key=self.types.__getitem__, default=None)


class Nodes:
    """An entity is known by its id in the knowledge base, or else by its name."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[str | None, str | None], Node] = {}
        self._keys: set[str] = set()

    def __iter__(self) -> Iterator[Node]:
        return iter(self._nodes.values())

    def ends_of(self, fact: Fact) -> tuple[Node, Node]:
        """Its head and its tail, which are added if they are new."""
        return self._end(fact, "head"), self._end(fact, "tail")

    def _end(self, fact: Fact, end: str) -> Node:
        name, kb_id, kind = fact[end], fact[f"{end}_id"], fact[f"{end}_type"]
        identity = (None, name) if kb_id is None else (kb_id, None)
        if identity not in self._nodes:
            self._nodes[identity] = Node(len(self._nodes), self._new_key(name), name, kb_id)
        node = self._nodes[identity]
        if kind:
            node.types[kind] += 1
        return node

    def _new_key(self, name: str) -> str:
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        key = next(key for key in itertools.chain([name], numbered) if key not in self._keys)
        self._keys.add(key)
        return key


def further_values(fact: Fact) -> dict[str, Any]:
    """The numbers, words and truth values that a fact has beyond its usual keys."""
    return {
        key: value for key, value in fact.items() if key not in _USUAL_KEYS and isinstance(value, str | int | float)
    }
