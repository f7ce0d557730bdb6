"""A model's export for ONNX Runtime, on disk. It counts only beside the very weights that it was made from."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

INT8_FOLDER = "int8"
EXPORTED_HEAD = "pairs"  # the paper's heads stay in torch, so that their figures are exact
ENCODER, HEAD = "encoder.onnx", "head.onnx"  # only a model that finds entities has the second

_RECORD = "export.json"
_VERSION = 1  # of the graphs' inputs and outputs
_MOST_ERROR = 0.15


class Export(NamedTuple):
    folder: Path
    error: float | None  # of the encoder's output on a sample, relative to fp32; None if the export failed

    @property
    def is_faithful(self) -> bool:
        return self.error is not None and self.error <= _MOST_ERROR

    @property
    def reads_raw_text(self) -> bool:
        return (self.folder / HEAD).exists()


def weights_digest(model: Path) -> str:
    files = sorted(model.absolute().glob("*.safetensors"))
    return "-".join([str(_VERSION), *(_file_digest(path, path.stat().st_mtime_ns) for path in files)])


@functools.cache
def _file_digest(path: Path, _modified: int) -> str:
    hashing: Any = xxhash.xxh3_128
    with path.open("rb") as file:
        return hashlib.file_digest(file, hashing).hexdigest()


def read_export(folder: Path, model: Path) -> Export | None:
    """None unless the folder holds a whole export of that model's weights."""
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        is_current = record["weights"] == weights_digest(model) and record["sizes"] == _sizes(folder)
        is_whole = "digests" not in record or record["digests"] == _digests(folder)  # older exports have none
        return Export(folder, record["error"]) if is_current and is_whole else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def finish_export(export: Export, model: Path) -> None:
    record = {"weights": weights_digest(model), "sizes": _sizes(export.folder), "error": export.error}
    record["digests"] = _digests(export.folder)
    (export.folder / _RECORD).write_text(json.dumps(record, indent=2) + "\n")


def _digests(folder: Path) -> dict[str, str]:
    return {name: _file_digest(folder / name, (folder / name).stat().st_mtime_ns) for name in _sizes(folder)}


def _sizes(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in (ENCODER, HEAD) if (folder / name).exists()}
