"""Reading the validation split's passages as new text is read, from finding their entities to judging the facts."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..dataset_script.storage import StoredDataset
from ..evaluation.curves import summarise, weighted_curve
from ..evaluation.passage_curve import PassageJudge, Row, texts_of
from ..evaluation.split import label_cells
from .baseline import LabelledPair, RoleBaseline
from .learner import Learner
from .teaching.lessons import stated_passages
from .teaching.verdicts import Verdicts

_LOWEST_SCORE = 0.02
_FEWEST_PASSAGES, _SHARE_OF_TRAINING = 1_000, 0.02  # it reads the larger number, where the split has so many
_BASELINE_PASSAGES = 10_000
_LEAST_F1 = 0.02  # of a model that has learnt anything


class PassageValidation:
    def __init__(self, dataset: StoredDataset, verdicts: Verdicts | None = None) -> None:
        self._relations = dataset.record.relations
        wanted = max(_FEWEST_PASSAGES, round(_SHARE_OF_TRAINING * dataset.passage_count("train")))
        self._rows = list(itertools.islice(dataset.passages("validation"), wanted))
        stated = list(stated_passages(self._rows, verdicts)) if verdicts else []
        if any(row["facts"] for row in stated):  # distant labels are better than none
            self._rows = stated
        self._judge = PassageJudge(dataset, self._rows)
        self._baseline = self._score_baseline(itertools.islice(dataset.passages("train"), _BASELINE_PASSAGES))

    def __call__(self, learner: Learner) -> dict[str, Any]:
        """Sets the model's curve for raw text, and returns what the run's history keeps."""
        judgment = self._judge.judge(learner.find(texts_of(self._rows), _LOWEST_SCORE))
        learner.model.config.raw_text_curve = judgment.new_text_curve
        threshold = learner.model.config.text_threshold
        scores = summarise(judgment.curve, threshold)
        scores |= {"threshold": threshold, "baseline_f1": self._baseline, "unlisted": judgment.unlisted_share}
        return {"documents": scores, "at_chance": scores["f1"] < _LEAST_F1, "has_gaps": judgment.has_gaps}

    def _score_baseline(self, train: Iterable[Row]) -> float:
        """It is given the linked entities, which the model has to find."""
        baseline = RoleBaseline((pair for row in train for pair in _pairs(row)), len(self._relations))
        rows = sorted(self._rows, key=lambda row: -row["weight"])
        distinct = {(row["language"], *pair[:2]): (pair, row["weight"]) for row in rows for pair in _pairs(row)}
        pairs, weights = zip(*distinct.values(), strict=True)
        gold = label_cells([labels for _, _, labels in pairs], len(self._relations))
        if not gold[:, 1:].any():
            return 0.0
        curve = weighted_curve(baseline.scores(pairs)[:, 1:], gold[:, 1:], np.array(weights)[:, None])
        return summarise(curve)["f1"]


def _pairs(row: Row) -> Iterator[LabelledPair]:
    """The ordered pairs whose labels are known."""
    labels: dict[tuple[int, int], list[int]] = {}
    for fact in row["facts"]:
        labels.setdefault((fact["head"], fact["tail"]), []).append(fact["relation"])
    ids = {number: entity["id"] for number, entity in enumerate(row["entities"]) if entity["id"] is not None}
    unlabelled = set(map(tuple, row["unlabelled"]))
    for pair in itertools.permutations(ids, 2):
        if pair not in unlabelled:
            yield ids[pair[0]], ids[pair[1]], labels.get(pair, [])
