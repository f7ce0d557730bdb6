"""A system's scores on a split, to and from a file of predictions."""

import json
import logging
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ..common.errors import UserError
from ..common.output import replacing
from ..common.predictions import read_predictions
from ..common.tables import tidy
from .metrics import NO_SCORE
from .split import GoldSplit, System

logger = logging.getLogger(__name__)


def write_system(path: Path, system: System, split: GoldSplit) -> None:
    """A line for each bag, and then one for each bag of each language's config."""
    with replacing(path, keep_earlier=True) as partial, partial.open("w", encoding="utf-8") as file:
        for config, bags in split.bags_of.items():
            if config not in system.scores:
                continue
            for bag, scores in zip(bags, system.scores[config].tolist(), strict=True):
                line = {key: split.rows[bag][key] for key in ("head_id", "tail_id")}
                known = {name: score for name, score in zip(split.relations, scores, strict=True) if score > NO_SCORE}
                line |= {"language": config, "threshold": system.threshold, "scores": known}
                file.write(json.dumps(line, ensure_ascii=False) + "\n")


def read_system(path: Path, split: GoldSplit) -> System:
    """Cells without a score are never predicted. A pair that the split repeats takes its scores in the same order."""
    tables = {config: _Scores(split, bags) for config, bags in split.bags_of.items()}
    threshold, unknown = 0.5, Counter[str]()
    for prediction in read_predictions(path, split.relations):
        table = tables.get(prediction.config or split.config)
        if table is None:
            continue
        if prediction.pair not in table.places:
            unknown["pairs"] += 1
            continue
        if not table.add(prediction.pair, prediction.scores):
            pair = " -> ".join(prediction.pair)
            raise UserError(f"{path}, line {prediction.line}: {pair} already has a score for this relation.")
        unknown["relations"] += prediction.unknown
        threshold = threshold if prediction.threshold is None else prediction.threshold

    own = tables[split.config].cells
    if split.judged is not None:  # a sample of the split that was scored, each bag in the language that people read
        del unknown["pairs"]
        for config, bags in split.bags_of.items():
            own[bags] = np.where(tables[config].cells > NO_SCORE, tables[config].cells, own[bags])
    scores = {config: table.cells for config, table in tables.items() if (table.cells[:, 1:] > NO_SCORE).any()}
    if scores and split.config not in scores:
        raise UserError(f"{path} has scores for single languages only. Pass --language {' or '.join(scores)}.")
    if not scores:
        first = split.rows[0]
        raise UserError(
            f"{path} scores no cell of the {split.name} split in {split.config!r}. Its pairs and relations must be "
            f"named as in the dataset, such as {first['head_id']}, {first['tail_id']} and {split.relations[1]}."
        )
    for what, count in (+unknown).items():
        logger.warning(
            "%s: %s predictions are about %s that the split lacks, and are left out.", path, f"{count:,}", what
        )
    missing = int((own == NO_SCORE).all(axis=1).sum())
    if missing:
        logger.warning("%s has no scores for %s bags, so their facts count as missed.", path, f"{missing:,}")
    return System(str(path), threshold, scores)


class _Scores:
    """The scores of one config's bags."""

    def __init__(self, split: GoldSplit, bags: np.ndarray) -> None:
        self.cells = np.full((len(bags), len(split.relations)), NO_SCORE)
        self.places: dict[tuple[str, str], list[int]] = {}
        for place, bag in enumerate(bags.tolist()):
            row = split.rows[bag]
            self.places.setdefault((tidy(row["head_id"]), tidy(row["tail_id"])), []).append(place)
        self._view: Any = self.cells.data  # single cells, without NumPy's cost for each

    def add(self, pair: tuple[str, str], scores: dict[int, float]) -> bool:
        """Give the scores to the pair's first bag that has none of them yet, if there is one."""
        for place in self.places[pair]:
            if all(self._view[place, label] == NO_SCORE for label in scores):
                for label, score in scores.items():
                    self._view[place, label] = score
                return True
        return False
