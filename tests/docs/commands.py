"""Running and parsing command lines in this process, which spares each of them the import of torch."""

import argparse
import os
import re
import runpy
import shlex
import sys
from unittest import mock

from processes import CHECKOUT, DISREX

IS_COMMAND = re.compile(r"(\w+=\S+ )*(disrex|python|torchrun|accelerate launch) \S")


def command_lines(script):
    joined = re.sub(r"\s*\\\n\s*", " ", re.sub(r"(?m)(^|\s)#.*", "", script))
    return [part.strip().removeprefix(".venv/bin/") for part in re.split(r"\n|&&", joined) if part.strip()]


def run(line):
    """Return the exit status."""
    variables, words = _split(line)
    with mock.patch.dict(os.environ, variables):
        try:
            _start(_program(words))
        except SystemExit as stop:
            return stop.code or 0
    return 0


def parser_of(line):
    """The real parser of the line's program, and the arguments that it would get. Nothing else is run."""

    class Reached(BaseException):
        pass

    def stop(parser, args=None, namespace=None):
        raise Reached(parser, sys.argv[1:] if args is None else args)

    program = _program(_split(line)[1])
    with mock.patch.object(argparse.ArgumentParser, "parse_known_args", stop):
        try:
            _start(program)
        except Reached as reached:
            return reached.args
    raise AssertionError(f"{line} parses no arguments")


def actions(parser):
    for action in parser._actions:
        yield action
        if isinstance(action, argparse._SubParsersAction):
            for subparser in action.choices.values():
                yield from actions(subparser)


def _split(line):
    words, variables = [word for word in shlex.split(line) if word != "..."], {}
    while "=" in words[0]:
        variables.update([words.pop(0).split("=", 1)])
    return variables, words


def _program(words):
    """What Python would be given. A launcher only reads its options: tests/training starts the real ones."""
    match words:
        case ["disrex", *rest]:
            return [str(*DISREX), *rest]
        case ["python", *rest]:
            return rest
        case ["accelerate", "launch", *rest]:
            from accelerate.commands.launch import launch_command_parser as launcher
        case ["torchrun", *rest]:
            from torch.distributed.run import get_args_parser as launcher
        case _:
            raise AssertionError(f"The tests cannot run {words[0]}. Teach them here, or list it in miniature.NOT_RUN.")
    options = launcher().parse_args(rest)
    return ["-m"] * bool(options.module) + [options.training_script, *options.training_script_args]


def _start(program):
    name, *arguments = program[1:] if (is_module := program[0] == "-m") else program
    with mock.patch.object(sys, "argv", [name, *arguments]), mock.patch.object(sys, "path", [*sys.path, str(CHECKOUT)]):
        if is_module:
            runpy.run_module(name, run_name="__main__")
        else:
            runpy.run_path(str(CHECKOUT / name), run_name="__main__")
