"""Writing a card anew without losing what its owner wrote in the old one.

A card ends with a comment that lists a hash of each section and metadata key as it was generated. Any other is the
owner's.
"""

import logging
import re
from pathlib import Path
from typing import Any

import yaml

from ..common.errors import UserError
from ..common.files import fingerprint, open_text

logger = logging.getLogger(__name__)

_HEADER = re.compile(r"\s*---\n(.*?)\n---\n", re.DOTALL)
_HASHES = re.compile(r"<!-- disrex rewrites these parts unless you have edited them: ([0-9a-f ]*) -->")
_SECTION = re.compile(r"^(?=## )", re.MULTILINE)
_ALWAYS_GENERATED = ("configs", "dataset_info")  # they say where the rows are


def keeping_edits(card: str, earlier: Path) -> str:
    """The generated card, with the sections and metadata that were added or changed in the `earlier` one."""
    metadata, sections = _parts(card)
    hashes = " ".join(map(_hash, [*metadata.items(), *sections.items()]))
    own_metadata, own_sections = read_edits(earlier)
    generated, own = metadata | sections, own_metadata | own_sections
    if stale := [name or "the opening" for name in own if generated.get(name) not in (None, own[name])]:
        logger.warning("Kept your edits in %s. Check that these are still true: %s.", earlier, "; ".join(stale))
    header = yaml.safe_dump(metadata | own_metadata, sort_keys=False, allow_unicode=True)
    body = "\n\n".join((sections | own_sections).values())
    return f"---\n{header}---\n\n{body}\n\n<!-- disrex rewrites these parts unless you have edited them: {hashes} -->\n"


def read_edits(path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The owner's metadata and sections in a card, if there is one."""
    if not path.is_file():
        return {}, {}
    with open_text(path) as file:
        card = file.read()
    generated = " ".join(_HASHES.findall(card)).split()
    try:
        metadata, sections = _parts(_HASHES.sub("", card))
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UserError(
            f"The metadata at the top of {path} is not valid YAML. Correct it, or delete the file."
        ) from error
    return (
        {k: v for k, v in metadata.items() if _hash((k, v)) not in generated and k not in _ALWAYS_GENERATED},
        {name: text for name, text in sections.items() if _hash((name, text)) not in generated},
    )


def _parts(card: str) -> tuple[dict[str, Any], dict[str, str]]:
    """The metadata, and the sections by their headings. What stands above the first has the name ""."""
    header = _HEADER.match(card)
    sections: dict[str, str] = {}
    for text in filter(None, map(str.strip, _SECTION.split(card[header.end() :] if header else card))):
        name = text.partition("\n")[0][3:].strip() if text.startswith("## ") else ""
        sections[name] = f"{sections[name]}\n\n{text}" if name in sections else text
    return dict((header and yaml.safe_load(header[1])) or {}), sections


def _hash(part: tuple[str, Any]) -> str:
    """An editor's changes to white space are no edit."""
    return fingerprint(f"{part[0]} {part[1]}".split())[:8]
