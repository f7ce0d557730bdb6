"""The settings of `disrex evaluate`."""

from dataclasses import dataclass
from pathlib import Path

from ..common.settings import Settings, option

METRIC_PATH = str(Path(__file__).with_name("disrex_metrics.py"))  # for `evaluate.load`


@dataclass(frozen=True)
class EvaluateSettings(Settings):
    """Score a model on a split of a dataset."""

    model: str | Path = option(help="a model folder or Hub id", positional=True)
    dataset: str | Path = option("disrex", help="a dataset folder or Hub id")
    split: str = option("test", help="train, validation or test")
    language: str = option("all", help="score one language's config: bags with its sentences only", metavar="LANG")
