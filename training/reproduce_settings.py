"""The settings of `disrex reproduce`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.languages import language_code
from ..common.pipes import rereadable
from ..common.settings import Settings, option
from .settings import PRESETS, TrainSettings

_SYSTEMS = (*PRESETS, "default")
_TRANSFORMER_OPTIONS = ("encoder", "learning_rate")
_RUN_OPTIONS = ("epochs", "max_steps")


@dataclass(frozen=True)
class ReproduceSettings(Settings):
    """Train and score the paper's three baselines and the default model, and print the paper's tables."""

    dataset: str | Path = option(help="a dataset folder or Hub id", positional=True)
    _: KW_ONLY
    out: str | Path = option(help="where the models and reports go; run again to resume", metavar="DIR")
    systems: Sequence[str] = option(_SYSTEMS, help="the systems to run", metavar="NAME")
    encoder: str | Path | None = option(None, help="another transformer in place of mBERT", metavar="NAME")
    learning_rate: float | None = option(None, help="another rate for the transformers", minimum=0)
    word_vectors: Sequence[str] = option(
        (), help="PCNN's vectors, for all languages or for one (default: it learns its own)", metavar="[LANG=]FILE"
    )
    epochs: int | None = option(None, help="train every system for this many epochs", minimum=1)
    max_steps: int | None = option(None, help="or for this many steps, as a quick trial", minimum=1)
    seed: int = option(0, help="seeds the training and the cut of the bags", minimum=0, below=2**32)
    overwrite: bool = option(False, help="train again, even the runs that have finished")

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := [name for name in self.systems if name not in _SYSTEMS]:
            raise UserError(f"There is no system {unknown[0]!r}. The systems are: {', '.join(_SYSTEMS)}.")
        if missing := [path for path in self.vectors().values() if not rereadable(path).is_file()]:
            raise UserError(f"There is no file of word vectors at {missing[0]}.")

    def changes(self, options: Sequence[str] = _TRANSFORMER_OPTIONS + _RUN_OPTIONS) -> dict[str, Any]:
        """The settings that depart from the paper's."""
        given = {name: getattr(self, name) for name in options}
        return {
            name: str(value) if isinstance(value, Path) else value for name, value in given.items() if value is not None
        }

    def training(self, system: str, config: str) -> TrainSettings:
        settings = {"dataset": self.dataset, "language": config, "seed": self.seed, "overwrite": self.overwrite}
        if system == "paper-pcnn":
            vectors = self.vectors()
            settings |= self.changes(_RUN_OPTIONS) | {"word_vectors": vectors.get(config, vectors.get(None))}
            return TrainSettings.from_preset(system, output_dir=Path(self.out) / f"{system}-{config}", **settings)
        return TrainSettings(**PRESETS.get(system, {}) | settings | self.changes(), output_dir=Path(self.out) / system)

    def vectors(self) -> dict[str | None, Path]:
        named = [
            ("", text) if Path(text).exists() or "=" not in str(text) else text.split("=", 1)
            for text in self.word_vectors
        ]
        return {language_code(language) if language else None: Path(path).expanduser() for language, path in named}
