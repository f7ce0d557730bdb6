"""The split on which systems are scored, and what a system's scores on it are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..common.errors import UserError
from ..dataset_script.storage import StoredDataset
from .metrics import NO_SCORE


def label_cells(labels: Sequence[Sequence[int] | np.ndarray], relations: int) -> np.ndarray:
    """Each bag's labels, as bags x relations."""
    cells = np.zeros((len(labels), relations), dtype=bool)
    cells[[bag for bag, own in enumerate(labels) for _ in own], [label for own in labels for label in own]] = True
    return cells


class GoldSplit:
    """A split's rows and labels. In a verified dataset, only the cells that people judged count."""

    def __init__(self, dataset: StoredDataset, name: str) -> None:
        self.name, self.config, self.relations = name, dataset.config, dataset.record.relations
        self.source = {"name": dataset.name, "origin": dataset.record.origin, "hash": dataset.record.content_hash}
        self.rows = list(dataset.rows(name))
        self.gold = label_cells([row["relations"] for row in self.rows], len(self.relations))
        judged = [row["judged"] for row in self.rows if "judged" in row]
        self.judged = label_cells(judged, len(self.relations)) if judged else None
        if not self.gold[:, 1:].any():
            raise UserError(f"The {name} split has only NA bags, so precision and recall are undefined.")

    @cached_property
    def bags_of(self) -> dict[str, np.ndarray]:
        """The bags of this config, and of each language's: those that have a sentence in it."""
        found: dict[str, list[int]] = {}
        for bag, row in enumerate(self.rows):
            for language in {sentence["language"] for sentence in row["sentences"]}:
                found.setdefault(language, []).append(bag)
        return {self.config: np.arange(len(self.rows))} | {key: np.array(found[key]) for key in sorted(found)}

    def cells(self, scores: np.ndarray, config: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """A config's scores and gold, ready for the metrics."""
        bags = self.bags_of[config or self.config]
        return scores if self.judged is None else np.where(self.judged[bags], scores, NO_SCORE), self.gold[bags]


@dataclass(frozen=True)
class System:
    """All scores are bags x the dataset's relations."""

    name: str
    threshold: float
    scores: dict[str, np.ndarray]  # by config, for the bags in `GoldSplit.bags_of`
    # Only a model has the rest.
    languages: Sequence[str] | None = None  # those that it was trained on
    names_only: np.ndarray | None = None
    cut: np.ndarray | None = None  # from a few sentences of each bag
    embeddings: dict[str, Any] | None = None
