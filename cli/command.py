"""What a command is."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..common.settings import Settings


class Command(NamedTuple):
    """`run` gets the options that the user gave, and returns what to print. It imports its work only when it runs."""

    settings: type[Settings]  # its docstring is the command's help
    run: Callable[..., str | None]
    has_json: bool = False  # `run` then also gets `as_json`
    separator: str = "-"  # between the words of an option, in the help


class CommandGroup(NamedTuple):
    help: str
    commands: Mapping[str, Command]
