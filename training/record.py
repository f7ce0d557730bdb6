"""What a model folder records about the run that wrote it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.files import file_digest, find_files, fingerprint
from ..common.hub import is_hub_id
from ..common.statements import statements_for
from ..dataset_script.storage import StoredDataset
from ..evaluation.teacher import Teacher
from .settings import TrainSettings

_AS_GOOD = 0.93


@dataclass(kw_only=True)
class RunRecord:
    settings: dict[str, Any]  # never paths: the record is published
    base_model: str | None  # the encoder's Hub id, unless it was a folder
    encoder_fingerprint: str
    dataset: dict[str, Any]
    relations: list[str]
    statements: dict[str, str] = field(default_factory=dict)
    teaching: dict[str, Any] | None = None  # the teacher, unless it was a folder, its budget, and its fingerprint
    learning_rates: dict[str, float] = field(default_factory=dict)  # the peaks, for the encoder and the head
    finished: bool = False
    best: dict[str, Any] | None = None  # step, threshold and validation metrics of the model in the folder
    history: list[dict[str, Any]] = field(default_factory=list)  # the same, with the loss, for every validation
    files: list[str] = field(default_factory=list)  # of the saved model
    digests: dict[str, str] = field(default_factory=dict)  # of those files; format 1 has none
    export_files: list[str] = field(default_factory=list)  # of its int8 export, which can be made again

    def differences(self, other: "RunRecord") -> list[str]:
        """What makes `other` another run."""
        found = [f"{k} {other.settings.get(k)}" for k, v in self.settings.items() if other.settings.get(k) != v]
        found += ["another encoder"] * (self.encoder_fingerprint != other.encoder_fingerprint)
        if self.teaching != other.teaching:
            found.append("another teacher, budget or statement" if other.teaching else "no --teach")
        return found + ["other data"] * (self.dataset["content_hash"] != other.dataset["content_hash"])


def merit(entry: Mapping[str, Any]) -> float | None:
    """What an entry of the history is judged by: whole documents where they were read, and else the bags."""
    return entry["documents"]["ap"] if entry.get("documents") else entry["metrics"].get("auc")


def is_to_keep(history: Sequence[Mapping[str, Any]]) -> bool:
    """Whether the latest model replaces the saved one.

    On a few documents, chance decides between close scores, and the later model has had a lower rate to settle at.
    """
    merits = [merit(entry) or 0 for entry in history]
    return merits[-1] >= max(merits) * (_AS_GOOD if history[-1].get("documents") else 1)


def describe(entry: dict[str, Any]) -> str:
    """Its validation scores, beside those of a baseline that only knows which entities occur together."""
    if scores := entry.get("documents"):
        return "F1 {f1:.3f} (baseline {baseline_f1:.3f}), average precision {ap:.3f}".format(**scores)
    baseline = f" (baseline {entry['baseline_auc']:.3f})" if "baseline_auc" in entry else ""
    return "AUC {auc:.3f}{}, micro-F1 {micro_f1:.3f}".format(baseline, **entry["metrics"]) if entry["metrics"] else ""


def new_record(settings: TrainSettings, dataset: StoredDataset) -> RunRecord:
    size = dataset.size("train") if "train" in dataset.splits or not settings.reads_passages(dataset) else 0
    if not dataset.positives("train") and not settings.reads_passages(dataset):
        raise UserError(f"The train split of {dataset.name} has only NA bags, so there is nothing to learn.")
    is_folder = not settings.is_pcnn and Path(settings.encoder).is_dir()
    files = settings.encoder if is_folder else settings.word_vectors
    statements = statements_for(dataset.record.relations[1:], dataset.record.statements, settings.statements)
    return RunRecord(
        statements=statements,
        teaching=_teaching(settings, statements) if settings.teach else None,
        settings=settings.recipe() | {"language": dataset.config},
        base_model=None if is_folder or settings.is_pcnn else str(settings.encoder),
        encoder_fingerprint=fingerprint(map(file_digest, find_files([files])) if files else [str(settings.encoder)]),
        dataset={
            "hub_id": dataset.name if is_hub_id(dataset.name) else None,
            "content_hash": dataset.record.content_hash,
            "input_fingerprint": dataset.record.input_fingerprint,
            "settings": dataset.record.settings,
            "languages": dataset.languages,
            "passages": dataset.passage_count("train") if settings.reads_passages(dataset) else 0,
            "bags": size,
            "na_bags": size - dataset.positives("train"),
            "sampling_rates": dataset.record.sampling_rates,
            "common_nouns": dataset.record.common_nouns,
            "inverse_relations": dataset.record.inverse_relations,
            "relation_iris": dataset.record.relation_iris,
        },
        relations=dataset.record.relations,
    )


def _teaching(settings: TrainSettings, statements: Mapping[str, str]) -> dict[str, Any]:
    return {
        "teacher": str(settings.teacher) if is_hub_id(settings.teacher) else None,
        "budget": settings.teacher_budget,
        "fingerprint": Teacher(settings.teacher, statements).fingerprint,
    }
