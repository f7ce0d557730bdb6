"""A training run from start to end: set-up, resuming, the loop and the push."""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import Accelerator
from accelerate.utils import gather_object

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.output import Output, claim
from ..dataset_script.storage import StoredDataset, dataset_places
from ..evaluation.teacher import Teacher
from ..hub_cards.publishing import check_model_push, push
from ..hub_cards.settings import PushSettings
from ..modeling.fact_rules import FactRules
from ..modeling.heads import head_class
from ..modeling.int8_files import EXPORTED_HEAD
from .bag_validation import BagValidation
from .checkpoints import RunWriter, earlier_run
from .exporting import keep_export
from .learner import Learner, peak_rates
from .new_model import new_model
from .passage_validation import PassageValidation
from .processes import finish_trackers
from .record import RunRecord, describe
from .resources import start_accelerator
from .settings import TrainSettings
from .step_loop import Validation, fit
from .teaching.asking import verdicts_on
from .teaching.lessons import taught_types
from .teaching.verdicts import Verdicts
from .token_cache import tokenize_passages, tokenize_split

logger = logging.getLogger(__name__)


def run(settings: TrainSettings, dataset: StoredDataset, record: RunRecord) -> RunRecord:
    head_class(settings.head)  # a mistyped head is reported before the slow work
    folder = Path(settings.output_dir)
    repo_id = settings.hub_model_id or folder.resolve().name
    accelerator = start_accelerator(settings)
    is_main = accelerator.is_main_process

    with claim(folder, MODEL) if is_main else contextlib.nullcontext() as output:
        if is_main and settings.push_to_hub:
            check_model_push(repo_id, dataset.languages, public=settings.public)
        record, checkpoint = earlier_run(folder, record, settings.overwrite)
        progress = gather_object([(record.finished, checkpoint and checkpoint["step"])])
        if len(set(progress)) > 1:
            raise UserError(f"The processes see different runs in {folder}. It must be on a disk that all share.")
        if not record.finished:
            _train(accelerator, settings, dataset, record, output, checkpoint)
        elif is_main:
            logger.info("This run has already finished. --overwrite trains it again.")
        at_chance = bool(record.best and record.best["at_chance"])
        if output and settings.head == EXPORTED_HEAD and not at_chance:
            keep_export(output, record)
    if is_main:
        dataset_places.remember(dataset)
        logger.info("The best model is in %s.", folder)
        scores = record.best and describe(record.best)
        if scores:
            logger.info("On validation it has %s.", scores)
            logger.info("The baseline reads no text. It is told which entities occur together, and their usual roles.")
        if at_chance:
            logger.warning("WARNING: IT IS NO BETTER THAN CHANCE on the validation split. Do not use its predictions.")
        if settings.push_to_hub:
            logger.info("Pushed to %s", push(PushSettings(folder, repo_id, settings.public)))
    finish_trackers(accelerator)
    return record


def _train(
    accelerator: Accelerator,
    settings: TrainSettings,
    dataset: StoredDataset,
    record: RunRecord,
    output: Output | None,
    checkpoint: dict[str, Any] | None,
) -> None:
    verdicts = _verdicts(settings, dataset, record) if settings.teach else None
    model = new_model(settings, dataset)
    model.config.statements = record.statements
    model.config.provenance = {"settings": record.settings, "base_model": record.base_model, "dataset": record.dataset}
    reads_passages = model.config.finds_entities
    examples = (tokenize_passages if reads_passages else tokenize_split)(model, dataset, "train", verdicts)
    if verdicts and reads_passages:
        _allow_types(model.config, taught_types(dataset.passages("train"), verdicts))
    validations: list[Validation] = [BagValidation(model, dataset)] if dataset.positives("validation") else []
    if reads_passages and dataset.passage_facts("validation"):
        validations.append(PassageValidation(dataset, verdicts))
    learner = Learner(accelerator, model, examples, settings)
    record.learning_rates = peak_rates(model, settings)
    done = 0
    if checkpoint:
        done = checkpoint["step"]
        learner.load_state_dict(checkpoint.pop("learner"))

    writer = output and RunWriter(output, record, learner)
    if writer:
        logger.info(
            "%s: %s %s in %s steps of %d, on %d x %s in %s, %s.",
            f"Resuming after step {done}" if done else "Training",
            f"{len(examples):,}",
            "passages" if reads_passages else "bags",
            f"{learner.schedule.steps:,}",
            learner.schedule.batch_size,
            accelerator.num_processes,
            accelerator.device.type,
            str(model.precision).removeprefix("torch."),
            "packed" if model.encoder.packed else "padded",
        )
        share = 100 * np.mean(examples.tokens.lengths() == settings.max_length)
        if share and not reads_passages:
            logger.info("%.1f%% of the sentences reach --max_length, and lose the context beyond it.", share)
        if settings.head == "pairs" and not reads_passages:
            logger.info("With no passages to learn from, the model will need NER or a KB to find its entities.")
        if reads_passages and validations and not dataset.passage_facts("validation"):
            logger.warning("No validation document has a fact, so the threshold for raw text is only an estimate.")
        if not validations:
            logger.warning("The dataset has no validation facts, so the last model is kept, with a threshold of 0.5.")
    accelerator.init_trackers("disrex", config={key: str(value) for key, value in record.settings.items()})
    fit(learner, validations, record, writer, done)


def _verdicts(settings: TrainSettings, dataset: StoredDataset, record: RunRecord) -> Verdicts:
    """The first process's, since another machine's arithmetic may round otherwise."""
    own = verdicts_on(dataset, settings, record, Teacher(settings.teacher, record.statements))
    return gather_object([own])[0]


def _allow_types(config: FactRules, taught: Mapping[int, Sequence[set[str]]]) -> None:
    """Text states a relation of types that a knowledge base never gives it, as a nationality with "Danish"."""
    config.relation_types = dict(config.relation_types)
    for label, sides in taught.items():
        name = config.relations[label]
        if name in config.relation_types:
            known = zip(config.relation_types[name], sides, strict=True)
            config.relation_types[name] = [usual and sorted({*usual, *new}) for usual, new in known]
