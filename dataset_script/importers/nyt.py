"""The lines of NYT10 and GIDS: two ids, two names, the relation and the sentence, with no offsets."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...common.delimited import read_cells
from ...common.errors import UserError
from ...common.files import open_text
from ..kb.identifiers import given_id
from .instances import Instance, find_names, marked_sentence
from .records import Records

_END = "###END###"


def has_nyt_lines(lines: Sequence[str]) -> bool:
    """Copies without the end mark are known by their first line, whose sentence holds the two names before it."""
    if any(_END in line for line in lines):
        return True
    match lines[0].split("\t"):
        case [_, _, head, tail, _, sentence]:
            return bool(head and tail) and head in sentence and tail in sentence
    return False


def nyt_records(path: Path) -> Records:
    """Some copies have spaces in place of the tabs."""
    with open_text(path) as text:
        for line, cells in read_cells(path, text, "\t"):
            yield line, cells[0].split(maxsplit=5) if len(cells) == 1 else [cell.strip() for cell in cells]


def from_nyt(cells: Sequence[str]) -> Instance:
    """Underscores join the words of a name, in the sentence too. They would show a model where the names are."""
    if len(cells) < 6:
        raise UserError(f"expected two ids, two names, a relation and a sentence, but found {len(cells)} columns")
    head_id, tail_id, *names, relation = cells[:5]
    text = " ".join(cells[5:]).strip().removesuffix(_END).strip()
    head, tail = find_names(text, *names)
    for name in sorted(names, key=len, reverse=True):
        text = re.sub(re.escape(name), lambda found: found[0].replace("_", " "), text, flags=re.IGNORECASE)
    head, tail = (mark._replace(name=text[mark.start : mark.end]) for mark in (head, tail))
    return marked_sentence(text, relation, head, tail, (given_id(head_id), given_id(tail_id)))
