"""Metrics over (pair, relation) cells, without NA. None of them depends on the order of the rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..common.errors import UserError

PRECISION_RANKS = (100, 200, 300, 500, 1000, 2000)
NO_SCORE = -np.inf  # of a cell that a system does not rank: a score of 0 would earn the area under the last stretch


class Curve(NamedTuple):
    """One point for each distinct score, from the highest down, so that tied cells enter together."""

    thresholds: np.ndarray
    predicted: np.ndarray
    correct: np.ndarray
    relevant: int

    @classmethod
    def of(cls, scores: np.ndarray, gold: np.ndarray) -> "Curve":
        """From the cells without NA. Where no cell has a score, there is one point, with nothing correct."""
        ascending, positives = np.sort(scores, axis=None), np.sort(scores[gold])
        relevant = len(positives)
        ascending, positives = (cells[np.searchsorted(cells, NO_SCORE, "right") :] for cells in (ascending, positives))
        if not len(ascending):
            return cls(np.ones(1), np.ones(1), np.zeros(1), relevant)
        firsts = np.flatnonzero(np.append(True, ascending[1:] != ascending[:-1]))
        thresholds = ascending[firsts]
        reached = np.bincount(np.searchsorted(thresholds, positives), minlength=len(thresholds))
        return cls(thresholds[::-1], len(ascending) - firsts[::-1], np.cumsum(reached[::-1]), relevant)

    def f1(self) -> np.ndarray:
        return 2 * self.correct / (self.predicted + self.relevant)

    def precision_recall(self) -> tuple[np.ndarray, np.ndarray]:
        return self.correct / self.predicted, self.correct / max(1, self.relevant)

    def auc(self) -> float:
        # The curve starts level. Starting it at precision 1 would give a model with constant scores an AUC of 0.5.
        precision, recall = self.precision_recall()
        return float(precision[0] * recall[0] + np.trapezoid(precision, recall))

    def precision_at(self, rank: int) -> float:
        """Cells that tie across the rank count by their share of gold."""
        return float(np.interp(rank, np.append(0, self.predicted), np.append(0, self.correct)) / rank)


def bag_metrics(scores: ArrayLike, gold: ArrayLike, threshold: float = 0.5) -> dict[str, float]:
    """Compare a model's scores with the true labels.

    Args:
        scores: Bags x relations, with NA in column 0. A cell with a score of minus infinity is never predicted.
        gold: The same shape, with 1 where a bag has the relation and 0 elsewhere.
        threshold: A cell is predicted if its score reaches this.

    Returns:
        The metrics below, and `p@100` to `p@2000` where there are that many cells.

    >>> bag_metrics([[0.1, 0.9, 0.2], [0.8, 0.1, 0.3]], [[0, 1, 0], [1, 0, 0]])
    {'auc': 1.0, 'micro_f1': 1.0, 'best_micro_f1': 1.0, 'macro_f1': 1.0, 'precision': 1.0, 'recall': 1.0}
    """
    cells, truth = _cells(scores, gold)
    curve = Curve.of(cells, truth)
    chosen = cells >= threshold
    correct, predicted, relevant = (chosen & truth).sum(axis=0), chosen.sum(axis=0), truth.sum(axis=0)
    total = rates(correct.sum(), predicted.sum(), relevant.sum())
    return {
        "auc": curve.auc(),
        "micro_f1": total["f1"],
        "best_micro_f1": float(curve.f1().max()),
        "macro_f1": float(macro_f1(correct, predicted, relevant)),
        "precision": total["precision"],
        "recall": total["recall"],
    } | {f"p@{rank}": curve.precision_at(rank) for rank in PRECISION_RANKS if rank <= curve.predicted[-1]}


def f1_score(correct: np.ndarray, predicted: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    return 2 * correct / np.maximum(1, predicted + relevant)


def macro_f1(correct: np.ndarray, predicted: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """From counts [relations, ...]: the mean over the relations that have gold cells."""
    return f1_score(correct, predicted, relevant).sum(axis=0) / np.maximum(1, (relevant > 0).sum(axis=0))


def rates(correct: np.ndarray, predicted: np.ndarray, relevant: np.ndarray) -> dict[str, float]:
    """Precision, recall and F1 from three counts."""
    return {
        "precision": float(correct / max(1, predicted)),
        "recall": float(correct / max(1, relevant)),
        "f1": float(f1_score(correct, predicted, relevant)),
    }


def chance_auc(gold: np.ndarray) -> float:
    """The AUC of a model that reads nothing, and gives every bag the relations' frequencies."""
    return bag_metrics(np.broadcast_to(gold.mean(axis=0), gold.shape), gold)["auc"]


def best_threshold(scores: ArrayLike, gold: ArrayLike) -> float:
    """The threshold with the best micro-F1: halfway from the last score that it admits to the next."""
    curve = Curve.of(*_cells(scores, gold))
    best = int(curve.f1().argmax())
    last, following = curve.thresholds[best], curve.thresholds[min(best + 1, len(curve.thresholds) - 1)]
    halfway = (last + following) / 2
    return float(halfway if halfway > following else last)


def _cells(scores: ArrayLike, gold: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    cells, truth = np.asarray(scores), np.asarray(gold)
    if cells.ndim != 2 or cells.shape != truth.shape or not cells[:, 1:].size:
        raise UserError(
            "scores and gold must both be bags x relations, with a bag and a relation beside NA in column 0. "
            f"Their shapes are {cells.shape} and {truth.shape}."
        )
    if not (cells < np.inf).all():
        raise UserError("The scores hold NaN or infinity.")
    if truth.dtype != bool and not np.isin(truth, (0, 1)).all():
        raise UserError("gold must hold only 0 and 1, with a column for each relation.")
    return cells[:, 1:].astype(np.result_type(cells, np.float32), copy=False), truth[:, 1:].astype(bool)
