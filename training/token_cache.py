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
from tqdm import tqdm

from ..common.files import fingerprint
from ..common.integrity import quick_digest
from ..common.progress import counted, progress_bar
from ..dataset_script.storage import StoredDataset
from ..modeling.bags import Row, TokenizedBags
from ..modeling.modeling import BagRelationModel
from ..modeling.passages import TokenizedPassages
from ..modeling.ragged import Ragged, offsets_of
from .teaching.lessons import taught_bags, taught_passages
from .teaching.verdicts import Verdicts

logger = logging.getLogger(__name__)

_VERSION = 5  # raise it when the files, or the tokens that a text gets, change
_PASSAGES_AT_ONCE, _BAGS_AT_ONCE = 256, 4_096
_SHAPES = "shapes.json"
_DIGEST = "digest"  # of the other files


def tokenize_split(
    model: BagRelationModel, dataset: StoredDataset, split: str, verdicts: Verdicts | None = None
) -> TokenizedBags:
    def parts(bar: tqdm) -> Iterator[TokenizedBags]:
        rows = counted(dataset.rows(split), bar)
        for batch in _batches(taught_bags(rows, verdicts) if verdicts else rows, _BAGS_AT_ONCE):
            yield model.tokenize(batch, labelled=True)

    def write(folder: Path) -> None:
        with progress_bar(f"Tokenising {split}", dataset.size(split), "bags") as bar:
            _write(parts(bar), folder)

    return _cached(TokenizedBags, model, dataset, split, verdicts, write)


def tokenize_passages(
    model: BagRelationModel, dataset: StoredDataset, split: str, verdicts: Verdicts | None = None
) -> TokenizedPassages:
    def parts(bar: tqdm) -> Iterator[TokenizedPassages]:
        rows = counted(dataset.passages(split), bar)
        for batch in _batches(taught_passages(rows, verdicts) if verdicts else rows, _PASSAGES_AT_ONCE):
            yield model.processor.passages(batch)

    def write(folder: Path) -> None:
        with progress_bar(f"Tokenising {split}", dataset.passage_count(split), "passages") as bar:
            _write(parts(bar), folder)

    return _cached(TokenizedPassages, model, dataset, split, verdicts, write)


def _batches(rows: Iterator[Row], size: int) -> Iterator[list[Row]]:
    while batch := list(itertools.islice(rows, size)):
        yield batch


def _cached(
    kind: type,
    model: BagRelationModel,
    dataset: StoredDataset,
    split: str,
    verdicts: Verdicts | None,
    write: Callable[[Path], None],
) -> Any:
    config = model.config
    data = (kind.__name__, dataset.record.content_hash, dataset.config, split, verdicts and verdicts.to_json())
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


def _write(parts: Iterable[Any], folder: Path) -> None:
    files, shapes = {}, {}
    with contextlib.ExitStack() as stack:
        for part in parts:
            for name, array in _arrays(part):
                if name not in files:
                    files[name], shapes[name] = stack.enter_context((folder / name).open("wb")), [0, *array.shape[1:]]
                files[name].write(array.astype(np.int32).tobytes())
                shapes[name][0] += len(array)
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
