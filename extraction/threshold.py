"""The score from which a fact in raw text is reported."""

import copy
import logging
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..common.errors import UserError
from ..modeling.fact_rules import FactRules

if TYPE_CHECKING:
    from .calibration import Calibration

logger = logging.getLogger(__name__)


def choose_threshold(config: FactRules, threshold: float | None, min_precision: float | None) -> float:
    if threshold is not None:
        return threshold
    if not config.finds_entities and config.provenance.get("dataset", {}).get("na_bags") == 0:
        raise UserError(
            "This model's dataset has no NA bags, so it finds a relation in every pair of entities. Train on a dataset "
            "with unrelated pairs, or give a --threshold."
        )
    curve = config.raw_text_curve or {}
    if min_precision is not None:
        point = _lowest_safe_point(curve, min_precision)
    elif curve:
        point = list(curve["threshold"]).index(config.text_threshold)
    else:
        logger.warning(
            "This model found no fact in validation, or had none, so its threshold of %.3f is a guess.",
            config.threshold,
        )
        return config.threshold

    if "least_precision" in curve:
        expected = "precision {precision:.2f} (at least {least_precision:.2f}) and recall {recall:.2f}"
    else:
        expected = "precision {precision:.2f} and recall {recall:.2f}, at the usual share of unrelated pairs"
    values = {name: column[point] for name, column in curve.items()}
    logger.info("Threshold %.3f. On validation it has %s.", values["threshold"], expected.format(**values))
    return values["threshold"]


def choose_checked_threshold(
    config: FactRules, calibration: "Calibration | None", min_precision: float | None
) -> float:
    if calibration and min_precision is None:
        logger.info("Threshold %.3f, which keeps as many facts as the model alone would.", calibration.threshold)
        return calibration.threshold
    if calibration:
        checked = copy.copy(config)
        checked.raw_text_curve = calibration.curve
        return choose_threshold(checked, None, min_precision)
    cause = "--check has no validation facts to set its threshold on. Name the model's dataset with --dataset"
    if min_precision is not None:
        raise UserError(f"{cause}, or give a --threshold in place of --min-precision.")
    logger.warning("%s. Without that, the threshold is the model's own, %.3f.", cause, config.text_threshold)
    return config.text_threshold


def _lowest_safe_point(curve: Mapping[str, Sequence[float]], precision: float) -> int:
    """By the lower confidence bound: at the top of a curve, the estimate itself rests on one or two sampled errors."""
    if "least_precision" not in curve:
        raise UserError(
            "This model's dataset lacks validation documents or facts, or does not record how it was sampled, so its "
            "precision on raw text is unknown. Give a --threshold instead."
        )
    reached = [point for point, least in enumerate(curve["least_precision"]) if least >= precision]
    if not reached:
        raise UserError(
            f"No threshold can promise a precision of {precision} on raw text. With this model and its validation "
            f"split, the highest is --min-precision {math.floor(100 * max(curve['least_precision'])) / 100}."
        )
    return reached[-1]
