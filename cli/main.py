"""The `disrex` command. Each command imports its work only when it runs, so that `--help` is instant."""

import argparse
import json
import logging
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from .. import dataset_script, demo, evaluation, hub_cards, training
from ..common.errors import UserError
from ..common.settings import Settings
from ..modeling.errors import ModelInputError
from ..training.settings import PRESETS
from . import printing
from .arguments import add_arguments, check_required


def _build(**given: Any) -> str:
    settings = dataset_script.BuildSettings(**given)
    return printing.dataset_summary(dataset_script.build(settings), settings.out)


def _import(**given: Any) -> str:
    settings = dataset_script.ImportSettings(**given)
    return printing.dataset_summary(dataset_script.import_dataset(settings), settings.out)


def _train(preset: str | None = None, **given: Any) -> None:
    training.train(training.TrainSettings.from_preset(preset, **given) if preset else training.TrainSettings(**given))


def _evaluate(as_json: bool, **given: Any) -> str:
    results = evaluation.evaluate_model(evaluation.EvaluateSettings(**given))
    return json.dumps(results) if as_json else printing.evaluation_summary(results)


def _push(**given: Any) -> str:
    return f"Pushed to {hub_cards.push(hub_cards.PushSettings(**given))}"


def _demo(**given: Any) -> str:
    result = demo.run_demo(demo.DemoSettings(**given))
    return "\n\n".join(
        [
            demo.NOTICE,
            printing.dataset_summary(result.dataset, result.dataset_folder),
            printing.evaluation_summary(result.metrics),
            printing.predictions_summary(result.predictions),
            f"The model is in {result.model_folder}.",
        ]
    )


class _Command(NamedTuple):
    settings: type[Settings]
    run: Callable[..., str | None]
    separator: str = "-"


_COMMANDS = {
    "demo": _Command(demo.DemoSettings, _demo),
    "build": _Command(dataset_script.BuildSettings, _build),
    "import": _Command(dataset_script.ImportSettings, _import),
    "train": _Command(training.TrainSettings, _train, separator="_"),  # as in transformers' scripts
    "evaluate": _Command(evaluation.EvaluateSettings, _evaluate),
    "push": _Command(hub_cards.PushSettings, _push),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="disrex", description="Multilingual, distantly supervised relation extraction."
    )
    parser.add_argument("--version", action="version", version=f"disrex {version('disrex')}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, command in _COMMANDS.items():
        summary = command.settings.__doc__
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        add_arguments(subparser, command.settings, command.separator)
    subparsers.choices["train"].add_argument(
        "--preset", choices=PRESETS, help="published settings; options override them"
    )
    subparsers.choices["evaluate"].add_argument(
        "--json", dest="as_json", action="store_true", help="print one JSON object"
    )

    given = vars(parser.parse_args(argv))
    name = given.pop("command")
    check_required(subparsers.choices[name], _COMMANDS[name].settings, given)
    logger, handler = logging.getLogger("disrex"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        if report := _COMMANDS[name].run(**given):
            print(report)
    except (UserError, ModelInputError, OSError) as error:
        print(f"disrex {name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"\ndisrex {name}: interrupted", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
