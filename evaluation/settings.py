"""The settings of `disrex evaluate`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import UserError
from ..common.settings import option, precision_option
from ..dataset_script.kb import KbSettings

METRIC_PATH = str(Path(__file__).with_name("disrex_metrics.py"))  # for `evaluate.load`


@dataclass(frozen=True)
class EvaluateSettings(KbSettings):
    """Score and analyse a model, or compare several, on a split of a dataset; or score extracted facts."""

    model: Sequence[str | Path] = option(
        help="a model folder, Hub id or file of predictions, and any to compare with it; with --gold, extracted facts",
        positional=True,
    )
    dataset: str | Path = option("disrex", help="a dataset folder or Hub id")
    split: str = option("test", help="train, validation or test")
    language: str = option("all", help="score one language's config: bags with its sentences only", metavar="LANG")
    report: str | Path | None = option(None, help="write everything as one HTML page", metavar="FILE.html")
    save_predictions: str | Path | None = option(None, help="write every bag's scores", metavar="FILE.jsonl")
    threshold: float | None = option(None, help="predict at this score (default: the one saved with the model)")
    bag_size: int | None = option(None, help="also score bags cut at random to this many sentences", minimum=1)
    pair: Sequence[str] = option((), help="the head and tail whose bag t-SNE shows, by id or name", metavar="ENTITY")
    bootstrap: int = option(1_000, help="draws for the intervals and the paired test; 0 skips them", minimum=0)
    seed: int = option(0, help="seeds the draws, the cut and the sample of mistakes", minimum=0)
    gold: str | Path | None = option(
        None, help="score extracted facts against this table of facts, or these labelled documents", metavar="FILE"
    )
    precision: str = precision_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gold and (len(self.model) > 1 or self.report or self.save_predictions):
            raise UserError("--gold scores one file of facts, and writes no report or predictions.")
        if self.pair and len(self.pair) != 2:
            raise UserError('--pair takes a head and a tail: --pair "Black Sabbath" "Tony Iommi"')
        if self.save_predictions and len(self.model) > 1:
            raise UserError("--save-predictions takes one model at a time.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise UserError(f"threshold must be a number, not {self.threshold}.")
