"""What every reader of text gives."""

import re
from typing import NamedTuple

MAX_DOCUMENT_CHARACTERS = 10_000_000  # Wikipedia allows a page 2 MiB
GAP = "\ufffc"  # stands where words of the original are missing

_LOCAL_PATH = re.compile(r"file:|(~|\.\.?)?[/\\]|[A-Za-z]:[/\\]")


class Document(NamedTuple):
    text: str  # one paragraph a line
    source: str  # a URL, a title or a file's name; never a path


def without_path(source: str) -> str:
    """Sources are published with the rows, so a local path gives way to its file's name."""
    return re.split(r"[/\\]", source)[-1] if _LOCAL_PATH.match(source) else source
