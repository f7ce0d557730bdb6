"""The sections and metadata that its owner added to a dataset's card, which carry over to the next one."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ..common.errors import UserError
from ..common.files import open_text

_HEADER = re.compile(r"\s*---\n(.*?)\n---\n", re.DOTALL)
_SECTION = re.compile(r"^(?=## )", re.MULTILINE)
_FORMAT_1_NOTE = re.compile(r"<!-- disrex rewrites these parts .*? -->")


class Card(NamedTuple):
    metadata: dict[str, Any]
    sections: list[str]  # what stands above the first heading is one too


def read_card(path: Path) -> Card:
    """An empty card, if there is no such file."""
    if not path.is_file():
        return Card({}, [])
    with open_text(path) as file:
        text = _FORMAT_1_NOTE.sub("", file.read())
    try:
        return _parse(text)
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UserError(
            f"The metadata at the top of {path} is not valid YAML. Correct it, or delete the file."
        ) from error


def with_additions(generated: str, earlier: Card, outdated_keys: Collection[str] = ()) -> str:
    """The generated card, followed by the sections and metadata that only the earlier one has."""
    metadata, sections = _parse(generated)
    for key, value in earlier.metadata.items():
        if key not in outdated_keys:
            metadata.setdefault(key, value)
    headings = set(map(_heading, sections))
    sections += [section for section in earlier.sections if _heading(section) not in headings]
    header = yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True)
    body = "\n\n".join(sections)
    return f"---\n{header}---\n\n{body}\n"


def _parse(text: str) -> Card:
    metadata = {}
    if header := _HEADER.match(text):
        metadata = dict(yaml.safe_load(header[1]) or {})
        text = text[header.end() :]
    return Card(metadata, [section.strip() for section in _SECTION.split(text) if section.strip()])


def _heading(section: str) -> str:
    return section.partition("\n")[0].strip() if section.startswith("## ") else ""
