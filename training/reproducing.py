"""`disrex reproduce`: the paper's protocol, from training its baselines to its tables."""

import contextlib
import dataclasses
import functools
import json
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.files import fingerprint
from ..common.formats import FolderKind
from ..common.integrity import is_well_formed
from ..common.output import Output, claim
from ..dataset_script.storage import ALL_LANGUAGES, StoredDataset
from ..evaluation.evaluating import compare
from ..evaluation.published import PUBLISHED, paper_figures
from ..evaluation.report import write_report
from ..evaluation.scoring import score_model
from ..evaluation.settings import EvaluateSettings
from ..evaluation.split import GoldSplit
from .preflight import train
from .processes import join_processes, on_main_process
from .reproduce_settings import ReproduceSettings
from .settings import PRESETS

logger = logging.getLogger(__name__)

REPRODUCTION = FolderKind("reproduction", "disrex_reproduction.json", version=1)
_CUT = PRESETS["paper-att"]["bag_size"]  # the authors' code draws this many sentences at test time too


def reproduce(settings: ReproduceSettings) -> dict[str, Any]:
    """Train and score the paper's baselines and the default model, as `disrex reproduce` does.

    A system that is finished is not trained again. Under a launcher, all processes train and the first one scores.

    Args:
        settings: The dataset, the folder to write, and the systems to run. Each field is an option of the command.

    Returns:
        What `--json` prints. Under `systems`, each has its `figures` for `all` and for each language: the AUC, the
        micro-F1 and the macro-F1. `cut` has those on two sentences a bag, `analyses` what `evaluate_model` gives, and
        `published` the paper's figures if the dataset is a release.

    Example:
        >>> results = reproduce(ReproduceSettings("disrex", out="runs/trial", systems=["paper-att"], max_steps=2))
        >>> list(results["systems"]["paper-att"]["figures"])
        ['all', 'de', 'en', 'es', 'fr']
    """
    dataset, folder = StoredDataset(settings.dataset), Path(settings.out)
    dataset.size("train")
    if not dataset.positives("test"):
        raise UserError(f"{dataset.name} has no test facts, so there is nothing to score the systems on.")
    if unknown := sorted(filter(None, settings.vectors().keys() - set(dataset.languages))):
        raise UserError(f"--word-vectors names {unknown[0]}, but the dataset has {', '.join(dataset.languages)}.")
    runs = {system: _configs(system, dataset) for system in settings.systems}
    is_main = join_processes().is_main_process
    results = {}
    if is_main:
        _forget_damaged(folder)
    with claim(folder, REPRODUCTION) if is_main else contextlib.nullcontext() as output:
        if output:
            _save(output, {})
        for system, configs in runs.items():
            if is_main:
                logger.info("== %s ==", system)
            trainings = {config: settings.training(system, config) for config in configs}
            records = [dataclasses.asdict(train(training)) for training in trainings.values()]
            key = fingerprint([json.dumps(records, sort_keys=True)])
            models = {config: str(training.output_dir) for config, training in trainings.items()}
            score = functools.partial(_score, models, dataset, settings)
            results[system] = on_main_process(_kept_or_scored, output, system, key, score)
    published = PUBLISHED.get(dataset.record.settings.get("release", ""), {})
    return {
        "own_split": dataset.record.hashed_splits,
        "changed_settings": settings.changes(),
        "systems": {system: results[system] | {"published": published.get(system)} for system in settings.systems},
    }


def _configs(system: str, dataset: StoredDataset) -> list[str]:
    """PCNN is trained once for each language that has facts to learn from and to score."""
    if system != "paper-pcnn":
        return [ALL_LANGUAGES]
    usable = [
        language
        for language in dataset.languages
        if all(map(StoredDataset(dataset.folder, language).positives, ("train", "test")))
    ]
    if not usable:
        raise UserError("No language has facts in both train and test, which paper-pcnn needs. See --systems.")
    return usable


def _score(models: Mapping[str, str], dataset: StoredDataset, settings: ReproduceSettings) -> dict[str, Any]:
    """Each model's report goes beside its folder. Models of single languages are pooled for `all`."""
    whole, cut, analyses = {}, [], {}
    for config, model in models.items():
        split = GoldSplit(StoredDataset(dataset.folder, config), "test")
        split.source["name"] = dataset.name  # a Hub dataset's folder is only a copy in the cache
        options = EvaluateSettings([model], bag_size=_CUT, seed=settings.seed)
        system = score_model(Path(model), split, options)
        whole |= {key: (*split.cells(scores, key), system.threshold) for key, scores in system.scores.items()}
        if system.cut is not None:
            cut.append((*split.cells(system.cut), system.threshold))
        analyses[config] = compare([system], split, options.bootstrap, options.seed)
        write_report(Path(f"{model}.html"), analyses[config])
    figures = {ALL_LANGUAGES: paper_figures([whole[config] for config in models])}
    figures |= {config: paper_figures([part]) for config, part in sorted(whole.items()) if config != ALL_LANGUAGES}
    results = {"figures": figures, "cut": paper_figures(cut), "analyses": analyses}
    return json.loads(json.dumps(results))  # as a resumed run reads them


def _kept_or_scored(output: Output, system: str, key: str, score: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    kept = _saved(output).get(system, {})
    if kept.get("key") == _sealed(key, kept):
        return kept
    result = score()
    result["key"] = _sealed(key, result)
    _save(output, {system: result})
    return result


def _sealed(key: str, result: Mapping[str, Any]) -> str:
    """It covers the figures too, so that damaged ones are scored again."""
    return fingerprint([key, json.dumps({**result, "key": None})])


def _forget_damaged(folder: Path) -> None:
    """The record holds only scores, which can be had again."""
    if REPRODUCTION.is_at(folder) and not is_well_formed(folder / REPRODUCTION.record_file):
        logger.warning("%s is damaged, so the systems are scored again.", folder / REPRODUCTION.record_file)
        REPRODUCTION.write(folder, {"systems": {}})


def _saved(output: Output) -> dict[str, Any]:
    return REPRODUCTION.read(output.folder)["systems"] if REPRODUCTION.is_at(output.folder) else {}


def _save(output: Output, systems: dict[str, Any]) -> None:
    """Add to the folder's record, which also marks it as a reproduction's."""
    with output.staging() as staged:
        REPRODUCTION.write(staged, {"systems": _saved(output) | systems})
