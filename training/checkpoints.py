"""The run's folder: the best model, the record, and the checkpoint from which a killed run resumes."""

import dataclasses
import time
from pathlib import Path

import torch

from ..common.errors import UserError
from ..common.formats import MODEL
from ..common.output import Output
from ..hub_cards.cards import write_model_card
from .learner import Learner
from .record import RunRecord

CHECKPOINT = "checkpoint.pt"
# A checkpoint is due when writing it would take under this share of the time since the last.
_CHECKPOINT_SHARE = 0.02


def earlier_run(folder: Path, record: RunRecord) -> RunRecord | None:
    """The folder's record, if it is of this same run. Another run's results are never replaced unasked."""
    if not MODEL.is_at(folder):
        return None
    earlier = RunRecord(**MODEL.read(folder))
    if not (differences := record.differences(earlier)):
        return earlier
    if earlier.best or (folder / CHECKPOINT).exists():
        raise UserError(
            f"{folder} holds a run with {', '.join(differences)}. Choose another --output_dir, or pass --overwrite."
        )
    return None


def resume(folder: Path, learner: Learner) -> int:
    """Load the checkpoint, if there is one, and return the steps that are done."""
    if not (folder / CHECKPOINT).exists():
        return 0
    state = torch.load(folder / CHECKPOINT, map_location="cpu", weights_only=True)
    learner.load_state_dict(state["learner"])
    return state["step"]


class RunWriter:
    """Writes the folder. Only the main process has one, since all processes hold the same weights."""

    def __init__(self, output: Output, record: RunRecord, learner: Learner) -> None:
        self._output, self._record, self._learner = output, record, learner
        self._next_checkpoint = time.monotonic() + 5

    def save_record(self) -> None:
        with self._output.staging() as staged:
            MODEL.write(staged, dataclasses.asdict(self._record))

    def save_model(self) -> None:
        with self._output.staging() as staged, self._learner.vocabulary.whole():
            self._learner.model.save_pretrained(staged)
            self._record.files = sorted(path.name for path in staged.iterdir())
            write_model_card(staged, dataclasses.asdict(self._record))
        self.save_record()  # last, so that it never names a model that has not arrived

    def checkpoint_is_due(self) -> bool:
        return time.monotonic() >= self._next_checkpoint

    def save_checkpoint(self, step: int) -> None:
        started = time.monotonic()
        with self._output.staging() as staged:
            torch.save({"step": step, "learner": self._learner.state_dict()}, staged / CHECKPOINT)
        self._next_checkpoint = time.monotonic() + max(5, (time.monotonic() - started) / _CHECKPOINT_SHARE)

    def discard_checkpoint(self) -> None:
        (self._output.folder / CHECKPOINT).unlink(missing_ok=True)
