"""Where on this machine a model's dataset is. The model itself names no path, since it may be published."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import cached_assets_path

from .loading import StoredDataset


def remember(dataset: StoredDataset) -> None:
    _note(dataset.record.content_hash).write_bytes(os.fsencode(dataset.folder.resolve()))


def recall(described: Mapping[str, Any]) -> Iterator[str]:
    """The places where the dataset that a model describes may be: where it was, and then its Hub id."""
    note = _note(described.get("content_hash", ""))
    if note.is_file():
        yield os.fsdecode(note.read_bytes())
    if described.get("hub_id"):
        yield described["hub_id"]


def _note(content_hash: str) -> Path:
    return cached_assets_path("disrex", "dataset-places") / Path(f"{content_hash}.path").name
