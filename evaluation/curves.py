"""A precision-recall curve from a sample, in which each example stands for `weight` others."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaincinv

Curve = dict[str, list[float]]  # threshold, precision, recall and perhaps least_precision, at each point

_POINTS = 200
_CONFIDENCE = 0.95


def weighted_curve(scores: np.ndarray, is_true: np.ndarray, weights: np.ndarray, below: Sequence[float] = ()) -> Curve:
    """Evenly spaced points, from the highest threshold down. Each threshold is the score of something true.

    The three arrays have one shape, or can be broadcast to it. The thresholds in `below` are added where they are
    lower than any score, above 0, of something true.
    """
    scores, is_true, weights = np.broadcast_arrays(scores, is_true, weights)
    thresholds = np.unique(np.quantile(scores[is_true], np.linspace(0, 1, _POINTS), method="lower"))
    lowest = thresholds[thresholds > 0].min(initial=1)
    thresholds = np.union1d(thresholds, [threshold for threshold in below if threshold < lowest])
    reached = np.searchsorted(thresholds, scores, side="right")  # how many thresholds each score reaches

    def total(chosen: np.ndarray, power: int = 1) -> np.ndarray:
        """For each threshold, the summed weights of the chosen scores that reach it."""
        by_last_threshold = np.bincount(reached[chosen], weights[chosen] ** power, len(thresholds) + 1)[1:]
        return np.cumsum(by_last_threshold[::-1])

    is_error = (reached > 0) & ~is_true
    correct, wrong = total(is_true), total(is_error)
    most_wrong = _upper_limit(wrong, total(is_error, power=2), weights.max())
    shares = {
        "precision": correct / (correct + wrong),
        "least_precision": correct / (correct + most_wrong),
        "recall": correct / correct[-1],
    }
    return {"threshold": thresholds[::-1].tolist()} | {name: share.round(4).tolist() for name, share in shares.items()}


def without_missed(curve: Curve | None) -> Curve | None:
    """Leaves out the last point if its threshold is 0, the score that stands for a fact which was never found."""
    points = np.count_nonzero(curve["threshold"]) if curve else 0
    return {name: values[:points] for name, values in curve.items()} if curve and points else None


def summarise(curve: Curve | None, threshold: float | None = None) -> dict[str, float]:
    """The average precision, and the scores at a threshold, or else at the best F1."""
    if not curve:
        return dict.fromkeys(("ap", "f1", "precision", "recall"), 0.0)
    precision, recall = np.array(curve["precision"]), np.array(curve["recall"])
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
    point = f1.argmax()
    if threshold is not None:
        point = max(0, sum(own >= threshold for own in curve["threshold"]) - 1)
    area = np.diff(recall, prepend=0) @ precision
    scores = {"ap": area, "f1": f1[point], "precision": precision[point], "recall": recall[point]}
    return {name: float(value) for name, value in scores.items()}


def _upper_limit(count: np.ndarray, squares: np.ndarray, most_weight: float) -> np.ndarray:
    """Fay and Feuer's (1997) limit for a weighted count: a gamma quantile, with one more case of the most weight."""
    mean = count + most_weight
    variance = squares + most_weight**2
    return gammaincinv(mean**2 / variance, _CONFIDENCE) * variance / mean
