"""The checkpoint: one file with the step, the run's record and the learner's state."""

import zipfile
from pathlib import Path
from typing import Any

import torch

CHECKPOINT = "checkpoint.pt"
_ZIP_FOLDER = 0x10  # torch reads no bytes for an entry with this attribute, and no checksum covers it

Checkpoint = dict[str, Any]


def write_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    with path.open("wb") as file:  # given a path, torch would not say why a write failed
        torch.save(checkpoint, file)


def read_checkpoint(path: Path, device: str = "cpu") -> Checkpoint | None:
    """None if it is missing or damaged. On the device `meta`, its tensors take no memory."""
    try:
        _check_archive(path)
        return torch.load(path, map_location=device, weights_only=True)
    except (PermissionError, MemoryError):  # the file may be whole
        raise
    except Exception:  # damage can lead either parser to nearly any error
        return None


def _check_archive(path: Path) -> None:
    """A checkpoint is a zip archive, whose checksums torch writes but does not check."""
    with zipfile.ZipFile(path) as archive:
        has_folders = any(entry.external_attr & _ZIP_FOLDER for entry in archive.infolist())
        if has_folders or archive.testzip():
            raise zipfile.BadZipFile("its content has changed")
