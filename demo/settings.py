"""The settings of `disrex demo`."""

from dataclasses import dataclass
from pathlib import Path

from ..common.settings import Settings, option


@dataclass(frozen=True, kw_only=True)
class DemoSettings(Settings):
    """Build, train, evaluate and extract on a small, model-written sample."""

    out: str | Path = option("disrex-demo", help="the folder for all that the demo writes", metavar="DIR")
    encoder: str | Path = option(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", help="a Hub id or folder", metavar="NAME"
    )
    overwrite: bool = option(False, help="train again, even if an earlier demo has finished")
