"""The part of a model's configuration that extraction reads. It needs neither torch nor transformers."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

FORMAT_VERSION = 2
_NEAR_BEST = 0.9


class FactRules:
    """What decides which facts a model reports. `BagRelationConfig` explains each attribute."""

    relations: list[str]
    languages: list[str]
    finds_entities: bool
    types: list[str]
    relation_types: dict[str, list[list[str]]]
    statements: Mapping[str, str] = MappingProxyType({})
    max_tokens: Any
    text_form: str
    threshold: float
    raw_text_curve: dict[str, list[float]] | None
    provenance: dict[str, Any]

    def allows(self, relation: str, types: Sequence[str | None]) -> bool:
        """False if the head or the tail has one of the dataset's types, which the relation never has there."""
        ends = zip(types, self.relation_types.get(relation, ([], [])), strict=True)
        return all(kind in seen for kind, seen in ends if seen and kind in self.types)

    @property
    def text_threshold(self) -> float:
        """The score at which a fact in raw text is reported, by its F1 in validation."""
        if not self.raw_text_curve:
            return self.threshold
        thresholds, precision, recall = (
            np.array(self.raw_text_curve[key]) for key in ("threshold", "precision", "recall")
        )
        f1 = precision * recall / np.maximum(precision + recall, 1e-9)
        if not self.finds_entities:
            return float(thresholds[f1.argmax()])
        # On a few documents F1 is nearly flat, and chance decides where its peak is.
        plateau = thresholds[f1 >= _NEAR_BEST * f1.max()]
        middle = (plateau.min() + plateau.max()) / 2
        return float(plateau[np.abs(plateau - middle).argmin()])
