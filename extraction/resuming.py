"""Keeping an extraction's finished work beside its output, so that the same command resumes it."""

import contextlib
import logging
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..common.files import fingerprint_inputs
from ..common.output import WORKSPACE, take_lock
from ..dataset_script.jobs import Cache, kept_json
from ..modeling.facts import Finding
from ..modeling.int8_files import weights_digest
from .loading import Loaded

logger = logging.getLogger(__name__)

_SUFFIX = ".findings"

Finder = Callable[[list[Any]], list[Finding]]  # from some documents, or from some pairs with their sentences


@contextlib.contextmanager
def workspace_of(out: Path) -> Iterator[Cache]:
    """It holds the user's text, so it outlives the job only if that is stopped after some of it was scored."""
    folder = out.with_name(f"{WORKSPACE}-{out.name}")
    lock, is_done = take_lock(folder, out), False
    try:
        with lock:
            yield Cache(folder)
        is_done = True
    finally:
        if is_done or not any(folder.glob(f"*/[!.]*{_SUFFIX}")):
            shutil.rmtree(folder, ignore_errors=True)
        else:
            logger.info("The same command resumes from %s. Delete that folder if you give up.", folder)


def resuming(find: Finder, cache: Cache, model: Loaded, options: object) -> Finder:
    """`find`, but each result is kept under a hash of the model, the options and its input."""
    weights = (
        weights_digest(model.folder),
        fingerprint_inputs((file.name, file) for file in model.folder.glob("*.json")),
    )

    def find_once(batch: list[Any]) -> list[Finding]:
        path = cache.path(weights, options, batch, suffix=_SUFFIX)
        return [Finding(*fields) for fields in kept_json(path, lambda: find(batch))]

    return find_once
