import numpy as np
import pytest
from sklearn import metrics as sklearn

from disrex.common.errors import UserError
from disrex.evaluation import METRIC_PATH, bag_metrics, best_threshold


def cells(seed, decimals=None):
    rng = np.random.default_rng(seed)
    gold = rng.random((200, 6)) < [0.7, 0.2, 0.1, 0.05, 0.02, 0]
    scores = (rng.random(gold.shape) + 0.5 * gold) / 1.5
    return scores if decimals is None else scores.round(decimals), gold


@pytest.mark.parametrize("decimals", [None, 1])
@pytest.mark.parametrize("seed", range(4))
def test_against_scikit_learn(seed, decimals):
    scores, gold = cells(seed, decimals)
    ours = bag_metrics(scores, gold, threshold=0.6)
    scores, gold = scores[:, 1:], gold[:, 1:]
    precision, recall, _ = sklearn.precision_recall_curve(gold.ravel(), scores.ravel())
    expected = {
        "auc": sklearn.auc(recall, precision),
        "best_micro_f1": (2 * precision * recall / np.maximum(precision + recall, 1e-12)).max(),
        "micro_f1": sklearn.f1_score(gold, scores >= 0.6, average="micro"),
        "macro_f1": sklearn.f1_score(gold, scores >= 0.6, average="macro", labels=np.flatnonzero(gold.any(axis=0))),
        "precision": sklearn.precision_score(gold, scores >= 0.6, average="micro"),
        "recall": sklearn.recall_score(gold, scores >= 0.6, average="micro"),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_precision_at_n_goes_up_to_the_number_of_cells():
    scores, gold = cells(0)
    ranked = gold[:, 1:].ravel()[np.argsort(-scores[:, 1:].ravel())]
    found = {name: value for name, value in bag_metrics(scores, gold).items() if name.startswith("p@")}
    assert found == pytest.approx({f"p@{n}": ranked[:n].mean() for n in (100, 200, 300, 500, 1000)})


def test_the_order_of_tied_rows_does_not_matter():
    scores, gold = cells(0, decimals=0)
    assert bag_metrics(scores, gold) == bag_metrics(scores[::-1], gold[::-1])


def test_constant_scores_are_at_chance():
    scores, gold = cells(0)
    results = bag_metrics(np.zeros_like(scores), gold)
    assert results["auc"] == pytest.approx(gold[:, 1:].mean()) == results["p@100"]


@pytest.mark.parametrize("decimals", [None, 1])
def test_the_best_threshold_reaches_the_best_f1(decimals):
    scores, gold = cells(0, decimals)
    results = bag_metrics(scores, gold, best_threshold(scores, gold))
    assert results["micro_f1"] == pytest.approx(results["best_micro_f1"])


def test_no_gold_gives_zeros():
    assert set(bag_metrics([[0.1, 0.9]], [[1, 0]]).values()) == {0}


@pytest.mark.parametrize(
    ("scores", "gold", "message"),
    [
        ([[0, np.nan]], [[0, 1]], "NaN"),
        ([[0, 1]], [1], "Their shapes"),
        ([[0, 1]], [[0, 2]], "only 0 and 1"),
        ([[1]], [[1]], "beside NA"),
    ],
)
def test_bad_arrays_are_refused_with_their_fault(scores, gold, message):
    with pytest.raises(UserError, match=message):
        bag_metrics(scores, gold)


def test_the_evaluate_module():
    import evaluate

    scores, gold = cells(0)
    module = evaluate.load(METRIC_PATH)
    assert module.compute(predictions=scores, references=gold.astype(int), threshold=0.6) == bag_metrics(
        scores, gold, 0.6
    )
