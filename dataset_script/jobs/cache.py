"""Finished work, kept under a hash of all that decided it. So a build resumes, and never meets stale work."""

import contextlib
import functools
import hashlib
import json
import logging
import os
import time
import unicodedata
from collections.abc import Callable, Iterator
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xxhash
from huggingface_hub import cached_assets_path

from ...common.files import file_digest, fingerprint
from ...common.output import replacing

logger = logging.getLogger(__name__)

_KEPT_DAYS = 30
_LIBRARIES = (
    "babel",
    "pystemmer",
    "icu4py",
    "openpyxl",
    "pyoxigraph",
    "pypdfium2",
    "python-docx",
    "regex",
    "selectolax",
    "spacy",
    "thinc",
    "tokenizers",
    "torch",
    "transformers",
)
_CACHED_PACKAGES = ("common", "dataset_script", "extraction", "modeling")


class Cache:
    """A folder of files that each appear whole or not at all. Those that no build has used for a month are deleted."""

    def __init__(self, parent: str | Path | None = None) -> None:
        self.folder = Path(parent or cached_assets_path("disrex", "builds")).absolute() / "disrex-cache"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's text
        for file in self.folder.iterdir():
            with contextlib.suppress(FileNotFoundError):  # other builds use the folder too
                if file.stat().st_mtime < time.time() - _KEPT_DAYS * 86_400:
                    file.unlink()

    def path(self, *key: object, suffix: str) -> Path:
        """Where the result that follows from `key` is, or is to be written."""
        path = self.folder / f"{fingerprint([_code(), *map(repr, key)])}{suffix}"
        with contextlib.suppress(FileNotFoundError):
            os.utime(path)
            os.utime(_seal_of(path))
        return path


@contextlib.contextmanager
def sealing(path: Path) -> Iterator[Path]:
    """Like `replacing`, but the file's checksum is kept beside it."""
    with replacing(path) as partial:
        yield partial
        _seal_of(path).write_bytes(_checksum(partial))


def is_whole(path: Path) -> bool:
    """Whether a file is there as `sealing` wrote it. A damaged one is deleted, so that its work is done again."""
    if not path.exists():
        return False
    with contextlib.suppress(FileNotFoundError):
        if _seal_of(path).read_bytes() == _checksum(path):
            return True
    logger.warning("%s was damaged, and its work is done again.", path)
    path.unlink(missing_ok=True)
    return False


def kept_json(path: Path, work: Callable[[], object]) -> Any:
    """The result of `work`, which runs only if the file does not hold it."""
    if not is_whole(path):
        with sealing(path) as partial:
            partial.write_text(json.dumps(work()))
    return json.loads(path.read_bytes())


def _seal_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.checksum")


def _checksum(path: Path) -> bytes:
    hasher: Any = xxhash.xxh3_64
    with path.open("rb") as file:
        return hashlib.file_digest(file, hasher).digest()


@functools.cache
def _code() -> str:
    """Other code may give other results."""
    return fingerprint([unicodedata.unidata_version, *map(version, _LIBRARIES), *map(file_digest, source_files())])


def source_files() -> list[Path]:
    """The code whose results are kept. Each folder is found by its package, wherever this file lies."""
    package = __name__.partition(".")[0]
    folders = [Path(str(resources.files(f"{package}.{name}"))) for name in _CACHED_PACKAGES]
    return [file for folder in folders for file in sorted(folder.rglob("*.py"))]
