"""The precision-recall curve as it would be on raw text, before a dataset's NA and frequent relations were sampled."""

from collections.abc import Mapping

import numpy as np
from scipy.special import gammaincinv

from ..modeling.bags import TokenizedBags
from ..modeling.configuration import BagRelationConfig
from ..modeling.ragged import owners

Rates = Mapping[str, Mapping[str, float]]  # language -> relation or NA -> bags kept / bags found
Curve = dict[str, list[float]]

_POINTS = 200
_CONFIDENCE = 0.95
_USUAL_NA_SHARE = 0.96  # of the linked pairs in Wikipedia's text, before a build samples them


def raw_text_curve(
    scores: np.ndarray, gold: np.ndarray, bags: TokenizedBags, rates: Rates, config: BagRelationConfig
) -> Curve | None:
    """An imported dataset records no rates. Its NA bags then stand for the usual share, and nothing is promised."""
    if not (is_na := gold[:, 0]).any():
        return None
    if rates:
        return weighted_curve(scores, gold, bag_weights(bags, rates, config))
    odds = _USUAL_NA_SHARE / (1 - _USUAL_NA_SHARE)
    curve = weighted_curve(scores, gold, np.where(is_na, max(1, odds * (~is_na).sum() / is_na.sum()), 1))
    del curve["least_precision"]
    return curve


def bag_weights(bags: TokenizedBags, rates: Rates, config: BagRelationConfig) -> np.ndarray:
    """How many pairs of the raw text each bag stands for: 1 over its chance to be kept."""
    kept = np.array([[rates.get(code, {}).get(name) or 1 for code in config.languages] for name in config.relations])
    spoken = np.zeros((len(bags), len(config.languages)), dtype=bool)
    spoken[owners(bags.sizes()), bags.languages] = True
    label, spoken = bags.labels.values, spoken[owners(bags.labels.lengths())]
    # No cap drops a pair that has several languages, so the others stand for all that it dropped.
    exempt = (label > 0) & (spoken.sum(axis=1) > 1)
    sampled, safe = (np.eye(len(kept))[label[own]].T @ spoken[own] for own in (~exempt, exempt))
    stands_for = ((sampled + safe) / kept - safe) / np.maximum(1, sampled)
    # A pair is kept in all its languages and relations or in none, so the tightest decides.
    weights = np.where(spoken & ~exempt[:, None], stands_for[label], 1).max(axis=1)
    return np.maximum.reduceat(weights, bags.labels.offsets[:-1])


def weighted_curve(scores: np.ndarray, gold: np.ndarray, weights: np.ndarray) -> Curve:
    """Evenly spaced points, from the highest threshold down. Each threshold is a gold cell's score."""
    scores, gold = scores[:, 1:], gold[:, 1:]
    thresholds = np.unique(np.quantile(scores[gold], np.linspace(0, 1, _POINTS), method="lower"))
    reached = np.searchsorted(thresholds, scores, side="right")  # how many thresholds each cell reaches

    def total(cells: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.bincount(reached[cells], values[cells.nonzero()[0]], len(thresholds) + 1)[:0:-1])

    errors = (reached > 0) & ~gold
    correct, wrong = total(gold, weights), total(errors, weights)
    # Fay and Feuer's (1997) upper limit for a weighted count: a gamma quantile, with one more error of the most weight.
    mean, variance = wrong + weights.max(), total(errors, weights**2) + weights.max() ** 2
    most_wrong = gammaincinv(mean**2 / variance, _CONFIDENCE) * variance / mean
    shares = {
        "precision": correct / (correct + wrong),
        "least_precision": correct / (correct + most_wrong),
        "recall": correct / correct[-1],
    }
    return {"threshold": thresholds[::-1].tolist()} | {name: share.round(4).tolist() for name, share in shares.items()}
