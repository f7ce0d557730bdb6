"""What a model and its checker together do on the validation split, which sets the threshold of `--check`.

It is worked out at the first `--check`, and cached. A model folder holds no validation text, since it is published.
"""

import contextlib
import itertools
import json
import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from huggingface_hub import cached_assets_path

from ..common.errors import UserError
from ..common.files import fingerprint
from ..common.output import replacing
from ..dataset_script.storage import StoredDataset, dataset_places
from ..evaluation.bag_curve import raw_text_curve
from ..evaluation.curves import Curve, without_missed
from ..evaluation.passage_curve import PassageJudge, texts_of
from ..modeling.facts import Finding
from ..modeling.finding import find
from ..modeling.int8_files import weights_digest
from ..modeling.reader import Reader
from ..modeling.spans import UNLINKED
from .checker import NEAR, Checker
from .scoring import Pair, find_relations

logger = logging.getLogger(__name__)

_VERSION = "1"  # raise it when the checked scores change
_FACTS = 1_000  # it reads as much of the validation split as holds about so many
_FINDINGS = 1_000  # and no more passages than give about so many, since each takes up to three checks


class Calibration(NamedTuple):
    # It lets through as many findings as the model alone does. The best F1 would be a poor guide: distant labels
    # count a fact as missed where the checker rightly finds it unstated.
    threshold: float
    curve: Curve | None


def calibrate(reader: Reader, folder: Path, checker: Checker, given: str | Path | None) -> Calibration | None:
    """None if the model's dataset cannot be found, or has no validation facts. `given` says where it is."""
    key = fingerprint(
        [_VERSION, weights_digest(folder), str(reader.config.text_threshold), checker.teacher.fingerprint]
    )
    path = cached_assets_path("disrex", "calibrations") / f"{key}.json"
    with contextlib.suppress(FileNotFoundError, ValueError):
        return Calibration(*json.loads(path.read_bytes()))
    dataset = _dataset_of(reader.config.provenance, given)
    count_facts = StoredDataset.passage_facts if reader.config.finds_entities else StoredDataset.positives
    facts = dataset and count_facts(dataset, "validation")
    if not (dataset and facts):
        return None
    logger.info("Setting the threshold of --check on the validation split. This is done once for a model.")
    measure = _on_passages if reader.config.finds_entities else _on_bags
    calibration = measure(reader, checker, dataset, math.ceil(facts / _FACTS))
    with replacing(path) as partial:
        partial.write_text(json.dumps(calibration))
    return calibration


def _dataset_of(provenance: Mapping[str, Any], given: str | Path | None) -> StoredDataset | None:
    described, language = provenance.get("dataset", {}), provenance.get("settings", {}).get("language", "all")
    if given:
        dataset = StoredDataset(given, language)
        if dataset.record.content_hash != described.get("content_hash"):
            raise UserError(f"{given} is not the dataset that this model was trained on.")
        return dataset
    for name in dataset_places.recall(described):
        with contextlib.suppress(UserError):  # it has been moved or deleted
            dataset = StoredDataset(name, language)
            if dataset.record.content_hash == described["content_hash"]:
                return dataset
    return None


def _on_passages(reader: Reader, checker: Checker, dataset: StoredDataset, stride: int) -> Calibration:
    rows = list(itertools.islice(dataset.passages("validation"), 0, None, stride))
    found = sorted(find(reader, texts_of(rows), NEAR * reader.config.text_threshold), key=lambda numbered: numbered[0])
    if len(found) > _FINDINGS:
        rows = rows[: found[_FINDINGS][0] + 1]
    numbers = [number for number, _ in found if number < len(rows)]
    findings = [finding for _, finding in found[: len(numbers)]]
    checked = list(checker.check(findings, progress=True))
    curve = PassageJudge(dataset, rows).judge(zip(numbers, checked, strict=True)).new_text_curve
    return Calibration(_same_count(findings, checked, reader.config.text_threshold), curve)


def _on_bags(reader: Any, checker: Checker, dataset: StoredDataset, stride: int) -> Calibration:
    config = reader.config
    rows = list(itertools.islice(dataset.rows("validation"), 0, None, stride))
    pairs = [Pair((number, ""), (UNLINKED, ""), row["sentences"]) for number, row in enumerate(rows)]
    findings = find_relations(reader, NEAR * config.text_threshold, pairs)
    checked = list(checker.check(findings, progress=True))
    scores = np.zeros((len(rows), len(config.relations)))
    for finding in checked:
        scores[finding.head[0], config.relations.index(finding.relation)] = finding.score
    bags = reader.model.tokenize(rows, labelled=True)
    gold = bags.label_cells(len(config.relations))
    curve = raw_text_curve(scores, gold, bags, dataset.record.sampling_rates, config) if gold[:, 1:].any() else None
    return Calibration(_same_count(findings, checked, config.text_threshold), without_missed(curve))


def _same_count(findings: Sequence[Finding], checked: Sequence[Finding], threshold: float) -> float:
    """The checked score that as many findings reach as reach `threshold` unchecked."""
    count = sum(finding.score >= threshold for finding in findings)
    return sorted(finding.score for finding in checked)[-count] if count else threshold
