"""The validation curve of a model and its checker together, from which the threshold of `--check` is read.

It is worked out at the first `--check`, and cached. A model folder holds no validation text, since it is published.
"""

import contextlib
import itertools
import json
import logging
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import cached_assets_path

from ..common.errors import UserError
from ..common.files import fingerprint
from ..common.output import replacing
from ..dataset_script.storage import StoredDataset, dataset_places
from ..evaluation.bag_curve import raw_text_curve
from ..evaluation.curves import Curve, without_missed
from ..evaluation.passage_curve import PassageJudge
from ..modeling.finding import find
from ..modeling.int8_files import weights_digest
from ..modeling.reader import Reader
from ..modeling.spans import UNLINKED
from .checker import NEAR, Checker
from .scoring import Pair, find_relations

logger = logging.getLogger(__name__)

_VERSION = "1"  # raise it when the checked scores change
_FACTS = 1_000  # it reads as much of the validation split as holds about so many


def checked_curve(reader: Reader, folder: Path, checker: Checker, given: str | Path | None) -> Curve | None:
    """None if the model's dataset cannot be found, or has no validation facts. `given` says where it is."""
    key = fingerprint([_VERSION, weights_digest(folder), checker.teacher.fingerprint])
    path = cached_assets_path("disrex", "checked-curves") / f"{key}.json"
    with contextlib.suppress(FileNotFoundError, ValueError):
        return json.loads(path.read_bytes())
    dataset = _dataset_of(reader.config.provenance, given)
    if dataset is None:
        return None
    logger.info("Setting the threshold of --check on the validation split. This is done once for a model.")
    curve = (_of_passages if reader.config.finds_entities else _of_bags)(reader, checker, dataset)
    with replacing(path) as partial:
        partial.write_text(json.dumps(curve))
    return curve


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


def _of_passages(reader: Reader, checker: Checker, dataset: StoredDataset) -> Curve | None:
    facts = dataset.passage_facts("validation")
    if not facts:
        return None
    rows = _enough(dataset.passages("validation"), facts)
    judge = PassageJudge(dataset, rows)
    found = list(find(reader, judge.texts, NEAR * reader.config.text_threshold))
    checked = list(checker.check((finding for _, finding in found), progress=True))
    return judge.judge(zip((number for number, _ in found), checked, strict=True)).new_text_curve


def _of_bags(reader: Any, checker: Checker, dataset: StoredDataset) -> Curve | None:
    facts, config = dataset.positives("validation"), reader.config
    if not facts:
        return None
    rows = _enough(dataset.rows("validation"), facts)
    pairs = [Pair((number, ""), (UNLINKED, ""), row["sentences"]) for number, row in enumerate(rows)]
    found = find_relations(reader, NEAR * config.text_threshold, pairs)
    scores = np.zeros((len(rows), len(config.relations)))
    for finding in checker.check(found, progress=True):
        scores[finding.head[0], config.relations.index(finding.relation)] = finding.score
    bags = reader.model.tokenize(rows, labelled=True)
    curve = raw_text_curve(scores, bags.label_cells(len(config.relations)), bags, dataset.record.sampling_rates, config)
    return without_missed(curve)


def _enough(rows: Iterable[dict[str, Any]], facts: int) -> list[dict[str, Any]]:
    """Evenly spaced rows of a split."""
    return list(itertools.islice(rows, 0, None, math.ceil(facts / _FACTS)))
