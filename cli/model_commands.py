"""The commands that train, score and publish models."""

import json
from collections.abc import Mapping
from typing import Any

from .. import demo, evaluation, extraction, hub_cards, training
from .build_command import dataset_summary
from .command import Command
from .evaluation_text import evaluation_text, reproduction_text, scores_text
from .facts_text import fact_scores_text, facts_text


def _train(preset: str | None = None, **given: Any) -> None:
    training.train(training.TrainSettings.from_preset(preset, **given) if preset else training.TrainSettings(**given))


def _evaluate(as_json: bool, **given: Any) -> str:
    settings = evaluation.EvaluateSettings(**given)
    results = evaluation.evaluate_model(settings)
    if as_json:
        return json.dumps(results)
    return fact_scores_text(results) if settings.gold else evaluation_text(results)


def _reproduce(as_json: bool, **given: Any) -> str | None:
    settings = training.ReproduceSettings(**given)
    results = training.reproduce(settings)
    if not training.join_processes().is_main_process:
        return None
    return json.dumps(results) if as_json else f"{reproduction_text(results)}\nThe reports are in {settings.out}."


def _extract(**given: Any) -> None:
    extraction.extract_to_file(extraction.ExtractSettings(**given))


def _serve(**given: Any) -> None:
    def announce(url: str) -> None:
        print(f"Listening on {url}\nOpen it to paste a text. The API's docs are at {url}/docs", flush=True)

    extraction.serve(extraction.ServerSettings(**given), announce)


def _push(**given: Any) -> str:
    return f"Pushed to {hub_cards.push(hub_cards.PushSettings(**given))}"


def _demo(**given: Any) -> str:
    result = demo.run_demo(demo.DemoSettings(**given))
    return "\n\n".join(
        [
            demo.NOTICE,
            dataset_summary(result.dataset, result.dataset_folder),
            scores_text(result.metrics),
            f"Facts in sentences that the model has not seen:\n{facts_text(result.facts)}",
            f"The model is in {result.model_folder}.",
            f"To see the sample's facts as a graph, with their evidence, open {result.page} in a browser.",
        ]
    )


COMMANDS: Mapping[str, Command] = {
    "demo": Command(demo.DemoSettings, _demo),
    "train": Command(training.TrainSettings, _train, separator="_"),  # as in transformers' scripts
    "evaluate": Command(evaluation.EvaluateSettings, _evaluate, has_json=True),
    "extract": Command(extraction.ExtractSettings, _extract),
    "serve": Command(extraction.ServerSettings, _serve),
    "reproduce": Command(training.ReproduceSettings, _reproduce, has_json=True),
    "push": Command(hub_cards.PushSettings, _push),
}
