"""A baseline that reads nothing. It knows only which entities occur together, and their roles in training."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

LabelledPair = tuple[str, str, Sequence[int]]  # a head's id, a tail's, and their labels


class RoleBaseline:
    """Scores a relation by how often the head is its head, times how often the tail is its tail.

    So it finds a rule such as "a chemical induces a disease", and a model that does no better has learnt no more.
    """

    def __init__(self, pairs: Iterable[LabelledPair], relations: int) -> None:
        self._pairs: Counter[tuple[int, str]] = Counter()  # by end and entity
        self._roles: dict[tuple[int, str], Counter[int]] = {}
        totals = np.zeros(relations)
        for head, tail, labels in pairs:
            held = [label for label in labels if label]
            totals[held] += 1
            for role in enumerate((head, tail)):
                self._pairs[role] += 1
                if held:
                    self._roles.setdefault(role, Counter()).update(held)
        self._shares = np.maximum(totals, 1e-9) / max(1, self._pairs.total() / 2)

    def scores(self, pairs: Iterable[LabelledPair]) -> np.ndarray:
        """[pairs, relations]"""
        rows = [self._rates(0, head) * self._rates(1, tail) / self._shares for head, tail, _ in pairs]
        return np.array(rows, dtype=np.float32)

    def _rates(self, end: int, entity: str) -> np.ndarray:
        """With one average pair added, which is all that is known of a new entity."""
        counts = self._shares.copy()
        for label, count in self._roles.get((end, entity), {}).items():
            counts[label] += count
        return counts / (1 + self._pairs[end, entity])
