"""Scoring a model on a split."""

import logging
from typing import Any

import numpy as np

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.hub import locate
from ..common.progress import progress_bar
from ..dataset_script.loading import StoredDataset
from ..modeling.bags import TokenizedBags
from ..modeling.hardware import best_device
from ..modeling.modeling import BagRelationModel
from ..modeling.ragged import owners
from .metrics import bag_metrics
from .settings import EvaluateSettings

logger = logging.getLogger(__name__)


def evaluate_model(settings: EvaluateSettings) -> dict[str, Any]:
    """The metrics of a model on a split, at the threshold that was saved with the model.

    >>> evaluate_model(EvaluateSettings("runs/att", dataset="disrex", language="de"))["auc"]
    """
    dataset = StoredDataset(settings.dataset, settings.language)
    size = dataset.size(settings.split)
    model = BagRelationModel.from_pretrained(locate(settings.model, MODEL)).to(best_device())
    columns = _match_relations(model.config.relations, dataset.record.relations)

    scores, gold = [], []
    with progress_bar("Scoring", size, "bags") as bar:
        for rows in dataset.batches(settings.split):
            bags = model.tokenize(rows, labelled=True)
            gold.append(gold_cells(bags, len(columns)))
            for run, _ in model.score(bags):
                scores.append(np.where(columns >= 0, run[:, columns], 0))
                bar.update(len(run))
    truth = np.concatenate(gold)
    facts = int(truth[:, 1:].sum())
    if not facts:
        raise UserError(f"The {settings.split} split has only NA bags, so precision and recall are undefined.")
    metrics = bag_metrics(np.concatenate(scores), truth, model.config.threshold)
    described = {"split": settings.split, "language": dataset.config, "bags": size, "facts": facts}
    return described | {"threshold": model.config.threshold} | metrics


def gold_cells(bags: TokenizedBags, relations: int) -> np.ndarray:
    """The bags' labels as bags x relations."""
    gold = np.zeros((len(bags), relations), dtype=bool)
    gold[owners(bags.labels.lengths()), bags.labels.values] = True
    return gold


def _match_relations(of_model: list[str], of_dataset: list[str]) -> np.ndarray:
    """The model's column for each of the dataset's relations, by name, or -1."""
    unknown = [name for name in of_dataset if name not in of_model]
    if len(unknown) == len(of_dataset) - 1:
        raise UserError(f"The model knows none of the dataset's relations. It knows: {', '.join(of_model[1:])}.")
    if unknown:
        logger.warning(
            "The model does not know these relations, so their facts count as missed: %s", ", ".join(unknown)
        )
    return np.array([of_model.index(name) if name in of_model else -1 for name in of_dataset])
