"""The sheet on which the organiser gives gold answers: writing and reading it."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...common.cells import TRUTH_VALUES, boolean
from ...common.errors import UserError
from ...common.languages import language_code
from ...common.tables import read_table, tidy
from ..items import Item, MarkedSentence
from ..sampling.word_pairs import pair_relation
from ..sheets import FOR_EXCEL, save_table
from .database import Project
from .instructions import Instructions

logger = logging.getLogger(__name__)

WITHDRAW = "withdraw"  # as an answer
ITEM_COLUMNS = ("statement", "sentences", "language", "head", "relation", "tail")
_COLUMNS = {
    "answer": ("gold", "truth", "holds"),
    "head": ("left", "english"),
    "relation": (),
    "tail": ("right", "translation"),
    "language": ("lang",),
    "sentences": ("sentence", "text"),
}


class GoldRow(NamedTuple):
    line: int
    item: Item
    answer: bool | None  # None withdraws it


def item_cells(item: Item, instructions: Instructions) -> list[str]:
    """An item under `ITEM_COLUMNS`."""
    sentences = "\n".join(sentence.marked() for sentence in item.sentences)
    return [instructions.plain_statement(item), sentences, item.language, item.head, item.relation, item.tail]


def gold_cells(item: Item, instructions: Instructions) -> list[str]:
    """The same, for a sheet that comes back from a spreadsheet: an apostrophe keeps `007` from turning into 7."""
    statement, sentences, language, head, relation, tail = item_cells(item, instructions)
    names = (f"'{name}" if _is_convertible(name) else name for name in (head, relation, tail))
    return [statement, sentences, language, *names]


def write_gold_sheet(path: Path, candidates: Sequence[Item], instructions: Instructions) -> None:
    rows = (["", *gold_cells(item, instructions)] for item in candidates)
    save_table(path, ["answer", *ITEM_COLUMNS], rows, FOR_EXCEL)
    path.chmod(0o600)


def read_gold_sheet(path: Path, project: Project) -> tuple[list[GoldRow], list[Item]]:
    """The rows that have an answer, and the items of those that have none."""
    optional = ["sentences"] if project.kind == "pairs" else []
    if len(project.languages) == 1:
        optional.append("language")
    relations = project.get("relations")
    elsewhere = Counter()
    rows, blank = [], []
    for line, row in read_table(path, _COLUMNS, optional=optional, verbatim=True):
        word = tidy(row["answer"]).casefold()
        try:
            item = _item(row, project, relations)
        except ValueError as error:
            if not word:
                continue
            raise UserError(f"{path}, line {line}: {str(error).removesuffix('.')}.") from None
        if not word:
            blank.append(item)
        elif item.language not in project.languages:
            elsewhere[item.language] += 1
        else:
            rows.append(GoldRow(line, item, None if word == WITHDRAW else boolean(row["answer"], path, line)))
    for language, count in elsewhere.items():
        logger.warning("Left out %d gold items in %s, which is no language of this project.", count, language)
    return rows, blank


def _item(row: dict[str, str], project: Project, relations: Sequence[str]) -> Item:
    names = (tidy(row[part]) for part in ("head", "relation", "tail"))
    head, relation, tail = (name[1:] if name[:1] == "'" and _is_convertible(name[1:]) else name for name in names)
    code = tidy(row.get("language", ""))
    language = language_code(code) if code or len(project.languages) > 1 else project.languages[0]
    sentences = []
    if project.kind == "pairs":
        relation = pair_relation(relation) or relation
    else:
        sentences = [MarkedSentence.from_marked(tidy(line)) for line in row["sentences"].splitlines() if line.strip()]
    if relation not in relations:
        raise ValueError(f"{relation!r} is none of the project's relations: {', '.join(relations)}")
    if not (head and tail and (sentences or project.kind == "pairs")):
        raise ValueError("the head, the tail or the sentences are empty")
    return Item(language, head, relation, tail, sentences)


def _is_convertible(name: str) -> bool:
    """Whether a spreadsheet, in some language, could take it for a number, a date or a truth value."""
    return bool(re.search(r"\d", name)) or name.casefold() in TRUTH_VALUES
