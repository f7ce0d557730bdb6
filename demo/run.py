"""The whole path over the sample: build, train, evaluate and extract."""

import logging
from pathlib import Path
from typing import Any, NamedTuple

from ..common.errors import UserError
from ..dataset_script import BuildSettings, DatasetRecord, build
from ..evaluation import EvaluateSettings, evaluate_model
from ..extraction import Extractor, ExtractSettings, extract_to_file
from ..training import TrainSettings, train
from .sample import NOTICE, UNSEEN, write_sample, write_types, write_unseen
from .settings import DemoSettings

logger = logging.getLogger(__name__)


class DemoResult(NamedTuple):
    dataset: DatasetRecord
    dataset_folder: Path
    model_folder: Path
    metrics: dict[str, Any]
    facts: list[dict[str, Any]]  # in sentences that the sample lacks
    page: Path  # of the facts in those and in the sample


def run_demo(settings: DemoSettings) -> DemoResult:
    out = Path(settings.out)
    notice, dataset, model = out / "ABOUT_THIS_DEMO.txt", out / "dataset", out / "model"
    if out.exists() and not notice.exists() and any(out.iterdir()):
        raise UserError(f"{out} exists and is not from an earlier demo. Choose a new or empty folder with --out.")
    out.mkdir(parents=True, exist_ok=True)
    notice.write_text(f"{NOTICE}\nRunning the demo again rewrites sample/, and reuses the model.\n", encoding="utf-8")
    logger.info(NOTICE)

    text, kb = write_sample(out / "sample")
    sources = [f"{language}={path}" for language, path in text.items()]
    # The sample says each thing twice, so few pairs would stand in its test documents alone.
    record = build(
        BuildSettings(text=sources, kb=[kb], out=dataset, ner=["none"], min_bags=2, na_share=0.5, split="pairs")
    )
    train(
        TrainSettings(
            dataset=dataset,
            output_dir=model,
            encoder=settings.encoder,
            epochs=4,
            batch_size=8,
            learning_rate=2e-4,
            overwrite=settings.overwrite,
        )
    )
    metrics = evaluate_model(EvaluateSettings([model], dataset))
    page = out / "found.html"
    unseen = [f"{language}={path}" for language, path in write_unseen(out / "sample").items()]
    types = write_types(out / "sample")  # by which the page colours its entities
    extract_to_file(ExtractSettings(model, text=[*sources, *unseen], kb=[kb, types], out=page))
    return DemoResult(record, dataset, model, metrics, Extractor(model, list(UNSEEN))(UNSEEN), page)
