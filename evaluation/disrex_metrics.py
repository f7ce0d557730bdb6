"""`bag_metrics` as an `evaluate` module: `evaluate.load(disrex.evaluation.METRIC_PATH)`."""

from typing import Any

import datasets
import evaluate

# Absolute, since `evaluate` runs a copy of this file from its cache.
from disrex.evaluation import bag_metrics  # pyright: ignore[reportMissingImports]


class DisrexMetrics(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description="AUC, micro-F1, macro-F1 and P@N over (entity pair, relation) cells, without NA.",
            citation="",
            inputs_description="For each bag, its scores as predictions and 0 or 1 as references. Column 0 is NA.",
            features=datasets.Features(
                predictions=datasets.List(datasets.Value("float64")), references=datasets.List(datasets.Value("int8"))
            ),
        )

    def _compute(self, *, predictions: Any = None, references: Any = None, **kwargs: Any) -> dict[str, float]:
        return bag_metrics(predictions, references, **kwargs)
