"""The scores in the DiS-ReX paper (Bhartiya, Badola and Mausam, ACL 2022), and ours counted in the same way."""

from collections.abc import Sequence

import numpy as np

from .metrics import bag_metrics

Figures = tuple[float, float, float | None]  # AUC, micro-F1 and macro-F1

# release -> system -> config, from tables 1, 3 and 4
PUBLISHED: dict[str, dict[str, dict[str, Figures]]] = {
    "disrex": {
        "paper-pcnn": {
            "all": (0.678, 0.634, 0.437),
            "de": (0.614, 0.588, None),
            "en": (0.687, 0.642, None),
            "es": (0.697, 0.644, None),
            "fr": (0.714, 0.662, None),
        },
        "paper-att": {
            "all": (0.806, 0.741, 0.676),
            "de": (0.757, 0.716, 0.59),
            "en": (0.781, 0.713, 0.69),
            "es": (0.799, 0.729, 0.66),
            "fr": (0.814, 0.746, 0.68),
        },
        "paper-mnre": {
            "all": (0.817, 0.759, 0.706),
            "de": (0.755, 0.717, None),
            "en": (0.796, 0.733, None),
            "es": (0.816, 0.751, None),
            "fr": (0.822, 0.760, None),
        },
    },
    "relx-distant": {
        "paper-att": {
            "all": (0.99, 0.95, 0.79),
            "de": (0.99, 0.95, 0.80),
            "en": (0.99, 0.95, 0.78),
            "es": (0.98, 0.94, 0.77),
            "fr": (0.99, 0.96, 0.79),
        },
    },
}


def paper_figures(parts: Sequence[tuple[np.ndarray, np.ndarray, float]]) -> Figures | None:
    """Of some (scores, gold, threshold) pooled, or None if they hold no fact.

    The paper's micro-F1 is the best on the curve, and its macro-F1 counts NA, where there is one, as a score of 0.
    """
    scores, gold = (np.concatenate([part[field] for part in parts]) for field in (0, 1))
    present = int(gold[:, 1:].any(axis=0).sum())
    if not present:
        return None
    ranked = bag_metrics(scores, gold)
    decided = bag_metrics(np.concatenate([own >= threshold for own, _, threshold in parts]), gold)
    labels = present + bool(gold[:, 0].any())
    return ranked["auc"], ranked["best_micro_f1"], decided["macro_f1"] * present / labels
