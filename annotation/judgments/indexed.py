"""Judgments as arrays, which is how MACE takes them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...common.errors import UserError

MAX_LABELS = 1_000


@dataclass(frozen=True)
class Judgments:
    """Judgments as parallel arrays of indices into `items`, `workers` and `labels`. Make them with `Judgments.of`."""

    items: list[str]
    workers: list[str]
    labels: list[str]
    item: np.ndarray
    worker: np.ndarray
    label: np.ndarray
    controls: np.ndarray  # each item's known label, or -1

    @classmethod
    def of(cls, triples: Iterable[tuple[str, str, str]], controls: Mapping[str, str] | None = None) -> Self:
        """Number the items, workers and labels of some judgments.

        Args:
            triples: An (item, worker, label) for each judgment. Only a worker's first judgment of an item is kept.
            controls: The true label of each item for which it is known.

        Returns:
            The judgments, with the items in the order in which they first occur, and the workers and labels sorted.

        >>> judgments = Judgments.of([("q1", "b", "yes"), ("q1", "a", "yes"), ("q2", "a", "no")])
        >>> judgments.items, judgments.workers, judgments.labels
        (['q1', 'q2'], ['a', 'b'], ['no', 'yes'])
        """
        triples = list(triples)
        if not triples:
            raise UserError("There are no judgments to aggregate.")
        item_names = [item for item, _, _ in triples]
        worker_names = [worker for _, worker, _ in triples]
        label_names = [label for _, _, label in triples]

        items = list(dict.fromkeys(item_names))
        known_labels = [(controls or {}).get(item) for item in items]
        # Sorted, so that the seeded starts do not depend on the order of the rows.
        workers = sorted(set(worker_names))
        labels = sorted({*label_names, *filter(None, known_labels)})
        if len(labels) > MAX_LABELS:
            raise UserError(f"There are {len(labels):,} different answers. MACE takes up to {MAX_LABELS:,} labels.")

        item = _indices(item_names, items)
        worker = _indices(worker_names, workers)
        label = _indices(label_names, labels)
        known = _indices(known_labels, [None, *labels]) - 1
        _, first = np.unique(item * len(workers) + worker, return_index=True)
        return cls(items, workers, labels, item[first], worker[first], label[first], known)


def _indices(values: Iterable[str | None], names: Sequence[str | None]) -> np.ndarray:
    places = {name: place for place, name in enumerate(names)}
    return np.fromiter(map(places.__getitem__, values), np.int64)
