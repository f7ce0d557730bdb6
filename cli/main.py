"""The `disrex` command. Each command imports its work only when it runs, so that `--help` is instant."""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from ..common.errors import UserError, lack_of_room
from ..common.interrupts import exit_status, interruptible
from ..common.pipes import taking_pipes
from ..modeling.errors import ModelInputError
from ..training.settings import PRESETS, TrainSettings
from . import annotation_commands, build_command, dataset_commands, model_commands
from .arguments import Parser, add_arguments, check_required, suggestion
from .command import Command, CommandGroup

_COMMANDS = {
    **build_command.COMMANDS,
    **dataset_commands.COMMANDS,
    **model_commands.COMMANDS,
    **annotation_commands.COMMANDS,
}


def _add_commands(parser: argparse.ArgumentParser, commands: Mapping[str, Command | CommandGroup]) -> None:
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, command in commands.items():
        summary = command.help if isinstance(command, CommandGroup) else command.settings.__doc__
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if isinstance(command, CommandGroup):
            _add_commands(subparser, command.commands)
            continue
        subparser.set_defaults(_chosen=(command, subparser))
        add_arguments(subparser, command.settings, command.separator)
        if command.has_json:
            subparser.add_argument("--json", dest="as_json", action="store_true", help="print one JSON object")
        if command.settings is TrainSettings:
            subparser.add_argument("--preset", choices=PRESETS, help="published settings; options override them")


def _spare_collections() -> None:
    """Torch and transformers make a million objects that live to the end. Sweeping those takes a quarter of a start."""
    gc.set_threshold(2_000, 10, 1_000)
    atexit.register(gc.freeze)


def _bound_kernel_caches() -> None:
    """A CPU with bf16 compiles a kernel for each shape, and packs keep changing theirs. The usual 1,024 hold 1 GB."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):  # oneDNN's, and torch's around it
        os.environ.setdefault(name, "256")  # fewer would cost time


def _shorten_spinning() -> None:
    """Torch's threads spin for milliseconds before they sleep. On a busy machine that starves the one they wait for.

    A thirtieth of the usual count still spans the short gap between two operations. It is read when torch is imported.
    """
    if "OMP_WAIT_POLICY" not in os.environ:  # a count would override the user's policy
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="disrex", description="Multilingual, distantly supervised relation extraction.")
    parser.add_argument("--version", action="version", version=f"disrex {version('disrex')}")
    _add_commands(parser, _COMMANDS)

    parsed, unknown = parser.parse_known_args(argv)
    given = vars(parsed)
    command, subparser = given.pop("_chosen")
    if unknown:
        subparser.error(f"unrecognized arguments: {' '.join(unknown)}{suggestion(unknown[0], command.settings)}")
    check_required(subparser, command.settings, given)
    _spare_collections()
    _bound_kernel_caches()
    _shorten_spinning()
    if isinstance(sys.stdout, io.TextIOWrapper):  # facts and names are UTF-8 in a pipe too, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    logger, handler = logging.getLogger("disrex"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with interruptible(), taking_pipes():
            report = command.run(**given)
        if report:
            print(report)
        sys.stdout.flush()
    except KeyboardInterrupt as interruption:
        print(f"\n{subparser.prog}: interrupted", file=sys.stderr)
        return exit_status(interruption)
    except BrokenPipeError:  # as under `| head`; Python flushes standard output once more when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        if cause := lack_of_room(error):
            message = f"The disk is full. Earlier results are whole: make room, and run the command again. ({cause})"
        elif isinstance(error, UserError | ModelInputError | OSError):
            message = str(error)
        else:
            raise
        print(f"{subparser.prog}: {message}", file=sys.stderr)
        return 1
    finally:
        logger.removeHandler(handler)
    return 0
