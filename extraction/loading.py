"""Loading a model for raw text. Torch is imported only where the model runs in it."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..common.formats import MODEL
from ..common.hub import locate
from ..common.machine import available_cores
from ..common.statements import statements_for
from ..modeling.int8_choice import choose_export
from ..modeling.reader import Reader
from .settings import ExtractorSettings
from .threshold import choose_checked_threshold, choose_threshold

if TYPE_CHECKING:
    from .checker import Checker


class Loaded(NamedTuple):
    reader: Reader
    threshold: float  # of the facts that are reported
    folder: Path
    lowest_score: float  # of what the reader is to find: the threshold, unless a checker may raise a score
    checker: "Checker | None" = None


def load_model(name: str | Path, settings: ExtractorSettings) -> Loaded:
    folder = locate(name, MODEL)
    export = choose_export(folder, settings.precision)
    if export and export.reads_raw_text:
        from ..modeling.reader_int8 import Int8Reader

        reader = Int8Reader(folder, export.folder, settings.workers or available_cores())
    else:
        from ..modeling.int8_encoder import load_for_scoring
        from ..modeling.reader_torch import TorchReader

        reader = TorchReader(load_for_scoring(folder, settings.precision, export))
    if settings.check:
        return _with_checker(reader, folder, settings)
    threshold = choose_threshold(reader.config, settings.threshold, settings.min_precision)
    return Loaded(reader, threshold, folder, lowest_score=threshold)


def _with_checker(reader: Reader, folder: Path, settings: ExtractorSettings) -> Loaded:
    from ..evaluation.teacher import Teacher
    from .calibration import calibrate
    from .checker import NEAR, Checker

    config = reader.config
    statements = statements_for(config.relations[1:], config.statements, settings.statements)
    checker = Checker(Teacher(settings.teacher, statements))
    threshold = settings.threshold
    if threshold is None:
        calibration = calibrate(reader, folder, checker, settings.dataset)
        threshold = choose_checked_threshold(config, calibration, settings.min_precision)
    return Loaded(reader, threshold, folder, min(threshold, NEAR * config.text_threshold), checker)
