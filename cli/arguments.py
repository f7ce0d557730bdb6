"""Deriving command-line arguments from a settings dataclass."""

import argparse
import dataclasses
import difflib
import typing
from collections.abc import Sequence
from typing import Any, NoReturn

from ..common.settings import Settings


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The cause alone, without a page of usage; but a missing command gets the list of commands."""
        if message.endswith("required: COMMAND"):
            self.exit(2, self.format_help())
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")


def add_arguments(parser: argparse.ArgumentParser, settings: type[Settings], separator: str) -> None:
    """Add an argument for each field. Only those that the user gives appear in the parsed namespace.

    Help spells options with `separator`, but `--min-bags` and `--min_bags` both work.
    """
    hints, section = typing.get_type_hints(settings), parser
    for field in dataclasses.fields(settings):
        if title := field.metadata["section"]:
            section = parser.add_argument_group(title)
        required = field.default is dataclasses.MISSING
        options: dict[str, Any] = {"default": argparse.SUPPRESS, **_parsing(hints[field.name])}
        options |= {key: field.metadata[key] for key in ("metavar", "choices") if field.metadata[key]}
        help = field.metadata["help"].replace("%", "%%") + _default(field.default)
        if field.metadata["positional"]:
            shape = {"metavar": field.name.upper(), "nargs": None if required else "?"}
            parser.add_argument(field.name, help=help, **shape | options)
            continue
        if options.get("type") in (int, float):
            options.setdefault("metavar", "N" if options["type"] is int else "X")
        shown = f"--{field.name.replace('_', separator)}"
        action = section.add_argument(shown, dest=field.name, help=help + " (required)" * required, **options)
        for spelling in {f"--{field.name}", f"--{field.name.replace('_', '-')}"} - {shown}:
            parser.add_argument(spelling, dest=action.dest, help=argparse.SUPPRESS, **options)


def check_required(parser: argparse.ArgumentParser, settings: type[Settings], given: dict[str, Any]) -> None:
    """argparse cannot require an option that has two spellings."""
    required = [field.name for field in dataclasses.fields(settings) if field.default is dataclasses.MISSING]
    if missing := [f"--{name}" for name in required if name not in given]:
        parser.error(f"the following arguments are required: {', '.join(missing)}")


def suggestion(unknown: str, settings: type[Settings]) -> str:
    """For an option that is misspelt, cut short, or given by its initials, as `--lr` is."""
    typed = unknown.partition("=")[0].lstrip("-").replace("-", "_")
    names = [field.name for field in dataclasses.fields(settings) if not field.metadata["positional"]]
    meant = [name for name in names if name.startswith(typed) or typed == "".join(word[0] for word in name.split("_"))]
    meant = meant or difflib.get_close_matches(typed, names)
    return f". Did you mean --{meant[0]}?" if meant and unknown.startswith("-") else ""


def _parsing(hint: Any) -> dict[str, Any]:
    if hint is bool:
        return {"action": "store_true"}
    if typing.get_origin(hint) is Sequence:
        return {"action": "extend", "nargs": "+"}
    first = (typing.get_args(hint) or (hint,))[0]
    return {"type": first} if first in (int, float) else {}


def _default(value: Any) -> str:
    if value is dataclasses.MISSING or value is None or value is False or value == ():
        return ""
    return f" (default: {' '.join(value) if isinstance(value, tuple) else value})"
