"""`disrex evaluate`: score models and files of predictions, analyse and compare them, and write the files."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.hub import locate
from ..common.output import check_output
from ..common.pipes import rereadable
from ..dataset_script.storage import StoredDataset
from .analyses import analyse
from .bootstrap import interval, paired_test, resample
from .fact_scoring import evaluate_facts
from .predictions import read_system, write_system
from .report import write_report
from .settings import EvaluateSettings
from .split import GoldSplit, System

logger = logging.getLogger(__name__)


def evaluate_model(settings: EvaluateSettings) -> dict[str, Any]:
    """Score and analyse models on a split of a dataset, as `disrex evaluate` does.

    Args:
        settings: The models or files of predictions, the dataset and its split, and any report or predictions to
            write. Each option of the command is a field of the same name.

    Returns:
        What `--json` prints: the first model's metrics, such as `auc` and `micro_f1`, and its analyses. Any further
        models are under `others`, each with its `difference` from the first.

    After `disrex demo`, whose scores vary a little between machines:

    >>> results = evaluate_model(EvaluateSettings("disrex-demo/model", dataset="disrex-demo/dataset"))
    >>> results["bags"], round(results["auc"], 2)
    (84, 1.0)
    """
    if settings.gold:
        return evaluate_facts(settings.model[0], settings.gold, settings.threshold, settings)
    files = [name for name in settings.model if rereadable(Path(name)).is_file()]
    folders = {name: locate(name, MODEL) for name in settings.model if name not in files}
    _check(settings, files, folders)
    split = GoldSplit(StoredDataset(settings.dataset, settings.language), settings.split)
    read = {name: read_system(Path(name), split) for name in files}
    systems = [read.get(name) or _score(str(name), folders[name], split, settings) for name in settings.model]
    if settings.threshold is not None:
        systems = [dataclasses.replace(system, threshold=settings.threshold) for system in systems]
    if settings.save_predictions:
        write_system(Path(settings.save_predictions), systems[0], split)
    results = compare(systems, split, settings.bootstrap, settings.seed)
    if settings.report:
        write_report(Path(settings.report), results)
        logger.info("Wrote %s.", settings.report)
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
    described = {"dataset": split.source, "split": split.name, "language": split.config, "bags": len(split.rows)}
    described |= {"facts": int(split.gold[:, 1:].sum()), "judged_only": split.judged is not None}
    return described | first | {"others": others}


def _check(settings: EvaluateSettings, files: Sequence[str | Path], folders: Mapping[str | Path, Path]) -> None:
    """Every mistake that can be seen now is reported before the slow work."""
    empty = [name for name, folder in folders.items() if not (folder / "config.json").is_file()]
    if empty:
        raise UserError(f"{empty[0]} is not a trained disrex model: it has no config.json.")
    if settings.report:
        check_output(Path(settings.report), files)
    if settings.save_predictions:
        saved = Path(settings.save_predictions)
        if saved.suffix.lower() not in ("", ".jsonl", ".ndjson", ".json"):
            raise UserError(f"--save-predictions writes JSON Lines, so name a .jsonl file, not {saved}.")
        check_output(saved, files)
    if settings.threshold is not None and not files and not 0 <= settings.threshold <= 1:
        raise UserError(f"A model's scores go from 0 to 1, so the threshold cannot be {settings.threshold}.")


def _score(name: str, folder: Path, split: GoldSplit, settings: EvaluateSettings) -> System:
    from .scoring import score_model  # which imports torch, and a file of predictions needs none

    return dataclasses.replace(score_model(folder, split, settings), name=name)
