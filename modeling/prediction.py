"""Turning scores into the dictionaries that `predict` returns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from .bags import Row
from .facts import EVIDENCE_SENTENCES


def as_rows(rows: Any) -> Iterable[Any]:
    """Accept one item alone, and what slicing a dataset gives: a dictionary of columns."""
    if not isinstance(rows, Mapping):
        return [rows] if isinstance(rows, str) else rows
    bags = rows.get("sentences")
    is_columns = isinstance(bags, list) and all(isinstance(bag, list) for bag in bags) and len(bags) > 0
    return [dict(zip(rows, row, strict=True)) for row in zip(*rows.values(), strict=True)] if is_columns else [rows]


def describe(
    row: Row, scores: np.ndarray, weights: np.ndarray, names: Sequence[str], threshold: float
) -> dict[str, Any]:
    """One bag's prediction, from its scores [relations] and its sentences' weights [sentences, relations]."""
    predicted = [label for label in np.argsort(-scores, kind="stable") if label and scores[label] >= threshold]
    return {
        "scores": dict(zip(names, scores.tolist(), strict=True)),
        "relations": [names[label] for label in predicted],
        "evidence": {
            names[label]: [
                {**row["sentences"][index], "index": index, "weight": float(weights[index, label])}
                for index in np.argsort(-weights[:, label], kind="stable")[:EVIDENCE_SENTENCES].tolist()
            ]
            for label in predicted
        },
    }
