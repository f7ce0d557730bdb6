"""Reading MACE's matrix: no header, an item a line, an annotator a column."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ...common.errors import UserError
from ...common.files import open_text
from ...common.tables import read_cells
from .judgment_file import JudgmentFile


def read_matrix(path: Path, trusted: bool) -> JudgmentFile:
    """Items and workers are numbered from 0. Unless it is `trusted` to be a matrix, a doubtful file is refused."""
    with open_text(path) as text:
        lines = list(text)
    read = JudgmentFile(path, is_matrix=True)
    delimiter = max(",\t;", key="".join(lines).count)
    label = functools.cache(read.label)
    has_gaps = False
    for line, cells in read_cells(path, lines, delimiter):
        item = str(line - 1)
        given = [(item, str(place), label(cell)) for place, cell in enumerate(cells) if cell and label(cell)]
        read.triples += given
        read.lines += [line] * len(given)
        has_gaps |= len(given) < len(cells)
    if trusted or not read.triples:
        return read

    if not has_gaps and "na" in read.spellings:
        raise UserError(
            f"{path}: if NA means no judgment, leave those cells empty; if it is a label, add --format matrix."
        )
    if not _could_be_matrix(read.triples):
        raise UserError(
            f"{path} has no header such as question,worker,answer, and does not look like a matrix, which holds "
            "nothing but labels. Give --item-column, --worker-column and --answer-column, or --format."
        )
    blank = [n for n, line in enumerate(lines[: read.lines[-1]], 1) if line.isspace() and delimiter not in line]
    if blank and any(delimiter in line for line in lines):
        raise UserError(
            f"{path}, line {blank[0]}: a blank line shifts all later items. Delete it; or if it is an item without "
            "judgments, add --format matrix."
        )
    return read


def _could_be_matrix(triples: list[tuple[str, str, str]]) -> bool:
    """Whether no title, header or column of names would be taken for judgments: annotators share their labels."""
    uses = Counter((worker, label) for _, worker, label in triples)
    users = Counter(label for _, label in uses)
    labels = Counter(label for _, _, label in triples)
    first = [label for item, _, label in triples if item == triples[0][0]]
    if len(first) < len(triples) and _mostly(labels[label] == 1 for label in first):
        return False
    columns = itertools.groupby(sorted(uses), key=lambda habit: habit[0])
    private = [[users[label] == 1 for _, label in habits] for _, habits in columns]
    return len(private) == 1 or not any(sum(column) > 2 and _mostly(column) for column in private)


def _mostly(flags: Iterable[bool]) -> bool:
    counts = Counter(flags)
    return counts[True] > counts[False]
