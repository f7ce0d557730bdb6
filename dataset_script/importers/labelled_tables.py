"""Tables with a header and a sentence in each row, whose entities are tagged, or given by offsets or by name."""

import contextlib
from collections.abc import Collection, Mapping
from pathlib import Path

from ...common.errors import UserError
from ...common.tables import NoHeaderError, read_table, tidy
from ..kb.identifiers import given_id
from .instances import Instance, find_names, language_of, marked_sentence
from .marks import Mark, whole_number
from .records import SENTENCE_COLUMNS, Records
from .tagged import TAG, from_tagged

_ROLES = {
    "head": ("head", "subject", "subj", "entity1", "entity_1", "e1", "h"),
    "tail": ("tail", "object", "obj", "entity2", "entity_2", "e2", "t"),
}
_ENDINGS = {"": ("", "_name", "_text"), "_id": ("_id",), "_start": ("_start", "_offset"), "_end": ("_end",)}
_COLUMNS = SENTENCE_COLUMNS | {
    role + ending: [word + other for word in words for other in others]
    for role, words in _ROLES.items()
    for ending, others in _ENDINGS.items()
}
_REQUIRED = ("text", "relation")


def has_header(path: Path, required: Collection[str] = _REQUIRED) -> bool:
    try:
        with contextlib.closing(table_records(path, required)) as rows:
            next(rows, None)
    except UserError as error:  # any other fault lies below the header
        return not isinstance(error, NoHeaderError)
    return True


def table_records(path: Path, required: Collection[str] = _REQUIRED) -> Records:
    yield from read_table(path, _COLUMNS, optional=_COLUMNS.keys() - required, verbatim=True)


def from_table(row: Mapping[str, str]) -> Instance:
    """The offsets count in the sentence as it is written, so it is tidied only where there are none."""
    cells = {column: tidy(cell) for column, cell in row.items()}
    if TAG.search(cells["text"]):
        return from_tagged(cells)
    if cells.get("head_start") or cells.get("tail_start"):
        text, head, tail = row["text"], _mark(cells, "head"), _mark(cells, "tail")
    elif "head" in cells and "tail" in cells:
        text = cells["text"]
        head, tail = find_names(text, cells["head"], cells["tail"])
    else:
        raise UserError(
            "expected <e1> and <e2> tags in the text, or the columns head and tail, or head_start, head_end, "
            "tail_start and tail_end"
        )
    ids = given_id(cells.get("head_id")), given_id(cells.get("tail_id"))
    instance = marked_sentence(text, cells["relation"], head, tail, ids)
    return instance._replace(language=language_of(cells.get("language")))


def _mark(cells: Mapping[str, str], role: str) -> Mark:
    """DeepKE's tables give a name and its start."""
    name, start, end = (cells.get(role + ending) or None for ending in ("", "_start", "_end"))
    if start is None or (name is None and end is None):
        raise UserError(f"the {role} needs {role}_start, and {role}_end or its name")
    first = whole_number(start)
    return Mark(first, whole_number(end) if end else first + len(name or ""), name)
