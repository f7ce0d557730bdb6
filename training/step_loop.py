"""The training loop."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from tqdm.contrib.logging import logging_redirect_tqdm

from ..common.errors import UserError
from ..common.progress import progress_bar
from .checkpoints import RunWriter
from .learner import Learner
from .record import RunRecord, describe, is_to_keep

logger = logging.getLogger(__name__)

Validation = Callable[
    [Learner], dict[str, Any]
]  # it adds to an entry of the history, and a later one has the last word

_LOG_STEPS = 10
_COLLAPSED = """
WARNING: VALIDATION IS AT CHANCE. Either the run is too short, or the encoder has collapsed, which a lower
--learning_rate, a longer --warmup or another --seed can prevent.
"""


def fit(
    learner: Learner, validations: Sequence[Validation], record: RunRecord, writer: RunWriter | None, done: int
) -> None:
    """Train from step `done` to the end, keeping the model that validates best."""
    accelerator, schedule = learner.accelerator, learner.schedule
    record.history = [entry for entry in record.history if entry["step"] <= done]
    schedule.follow(record.history)
    losses: list[torch.Tensor] = []
    bar = progress_bar("Training", schedule.steps, "steps", initial=done, show=accelerator.is_main_process)
    with bar, logging_redirect_tqdm([logging.getLogger("disrex")]):
        while done < schedule.steps:
            losses.append(learner.step(done))
            done += 1
            bar.update()
            validates = schedule.validates_after(done)
            if validates or done % _LOG_STEPS == 0:
                loss = _log_loss(learner, losses, done)
                bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                losses.clear()
                if validates:
                    _validate(learner, validations, record, writer, done, loss)
                    schedule.follow(record.history)
                    bar.total = schedule.steps
            if writer and done < schedule.steps and (validates or writer.checkpoint_is_due()):
                writer.save_checkpoint(done)
    record.finished = True
    if writer:
        if done < schedule.planned_steps:
            logger.info("Validation had stopped improving, so the run ended early.")
        writer.save_record()
        writer.discard_checkpoint()


def _log_loss(learner: Learner, losses: list[torch.Tensor], step: int) -> float:
    """Reading a loss makes the host wait for the device, so it is done once for several steps."""
    accelerator = learner.accelerator
    loss = float(torch.as_tensor(accelerator.reduce(torch.stack(losses).mean(), "mean")))
    if not math.isfinite(loss):
        raise UserError(f"The loss became {loss} by step {step}. Lower --learning_rate, or pass --precision fp32.")
    accelerator.log({"train/loss": loss, "train/learning_rate": learner.optimizer.param_groups[0]["lr"]}, step=step)
    return loss


def _validate(
    learner: Learner,
    validations: Sequence[Validation],
    record: RunRecord,
    writer: RunWriter | None,
    step: int,
    loss: float,
) -> None:
    entry: dict[str, Any] = {"step": step, "loss": loss, "metrics": {}, "at_chance": False}
    for validation in validations:
        entry |= validation(learner)
    entry["threshold"] = learner.model.config.threshold
    for group, key in (("validation", "metrics"), ("validation/documents", "documents")):
        learner.accelerator.log({f"{group}/{name}": value for name, value in entry.get(key, {}).items()}, step=step)

    record.history.append(entry)
    is_best = is_to_keep(record.history)
    if is_best:
        record.best = entry
    if writer:
        writer.save_model() if is_best else writer.save_record()
        scored = f", validation {describe(entry)}" if validations else ""
        epoch = step / learner.schedule.steps_per_epoch
        logger.info("Epoch %.3g, step %d: loss %.3f%s%s", epoch, step, loss, scored, " (saved)" if is_best else "")
        if entry["at_chance"]:
            logger.warning(_COLLAPSED)
