"""What every reader of text gives."""

from typing import NamedTuple

from ...modeling.facts import Names
from .addresses import public_source as public_source

GAP = "\ufffc"  # stands where words of the original are missing


class Document(NamedTuple):
    text: str  # one paragraph a line
    source: str  # a URL, a title or a file's name; never a path
    names: Names | None = None  # those that its record marks in `text`
    is_wiki: bool = False  # then double brackets and `GAP` show where its markup could not be read
