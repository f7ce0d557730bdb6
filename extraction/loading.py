"""Loading a model for raw text."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..common.formats import MODEL
from ..common.hub import locate
from .settings import ExtractorSettings
from .threshold import choose_threshold

if TYPE_CHECKING:
    from ..modeling import BagRelationModel


def load_model(name: str | Path, settings: ExtractorSettings) -> tuple["BagRelationModel", float]:
    """The model and its threshold. Torch is imported last, so that a mistake in a command shows at once."""
    folder = locate(name, MODEL)

    from ..modeling import BagRelationModel
    from ..modeling.hardware import best_device

    model = BagRelationModel.from_pretrained(folder).to(best_device())
    return model, choose_threshold(model.config, settings.threshold, settings.min_precision)
