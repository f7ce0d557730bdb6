"""Scoring the validation split's bags."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..dataset_script.storage import StoredDataset
from ..evaluation.bag_curve import raw_text_curve
from ..evaluation.metrics import bag_metrics, best_threshold, chance_auc
from ..modeling.modeling import BagRelationModel
from .baseline import LabelledPair, RoleBaseline
from .learner import Learner
from .token_cache import tokenize_split

_ABOVE_CHANCE = 0.05  # the share of the way from chance to a perfect AUC below which a model has learnt nothing
_BASELINE_BAGS = 200_000


class BagValidation:
    def __init__(self, model: BagRelationModel, dataset: StoredDataset) -> None:
        relations = len(model.config.relations)
        self._bags, self._rates = tokenize_split(model, dataset, "validation"), dataset.record.sampling_rates
        self._gold = self._bags.label_cells(relations)
        baseline = RoleBaseline(itertools.islice(_pairs(dataset, "train"), _BASELINE_BAGS), relations)
        self._baseline = bag_metrics(baseline.scores(_pairs(dataset, "validation")), self._gold)["auc"]

    def __call__(self, learner: Learner) -> dict[str, Any]:
        """Sets the model's thresholds, and returns what the run's history keeps."""
        config, scores = learner.model.config, learner.score(self._bags)
        config.raw_text_curve = raw_text_curve(scores, self._gold, self._bags, self._rates, config)
        if config.finds_entities and config.raw_text_curve:  # bags promise nothing of the entities that it finds
            config.raw_text_curve.pop("least_precision", None)
        config.threshold = best_threshold(scores, self._gold)
        metrics, chance = bag_metrics(scores, self._gold, config.threshold), chance_auc(self._gold)
        at_chance = metrics["auc"] < chance + _ABOVE_CHANCE * (1 - chance)
        return {"metrics": metrics, "baseline_auc": self._baseline, "at_chance": at_chance}


def _pairs(dataset: StoredDataset, split: str) -> Iterator[LabelledPair]:
    for batch in dataset.arrow_batches(split, columns=("head_id", "tail_id", "relations")):
        yield from zip(*batch.to_pydict().values(), strict=True)
