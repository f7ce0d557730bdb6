"""Recipes: the settings of a build, in a TOML file."""

import dataclasses
import difflib
import tomllib
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.files import open_text
from ..common.hub import is_hub_id
from ..common.pipes import is_pipe, rereadable
from .jobs.sources import is_remote
from .settings import BuildSettings

_SHIPPED = {"paper": Path(__file__).with_name("paper.toml")}


def read_recipe(recipe: str | Path, **overrides: Any) -> BuildSettings:
    """Read the settings of a build from a TOML file. Its paths start from the file's folder.

    Args:
        recipe: the file, or `paper` for the recipe that disrex ships.
        **overrides: fields of `BuildSettings` that replace the recipe's.

    Returns:
        The settings, to pass to `build`.

    Example:
        >>> settings = read_recipe("paper", out="wikipedia")
        >>> settings.out, settings.split
        ('wikipedia', 'pairs')
    """
    path = _SHIPPED.get(str(recipe)) or Path(recipe).expanduser()
    folder = Path() if is_pipe(path) else path.parent
    if not rereadable(path).is_file():
        raise UserError(f"There is no recipe at {recipe}. The shipped one is called paper.")
    with open_text(path) as file:
        content = file.read()
    try:
        values = {key.replace("-", "_"): value for key, value in tomllib.loads(content).items()}
        settings = {name: _locate(name, _check(name, value), folder) for name, value in values.items()}
        return BuildSettings(**settings | overrides)
    except (tomllib.TOMLDecodeError, UserError, RecursionError) as error:
        raise UserError(f"{path}: {error}") from error


def _check(name: str, value: Any) -> Any:
    """A value as the command line would give it: the table `{en = "wiki"}` becomes `["en=wiki"]`."""
    types = {field.name: field.type for field in dataclasses.fields(BuildSettings)}
    if name not in types:
        close = difflib.get_close_matches(name, types, n=1)
        raise UserError(f"{name} is not a setting." + (f" Did you mean {close[0]}?" if close else ""))
    if typing.get_origin(types[name]) is not Sequence:
        wanted = (typing.get_args(types[name]) or (types[name],))[0]
        if type(value) is not wanted and (wanted, type(value)) != (float, int):
            kind = {int: "a whole number", float: "a number", str: "a string"}[wanted]
            raise UserError(f"{name} must be {kind}, not {value!r}.")
        return value
    if isinstance(value, dict) and name in ("text", "ner", "sbatch", "kb_columns"):
        misplaced = types.keys() & value.keys()
        if misplaced:
            raise UserError(f"{min(misplaced)} stands inside [{name}]. Move it above the first table.")
        for key, items in value.items():
            if name != "sbatch" and not all(item and isinstance(item, str) for item in _listed(items)):
                advice = ', such as "none"' * (name == "ner")
                raise UserError(f"{key} in [{name}] must be a name or a path in quotation marks{advice}.")
        return [f"{key}={item}" for key, items in value.items() for item in _listed(items)]
    if not all(isinstance(item, str) for item in _listed(value)):
        raise UserError(f"{name} must be a list of strings, not {value!r}.")
    return _listed(value)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_ner_path(source: str, folder: Path) -> bool:
    """Otherwise it is a spaCy package or a model on the Hub."""
    if source.isidentifier():
        return any((folder / source / config).exists() for config in ("config.cfg", "config.json"))
    return not is_hub_id(source, folder)


def _locate(name: str, value: Any, folder: Path) -> Any:
    def located(source: str) -> str:
        return source if is_remote(source) else str(folder / Path(source).expanduser())

    def with_language(item: str) -> str:
        language, _, source = item.partition("=")
        is_path = name == "text" or _is_ner_path(source, folder)
        return f"{language}={located(source)}" if source and is_path else item

    if name in ("text", "ner"):
        return list(map(with_language, value))
    if name == "kb":
        return list(map(located, value))
    return located(value) if name in ("out", "cache", "statements") else value
