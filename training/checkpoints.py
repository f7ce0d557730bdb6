"""The run's folder: where a run starts from, and how its model, its record and its checkpoints are written."""

import dataclasses
import logging
import time
from pathlib import Path

from ..common.earlier import keep_folder
from ..common.formats import MODEL
from ..common.output import Output
from ..hub_cards.cards import write_model_card
from .checkpoint_file import CHECKPOINT, Checkpoint, read_checkpoint, write_checkpoint
from .learner import Learner
from .lora import merged_weights
from .record import RunRecord
from .saved_model import digests_of, is_whole, saved_record

logger = logging.getLogger(__name__)

# A checkpoint is due when writing it would take under this share of the time since the last.
_CHECKPOINT_SHARE = 0.02
_CHECKPOINT_SECONDS = 5  # at least, between two


def earlier_run(folder: Path, record: RunRecord, overwrite: bool) -> tuple[RunRecord, Checkpoint | None]:
    """How far the run that `record` describes has come: the record to go on with, and any checkpoint to resume from.

    With `overwrite`, a finished run starts again. One that was stopped still resumes.
    """
    checkpoint = read_checkpoint(folder / CHECKPOINT)
    if not checkpoint and (folder / CHECKPOINT).exists():
        logger.warning("%s is damaged, so training does not resume from it.", folder / CHECKPOINT)
    if checkpoint and record.differences(_record_in(checkpoint)):
        checkpoint = None
    if overwrite and not checkpoint:
        return record, None

    saved = _own_model(folder, record)
    if not checkpoint:
        return (saved if saved and saved.finished else record), None
    if saved and not saved.finished:  # its record may be newer than the checkpoint's
        return saved, checkpoint
    stopped = _record_in(checkpoint)
    if stopped.files and not saved:  # no later step need be as good as the model that it had saved
        logger.warning("The best model so far is lost, so training starts from the first step.")
        (folder / CHECKPOINT).unlink(missing_ok=True)
        return record, None
    return stopped, checkpoint


def _own_model(folder: Path, record: RunRecord) -> RunRecord | None:
    """The record of the folder's model, if it is of this run and whole."""
    saved = saved_record(folder)
    if saved and not record.differences(saved) and is_whole(folder, saved):
        return saved
    return None


def _record_in(checkpoint: Checkpoint) -> RunRecord:
    """A checkpoint has its own, since the folder's describes an earlier model until this run has saved one."""
    return RunRecord(**checkpoint["record"])


class RunWriter:
    """Writes the folder. Only the main process has one, since all processes hold the same weights.

    An earlier result there stays until this run is about to write over it, and is then kept beside the folder.
    """

    def __init__(self, output: Output, record: RunRecord, learner: Learner) -> None:
        self._output, self._record, self._learner = output, record, learner
        self._next_checkpoint = time.monotonic() + _CHECKPOINT_SECONDS
        self._has_earlier_model = self._finds_earlier_model()
        self._has_earlier_checkpoint = self._finds_earlier_checkpoint()
        if not MODEL.is_at(output.folder):
            self.save_record()  # which marks the folder as a model's

    def save_record(self) -> None:
        with self._output.staging() as staged:
            MODEL.write(staged, dataclasses.asdict(self._record))

    def save_model(self) -> None:
        model = self._learner.model
        with self._output.staging() as staged, self._learner.vocabulary.whole():
            model.save_pretrained(staged, state_dict=merged_weights(model))
            self._record.files = sorted(path.name for path in staged.iterdir())
            self._record.digests = digests_of(staged)
            encoder = {"encoder_type": model.config.encoder_config["model_type"], "max_tokens": model.config.max_tokens}
            write_model_card(staged, dataclasses.asdict(self._record) | encoder)
            if self._has_earlier_model or self._has_earlier_checkpoint:
                self._keep_earlier()
        self.save_record()  # last, so that it never names a model that has not arrived

    def checkpoint_is_due(self) -> bool:
        return time.monotonic() >= self._next_checkpoint

    def save_checkpoint(self, step: int) -> None:
        if self._has_earlier_checkpoint:
            self._keep_earlier()
        started = time.monotonic()
        checkpoint = {"step": step, "record": dataclasses.asdict(self._record), "learner": self._learner.state_dict()}
        with self._output.staging() as staged:
            write_checkpoint(staged / CHECKPOINT, checkpoint)
        ended = time.monotonic()
        self._next_checkpoint = ended + max(_CHECKPOINT_SECONDS, (ended - started) / _CHECKPOINT_SHARE)

    def discard_checkpoint(self) -> None:
        (self._output.folder / CHECKPOINT).unlink(missing_ok=True)

    def _finds_earlier_model(self) -> bool:
        """Any model but the one that this run, before it was stopped, had saved as its best so far."""
        saved = saved_record(self._output.folder)
        return saved is not None and (saved.finished or bool(self._record.differences(saved)))

    def _finds_earlier_checkpoint(self) -> bool:
        checkpoint = read_checkpoint(self._output.folder / CHECKPOINT, device="meta")
        return checkpoint is not None and bool(self._record.differences(_record_in(checkpoint)))

    def _keep_earlier(self) -> None:
        files = [MODEL.record_file, "README.md"]
        if saved := saved_record(self._output.folder):
            files += [*saved.files, *saved.export_files]
        if self._has_earlier_checkpoint:
            files.append(CHECKPOINT)
        keep_folder(self._output.folder, files, self._output.scratch)
        if self._has_earlier_checkpoint:
            self.discard_checkpoint()
        self._has_earlier_model = self._has_earlier_checkpoint = False
