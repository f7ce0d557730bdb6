"""`disrex train`: the checks that need no torch, so that a mistake shows at once, and then the run."""

from pathlib import Path

from ..common.errors import UserError
from ..dataset_script.storage import StoredDataset
from .record import RunRecord, new_record
from .settings import TrainSettings


def train(settings: TrainSettings) -> RunRecord:
    """Train a model, or resume a stopped run, as `disrex train` does. The best model is left in `settings.output_dir`.

    Args:
        settings: The dataset, the encoder, the folder to write, and how to learn. Each field is an option of the
            command, and `disrex train --help` describes them all.

    Returns:
        The run's record. Its `history` has the loss and the scores of every validation, and `best` is the entry of
        the model that was kept.

    Raises:
        UserError: If the dataset, the encoder or a setting is faulty. The message says what to change.

    Example:
        >>> record = train(TrainSettings(dataset="disrex", output_dir="runs/short", max_steps=2))
        >>> record.finished, record.best["step"]
        (True, 2)
    """
    dataset = StoredDataset(settings.dataset, settings.language)
    if Path(settings.output_dir).resolve() == Path(settings.encoder).resolve():
        raise UserError("--output_dir is the folder of --encoder, which training would replace. Choose another.")
    if not settings.reads_passages(dataset):
        settings = settings.for_bags()
    record = new_record(settings, dataset)

    from .whole_run import run

    return run(settings, dataset, record)
