"""The run's folder: the best model, the record, and the checkpoint from which a killed run resumes."""

import contextlib
import dataclasses
import logging
import time
import zipfile
from pathlib import Path
from typing import Any

import torch

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.integrity import is_well_formed, quick_digest
from ..common.output import Output
from ..hub_cards.cards import write_model_card
from .learner import Learner
from .lora import merged_weights
from .record import RunRecord

logger = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"
# A checkpoint is due when writing it would take under this share of the time since the last.
_CHECKPOINT_SHARE = 0.02
_EDITABLE = "config.json"  # its owner may set another threshold, so it has no digest
_ZIP_FOLDER = 0x10  # torch reads no bytes for an entry with this attribute, and no checksum covers it


def earlier_run(folder: Path, record: RunRecord, overwrite: bool) -> tuple[RunRecord, dict[str, Any] | None]:
    """The record to go on with, and this run's checkpoint if it has one. Another run is never replaced unasked.

    The checkpoint holds its own record: a run that overwrites another leaves that one whole until it has a model.
    """
    saved = _saved_run(folder)
    saved_here = saved if saved and not record.differences(saved) else None
    checkpoint = _read_checkpoint(folder / CHECKPOINT)
    running = RunRecord(**checkpoint["record"]) if checkpoint else None
    can_resume = running is not None and not record.differences(running)
    if not can_resume:
        if overwrite:
            return record, None
        for other in (saved, running):
            if other and (differences := record.differences(other)):
                raise UserError(
                    f"{folder} holds a run with {', '.join(differences)}. Choose another folder, or pass --overwrite."
                )

    if saved_here and not _has_whole_model(folder, saved_here):
        saved_here = None
    if not running:
        return (saved_here if saved_here and saved_here.finished else record), None
    if running.files and not saved_here:  # its best model is lost, and no later step need be as good
        logger.warning("The best model so far is lost, so training starts from the first step.")
        (folder / CHECKPOINT).unlink(missing_ok=True)
        return record, None
    return (saved_here if saved_here and not saved_here.finished else running), checkpoint


def _saved_run(folder: Path) -> RunRecord | None:
    """The record of the model in the folder, if even a part of one is there."""
    if not MODEL.is_at(folder):
        return None
    try:
        saved = RunRecord(**MODEL.read(folder))
    except TypeError as error:
        raise UserError(f"{folder / MODEL.record_file} is damaged. Train into a new folder. ({error})") from error
    return saved if any((folder / name).exists() for name in saved.files) else None


def _has_whole_model(folder: Path, saved: RunRecord) -> bool:
    """A finished model's file that opens but differs may be its owner's work, so it is set aside and not replaced."""
    needed = [name for name in saved.files if saved.finished or not name.endswith(".py")]  # resuming runs none
    damaged = [name for name in needed if not _is_as_saved(folder / name, saved.digests.get(name))]
    for name in damaged:
        logger.warning("%s is missing, damaged or changed, so the model is trained again.", folder / name)
        if saved.finished and is_well_formed(folder / name):
            with contextlib.suppress(FileNotFoundError):  # another process was first
                kept = (folder / name).replace(folder / f"{name}.changed")
                logger.warning("It is kept as %s.", kept.name)
    return not damaged


def _is_as_saved(path: Path, digest: str | None) -> bool:
    try:
        return quick_digest(path) == digest if digest else is_well_formed(path)
    except OSError:
        return False


def _read_checkpoint(path: Path) -> dict[str, Any] | None:
    """A checkpoint is a zip archive, whose checksums torch writes but does not check."""
    if not path.exists():
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            has_folders = any(entry.external_attr & _ZIP_FOLDER for entry in archive.infolist())
            if has_folders or archive.testzip():
                raise zipfile.BadZipFile("its content has changed")
        return torch.load(path, map_location="cpu", weights_only=True)
    except (PermissionError, MemoryError):  # the file may be whole
        raise
    except Exception as error:  # damage can lead either parser to nearly any error
        logger.warning("%s is damaged, so training does not resume from it. (%s)", path, error)
        return None


class RunWriter:
    """Writes the folder. Only the main process has one, since all processes hold the same weights."""

    def __init__(self, output: Output, record: RunRecord, learner: Learner) -> None:
        self._output, self._record, self._learner = output, record, learner
        self._next_checkpoint = time.monotonic() + 5
        if not MODEL.is_at(output.folder):
            self.save_record()  # which marks the folder as a model's

    def save_record(self) -> None:
        with self._output.staging() as staged:
            MODEL.write(staged, dataclasses.asdict(self._record))

    def save_model(self) -> None:
        with self._output.staging() as staged, self._learner.vocabulary.whole():
            self._learner.model.save_pretrained(staged, state_dict=merged_weights(self._learner.model))
            self._record.files = sorted(path.name for path in staged.iterdir())
            self._record.digests = {
                name: quick_digest(staged / name) for name in self._record.files if name != _EDITABLE
            }
            config = self._learner.model.config
            model = {"encoder_type": config.encoder_config["model_type"], "max_tokens": config.max_tokens}
            write_model_card(staged, dataclasses.asdict(self._record) | model)
        self.save_record()  # last, so that it never names a model that has not arrived

    def checkpoint_is_due(self) -> bool:
        return time.monotonic() >= self._next_checkpoint

    def save_checkpoint(self, step: int) -> None:
        started = time.monotonic()
        # Given a path, torch would not say why a write failed.
        with self._output.staging() as staged, (staged / CHECKPOINT).open("wb") as file:
            state = {"step": step, "record": dataclasses.asdict(self._record), "learner": self._learner.state_dict()}
            torch.save(state, file)
        self._next_checkpoint = time.monotonic() + max(5, (time.monotonic() - started) / _CHECKPOINT_SHARE)

    def discard_checkpoint(self) -> None:
        (self._output.folder / CHECKPOINT).unlink(missing_ok=True)
