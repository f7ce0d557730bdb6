"""The settings of `disrex push`."""

from dataclasses import dataclass
from pathlib import Path

from ..common.settings import Settings, option


@dataclass(frozen=True)
class PushSettings(Settings):
    """Upload a dataset or a model, with its card, to the Hugging Face Hub."""

    folder: str | Path = option(help="a dataset or model folder", positional=True)
    repo_id: str = option(help="the repository, as namespace/name", positional=True)
    public: bool = option(False, help="make a new repository public; it is private otherwise")
