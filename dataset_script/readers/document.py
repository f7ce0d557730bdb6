"""What every reader of text gives."""

from typing import NamedTuple

from ...modeling.facts import Names
from .addresses import public_source as public_source

GAP = "\ufffc"  # stands where words of the original are missing


class Document(NamedTuple):
    """One text, as a reader yields it: `Document("Ulm is in Germany.", source="notes.txt")`.

    Args:
        text: its prose, one paragraph a line.
        source: a URL, a title or a file's name. It is published with the dataset, so it is never a path.
        names: the names that its record marks in `text`, from their start and end to their type.
        is_wiki: whether it was wikitext. Then double brackets and `GAP` show where its markup could not be read.
    """

    text: str
    source: str
    names: Names | None = None
    is_wiki: bool = False
