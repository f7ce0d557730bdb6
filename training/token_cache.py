"""Tokenising a split once, into files that every process and every later run maps into memory."""

import contextlib
import dataclasses
import itertools
import json
import logging
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from huggingface_hub import cached_assets_path

from ..common.files import fingerprint
from ..common.integrity import quick_digest
from ..common.progress import progress_bar
from ..dataset_script.storage import StoredDataset
from ..modeling.bags import TokenizedBags
from ..modeling.modeling import BagRelationModel
from ..modeling.passages import TokenizedPassages
from ..modeling.ragged import Ragged, offsets_of

logger = logging.getLogger(__name__)

_VERSION = 4  # raise it when the files, or the tokens that a text gets, change
_PASSAGES_AT_ONCE = 256
_SHAPES = "shapes.json"
_DIGEST = "digest"  # of the other files


def tokenize_split(model: BagRelationModel, dataset: StoredDataset, split: str) -> TokenizedBags:
    def write(folder: Path) -> None:
        parts = (model.tokenize(rows, labelled=True) for rows in dataset.batches(split))
        _write(parts, folder, f"Tokenising {split}", dataset.size(split), "bags")

    return _cached(TokenizedBags, model, dataset, split, write)


def tokenize_passages(model: BagRelationModel, dataset: StoredDataset, split: str) -> TokenizedPassages:
    def parts() -> Iterator[TokenizedPassages]:
        rows = dataset.passages(split)
        while batch := list(itertools.islice(rows, _PASSAGES_AT_ONCE)):
            yield model.processor.passages(batch)

    def write(folder: Path) -> None:
        _write(parts(), folder, f"Tokenising {split}", dataset.passage_count(split), "passages")

    return _cached(TokenizedPassages, model, dataset, split, write)


def _cached(
    kind: type, model: BagRelationModel, dataset: StoredDataset, split: str, write: Callable[[Path], None]
) -> Any:
    config = model.config
    data = (kind.__name__, dataset.record.content_hash, dataset.config, split)
    tokenizer = (model.tokenizer.backend_tokenizer.to_str(), model.head.layout.marked)
    options = (config.max_tokens, config.text_form, config.languages, config.types)
    folder = cached_assets_path("disrex", "tokens") / fingerprint(map(str, (_VERSION, *data, *tokenizer, *options)))
    with FileLock(folder.with_suffix(".lock")):  # one process tokenises, and the others wait for it
        if folder.exists() and not _is_intact(folder):
            logger.warning("The cached tokens of the %s split are damaged, so they are made again.", split)
            shutil.rmtree(folder)
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            write(partial)
            (partial / _DIGEST).write_text(_digest(partial))
            partial.rename(folder)
        return _read(kind, folder)


def _digest(folder: Path) -> str:
    files = [path for path in sorted(folder.iterdir()) if path.name != _DIGEST]
    return fingerprint(f"{path.name} {quick_digest(path)}" for path in files)


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _DIGEST).read_bytes() == _digest(folder).encode()
    except OSError:
        return False


def _arrays(examples: Any) -> Iterator[tuple[str, np.ndarray]]:
    """With lengths in place of offsets, so that the arrays of several parts can be laid end to end."""
    for field in dataclasses.fields(examples):
        value = getattr(examples, field.name)
        if isinstance(value, Ragged):
            yield field.name, value.values
            yield f"{field.name}.lengths", value.lengths()
        else:
            yield field.name, np.diff(value) if field.name == "offsets" else value


def _write(parts: Iterable[Any], folder: Path, description: str, size: int, unit: str) -> None:
    files, shapes = {}, {}
    with contextlib.ExitStack() as stack, progress_bar(description, size, unit) as bar:
        for part in parts:
            for name, array in _arrays(part):
                if name not in files:
                    files[name], shapes[name] = stack.enter_context((folder / name).open("wb")), [0, *array.shape[1:]]
                files[name].write(array.astype(np.int32).tobytes())
                shapes[name][0] += len(array)
            bar.update(len(part))
    (folder / _SHAPES).write_text(json.dumps(shapes))


def _read(kind: type, folder: Path) -> Any:
    arrays = {
        name: np.asarray(np.memmap(folder / name, np.int32, "r", shape=tuple(shape)))
        if shape[0]
        else np.zeros(shape, int)
        for name, shape in json.loads((folder / _SHAPES).read_bytes()).items()
    }
    fields: dict[str, Any] = {field.name: arrays[field.name] for field in dataclasses.fields(kind)}
    for name in fields:
        if f"{name}.lengths" in arrays:
            fields[name] = Ragged(arrays[name], offsets_of(arrays[f"{name}.lengths"]))
    return kind(**fields | {"offsets": offsets_of(arrays["offsets"])})
