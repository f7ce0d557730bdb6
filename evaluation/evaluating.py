"""`disrex evaluate`: score models and files of predictions, analyse and compare them, and write the files."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.hub import locate
from ..common.output import check_replaceable
from ..dataset_script.loading import StoredDataset
from .analyses import analyse
from .bootstrap import interval, paired_test, resample
from .predictions import PREDICTIONS_SIGNATURE, read_system, write_system
from .report import REPORT_SIGNATURE, write_report
from .settings import EvaluateSettings
from .split import GoldSplit, System


def evaluate_model(settings: EvaluateSettings) -> dict[str, Any]:
    """The metrics and analyses of the first model. Any further ones are under `others`, each with its `difference`.

    >>> evaluate_model(EvaluateSettings("runs/spans", dataset="disrex", language="de"))["auc"]
    """
    if settings.report:
        check_replaceable(Path(settings.report), REPORT_SIGNATURE, "report")
    if settings.save_predictions:
        check_replaceable(Path(settings.save_predictions), PREDICTIONS_SIGNATURE, "file of disrex's predictions")
    split = GoldSplit(StoredDataset(settings.dataset, settings.language), settings.split)
    files = {name: read_system(Path(name), split) for name in settings.model if Path(name).is_file()}
    for name in settings.model:  # a mistyped name is reported before the slow work
        if name not in files:
            locate(name, MODEL)
    if settings.save_predictions and any(
        Path(name).resolve() == Path(settings.save_predictions).resolve() for name in files
    ):
        raise UserError(f"--save-predictions would overwrite {settings.save_predictions}, which is being scored.")

    if settings.threshold is not None and not files and not 0 <= settings.threshold <= 1:
        raise UserError(f"A model's scores go from 0 to 1, so the threshold cannot be {settings.threshold}.")

    systems = [files.get(name) or _score(str(name), split, settings) for name in settings.model]
    if settings.threshold is not None:
        systems = [dataclasses.replace(system, threshold=settings.threshold) for system in systems]
    if settings.save_predictions:
        write_system(Path(settings.save_predictions), systems[0], split)
    results = compare(systems, split, settings.bootstrap, settings.seed)
    if settings.report:
        write_report(Path(settings.report), results)
    return results


def compare(systems: Sequence[System], split: GoldSplit, draws: int, seed: int) -> dict[str, Any]:
    analysed: list[dict[str, Any]] = [analyse(system, split, seed) | {"intervals": None} for system in systems]
    first, *others = analysed
    if draws:
        samples = [resample(*split.cells(s.scores[split.config]), s.threshold, draws, seed) for s in systems]
        for results, own in zip(analysed, samples, strict=True):
            results["intervals"] = {metric: interval(values) for metric, values in own.items()}
        for results, own in zip(others, samples[1:], strict=True):
            results["difference"] = {
                metric: {"value": results[metric] - first[metric]} | paired_test(values - samples[0][metric])
                for metric, values in own.items()
            }
    described = {"split": split.name, "language": split.config, "bags": len(split.rows)}
    described |= {"facts": int(split.gold[:, 1:].sum()), "judged_only": split.judged is not None}
    return described | first | {"others": others}


def _score(name: str, split: GoldSplit, settings: EvaluateSettings) -> System:
    from .scoring import score_model  # which imports torch, and a file of predictions needs none

    return score_model(name, split, settings)
