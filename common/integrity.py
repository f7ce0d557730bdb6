"""Noticing that a file which disrex wrote has been cut off or damaged since."""

import hashlib
import json
from pathlib import Path
from typing import Any

import xxhash
from safetensors import SafetensorError, safe_open


def quick_digest(path: Path) -> str:
    """A hash that keeps up with the disk. It shows accidents, not forgeries."""
    hashing: Any = xxhash.xxh3_128
    with path.open("rb") as file:
        return hashlib.file_digest(file, hashing).hexdigest()


def is_well_formed(path: Path) -> bool:
    """Whether a model's file is there and opens. That needs no digest, so it holds for one that its owner changed."""
    try:
        if path.suffix == ".safetensors":
            safe_open(path, framework="numpy")
        elif path.suffix == ".json":
            json.loads(path.read_bytes())
        return path.stat().st_size > 0
    except (OSError, ValueError, SafetensorError):
        return False
