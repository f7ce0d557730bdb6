"""`disrex train`: the checks that need no torch, so that a mistake shows at once, and then the run."""

from pathlib import Path

from ..common.errors import UserError
from ..dataset_script.storage import StoredDataset
from .record import RunRecord, new_record
from .settings import TrainSettings


def train(settings: TrainSettings) -> RunRecord:
    """Train, or resume a killed run, and leave the best model in `settings.output_dir`.

    >>> train(TrainSettings(dataset="disrex", output_dir="runs/model", epochs=1)).best["metrics"]["auc"]
    """
    dataset = StoredDataset(settings.dataset, settings.language)
    if Path(settings.output_dir).resolve() == Path(settings.encoder).resolve():
        raise UserError("--output_dir is the folder of --encoder, which training would replace. Choose another.")
    if not settings.reads_passages(dataset):
        settings = settings.for_bags()
    record = new_record(settings, dataset)

    from .whole_run import run

    return run(settings, dataset, record)
