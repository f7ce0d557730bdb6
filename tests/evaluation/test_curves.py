import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score
from tiny import RELATIONS, sentence

from disrex.evaluation.bag_curve import bag_weights, raw_text_curve
from disrex.evaluation.curves import weighted_curve
from disrex.modeling import BagRelationModel


def test_the_weights_add_up_to_the_pairs_that_were_found():
    model = BagRelationModel.from_words(["a"], np.ones((1, 2)), RELATIONS, languages=["de", "en"])
    # Each language has 100 pairs of `country`, 40 of them in both and capped at 50; and 100 NA pairs, 20 in both.
    rates = {"de": {"NA": 0.1, "country": 0.5}, "en": {"NA": 0.1, "country": 0.5, "capital": 1.0}}
    kept = {("de en", 3): 40, ("de", 3): 10, ("en", 3): 10, ("de en", 0): 2, ("de", 0): 8, ("en", 0): 8, ("en", 2): 7}
    rows = [
        {"sentences": [sentence("a b", "a", "b", code) for code in codes.split()], "relations": [label]}
        for (codes, label), bags in kept.items()
        for _ in range(bags)
    ]
    weights = bag_weights(model.tokenize(rows, labelled=True), rates, model.config)
    assert np.bincount([row["relations"][0] for row in rows], weights) == pytest.approx([180, 0, 7, 160])


def test_the_curve_is_scikit_learns_with_sample_weights():
    rng = np.random.default_rng(0)
    gold, weights = rng.random((200, 4)) < 0.2, rng.integers(1, 20, 200)
    scores = (rng.random(gold.shape) + 0.3 * gold).round(1)
    curve = weighted_curve(scores[:, 1:], gold[:, 1:], weights[:, None])
    assert len(curve["threshold"]) > 5
    for threshold, precision, _, recall in zip(*curve.values(), strict=True):
        cells = gold[:, 1:].ravel(), scores[:, 1:].ravel() >= threshold
        expected = [metric(*cells, sample_weight=weights.repeat(3)) for metric in (precision_score, recall_score)]
        assert [precision, recall] == pytest.approx(expected, abs=1e-4)


def test_the_lower_bound_holds_where_the_estimate_is_lucky():
    """Of 4,000 unrelated pairs, a tenth is sampled, again and again. 60 score as high as the 100 facts."""
    rng, scores, gold = np.random.default_rng(0), np.zeros((4100, 2)), np.zeros((4100, 2), dtype=bool)
    scores[:160, 1], gold[:100, 1] = 1, True
    kept = [gold[:, 1] | (rng.random(4100) < 0.1) for _ in range(400)]
    curves = [weighted_curve(scores[k, 1], gold[k, 1], np.where(gold[k, 1], 1.0, 10.0)) for k in kept]
    estimates, bounds = (np.array([curve[key][0] for curve in curves]) for key in ("precision", "least_precision"))
    assert (estimates > 0.626).mean() > 0.3 and (bounds > 0.626).mean() < 0.05 and bounds.mean() > 0.45


def test_without_rates_na_stands_for_its_usual_share():
    gold = np.array([[True, False]] * 7 + [[False, True]] * 3)
    curve = raw_text_curve(np.ones((10, 2)), gold, None, {}, None)
    assert curve == {"threshold": [1], "precision": [0.04], "recall": [1]}
    assert raw_text_curve(np.ones((3, 2)), gold[7:], None, {}, None) is None
