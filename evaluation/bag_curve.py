"""The bags' precision-recall curve as it would be on raw text, before a build sampled NA and frequent relations."""

from collections.abc import Mapping

import numpy as np

from ..modeling.bags import TokenizedBags
from ..modeling.fact_rules import FactRules
from ..modeling.ragged import owners
from .curves import Curve, weighted_curve

Rates = Mapping[str, Mapping[str, float]]  # language -> relation or NA -> bags kept / bags found

_USUAL_NA_SHARE = 0.96  # of the linked pairs in Wikipedia's text, before a build samples them


def raw_text_curve(
    scores: np.ndarray, gold: np.ndarray, bags: TokenizedBags, rates: Rates, config: FactRules
) -> Curve | None:
    """`scores` and `gold` are [bags, relations], NA first.

    An imported dataset records no rates. Its NA bags then stand for the usual share, and nothing is promised.
    """
    is_na = gold[:, 0]
    if not is_na.any():
        return None
    weights = bag_weights(bags, rates, config) if rates else _usual_weights(is_na)
    curve = weighted_curve(scores[:, 1:], gold[:, 1:], weights[:, None])
    if not rates:
        del curve["least_precision"]
    return curve


def bag_weights(bags: TokenizedBags, rates: Rates, config: FactRules) -> np.ndarray:
    """How many pairs of the raw text each bag stands for: 1 over its chance to be kept."""
    # These tables are [relations, languages].
    kept = np.array([[rates.get(code, {}).get(name) or 1 for code in config.languages] for name in config.relations])
    sampled, exempt = np.zeros_like(kept, dtype=float), np.zeros_like(kept, dtype=float)

    bag_languages = np.zeros((len(bags), len(config.languages)), dtype=bool)
    bag_languages[owners(bags.sizes()), bags.languages] = True
    # From here on, there is a row for each label of each bag.
    labels = bags.labels.values
    languages = bag_languages[owners(bags.labels.lengths())]
    # No cap drops a pair that has several languages, so the others stand for all that it dropped.
    is_exempt = (labels > 0) & (languages.sum(axis=1) > 1)
    np.add.at(sampled, labels[~is_exempt], languages[~is_exempt])
    np.add.at(exempt, labels[is_exempt], languages[is_exempt])
    found = (sampled + exempt) / kept
    stands_for = (found - exempt) / np.maximum(1, sampled)

    # A pair is kept in all its languages and relations or in none, so the tightest decides.
    by_language = np.where(languages & ~is_exempt[:, None], stands_for[labels], 1)
    return np.maximum.reduceat(by_language.max(axis=1), bags.labels.offsets[:-1])


def _usual_weights(is_na: np.ndarray) -> np.ndarray:
    odds = _USUAL_NA_SHARE / (1 - _USUAL_NA_SHARE)
    na_weight = max(1, odds * (~is_na).sum() / is_na.sum())
    return np.where(is_na, na_weight, 1)
