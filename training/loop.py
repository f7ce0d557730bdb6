"""The training loop."""

import logging
import math

import numpy as np
import torch
from tqdm.contrib.logging import logging_redirect_tqdm

from ..common.errors import UserError
from ..common.progress import progress_bar
from ..evaluation.metrics import bag_metrics, best_threshold, chance_auc
from ..evaluation.split import label_cells
from ..modeling.bags import TokenizedBags
from .checkpoints import RunWriter
from .learner import Learner
from .raw_text_curve import raw_text_curve
from .record import RunRecord

logger = logging.getLogger(__name__)

_LOG_STEPS = 10
_ABOVE_CHANCE = 0.05  # the share of the way from chance to a perfect AUC below which a model has learnt nothing
_COLLAPSED = """
WARNING: VALIDATION IS AT CHANCE. Its AUC is %.3f, and the relations' frequencies alone give %.3f.
Either the run is too short, or the encoder has collapsed, which a lower --learning_rate, a longer --warmup or
another --seed can prevent.
"""


def fit(
    learner: Learner, validation: TokenizedBags | None, record: RunRecord, writer: RunWriter | None, done: int
) -> None:
    """Train from step `done` to the end, keeping the model with the best validation AUC."""
    accelerator, schedule = learner.accelerator, learner.schedule
    record.history = [entry for entry in record.history if entry["step"] <= done]
    losses: list[torch.Tensor] = []
    bar = progress_bar("Training", schedule.steps, "steps", initial=done, show=accelerator.is_main_process)
    with bar, logging_redirect_tqdm([logging.getLogger("disrex")]):
        for step in range(done + 1, schedule.steps + 1):
            losses.append(learner.step(step - 1))
            bar.update()
            validates = schedule.validates_after(step)
            if validates or step % _LOG_STEPS == 0:
                loss = _log_loss(learner, losses, step)
                bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                losses.clear()
                if validates:
                    _validate(learner, validation, record, writer, step, loss)
            if writer and step < schedule.steps and (validates or writer.checkpoint_is_due()):
                writer.save_checkpoint(step)
    record.finished = True
    if writer:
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
    learner: Learner, bags: TokenizedBags | None, record: RunRecord, writer: RunWriter | None, step: int, loss: float
) -> None:
    config = learner.model.config
    metrics: dict[str, float] = {}
    chance, at_chance = 0.0, False
    if bags is not None:
        scores = learner.score(bags)
        gold = label_cells(np.split(bags.labels.values, bags.labels.offsets[1:-1]), len(config.relations))
        chance = chance_auc(gold)
        config.raw_text_curve = raw_text_curve(scores, gold, bags, record.dataset["sampling_rates"], config)
        config.threshold = best_threshold(scores, gold)
        metrics = bag_metrics(scores, gold, config.threshold)
        at_chance = metrics["auc"] < chance + _ABOVE_CHANCE * (1 - chance)
        learner.accelerator.log({f"validation/{name}": value for name, value in metrics.items()}, step=step)

    entry = {"step": step, "loss": loss, "threshold": config.threshold, "metrics": metrics, "at_chance": at_chance}
    record.history.append(entry)
    is_best = not record.best or not metrics or metrics["auc"] >= record.best["metrics"]["auc"]
    if is_best:
        record.best = entry
    if writer:
        writer.save_model() if is_best else writer.save_record()
        scored = f", validation AUC {metrics['auc']:.3f}, micro-F1 {metrics['micro_f1']:.3f}" if metrics else ""
        epoch = step / learner.schedule.steps_per_epoch
        logger.info("Epoch %.3g, step %d: loss %.3f%s%s", epoch, step, loss, scored, " (saved)" if is_best else "")
        if at_chance:
            logger.warning(_COLLAPSED, metrics["auc"], chance)
