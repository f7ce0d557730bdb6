"""Loading the model and serving it."""

import contextlib
import dataclasses
import logging
from collections.abc import Callable, Sequence

from ...common.errors import UserError
from ...common.formats import MODEL
from ...common.hub import locate
from ...common.listening import is_loopback, listening, run_app
from ...modeling.reader_int8 import SavedRules
from ..extractor import Extractor
from ..settings import ExtractorSettings
from .app import create_app
from .batching import Batcher
from .settings import ServerSettings

logger = logging.getLogger(__name__)


def serve(settings: ServerSettings, announce: Callable[[str], object] = print) -> None:
    """Serve until interrupted. Once the model is loaded, `announce` gets the server's URL."""
    options = {field.name: getattr(settings, field.name) for field in dataclasses.fields(ExtractorSettings)}
    with (
        listening(settings.host, settings.port) as (listener, url),
        contextlib.closing(Extractor(languages=_languages(settings), **options)) as extractor,
        contextlib.closing(Batcher(extractor)) as batcher,
    ):
        if not is_loopback(settings.host):
            logger.warning("Anybody who can reach %s can use the model, and learn what its KB holds.", url)
        app = create_app(batcher, settings)
        announce(url)
        run_app(app, listener)


def _languages(settings: ServerSettings) -> Sequence[str]:
    languages = settings.languages or SavedRules(locate(settings.model, MODEL)).languages
    if not languages:
        raise UserError("This model does not record its languages. Name them, as in --languages en de.")
    return languages
