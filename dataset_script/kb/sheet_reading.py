"""From a table to statements: finding its header, or asking which column is which."""

import functools
import itertools
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ...common.delimited import DELIMITERS, Row, count_filled, first_cells, is_blank, read_cells
from ...common.errors import UserError
from ...common.tables import TITLE_LINES, above_header, find_header, fit_rows, tidy
from ..readers.pieces import Format, Piece
from . import counted
from .entity_rows import describe_entity
from .fact_rows import FactReader
from .headers import RowLayout, column_key, layouts_of, numbered_layout
from .neo4j import Neo4jHeader
from .settings import Named
from .sheets import CellInLanguage, Record, Sheet
from .statements import Statement

logger = logging.getLogger(__name__)

_SAMPLE_ROWS = 50_000
_SHOWN_ROWS = 4
# Under `type` or `label`, these are Gephi's kinds of edge or a classifier's answers.
_NO_RELATIONS = {"directed", "undirected", "0", "1", "true", "false"}
_SEEN = "has the column "  # in a tally, before a name that the user gave
_IN_ORDER = RowLayout({"head": 0, "relation": 1, "tail": 2})


def sheet_format(sheets_of: Callable[[Piece], Iterable[Sheet]], named: Named) -> Format[Statement]:
    def read(piece: Piece, tally: Counter[str]) -> Iterator[Statement]:
        for sheet in sheets_of(piece):
            yield from _read_sheet(sheet, tally, named)

    return Format(read, None)


def read_delimited(piece: Piece, tally: Counter[str], named: Named) -> Iterator[Statement]:
    """A CSV or TSV file. Its header gives the delimiter, or else its first row does."""
    with piece.open() as text:
        top = list(itertools.islice(text, TITLE_LINES))
        header = find_header(piece.path, top, functools.partial(_is_header, named=named))
        if header:
            skipped, delimiter = header.line - 1, header.delimiter
        else:
            skipped, delimiter = 0, _first_delimiter(top)
        rows = read_cells(piece.path, itertools.chain(top[skipped:], text), delimiter, skipped)
        yield from _read_sheet(Sheet(str(piece.path), "line", rows, is_delimited=True), tally, named)


def _first_delimiter(top: list[str]) -> str:
    """The first that gives three columns, or else the one that gives most."""
    widths = {delimiter: min(3, len(first_cells(top, delimiter))) for delimiter in DELIMITERS}
    return max(widths, key=widths.__getitem__)


def check_named_columns(tally: Counter[str], named: Named) -> None:
    """Once all files are read. With a mistyped name, a well-known header would count in its place."""
    for name in dict.fromkeys(itertools.chain(*named.values())):
        if not tally.pop(_SEEN + name, 0):
            hint = " Numbers are for tables without a header." if name.isdecimal() else ""
            raise UserError(f"--kb-columns names the column {name!r}, which no table has.{hint}")


def _note_columns(header: list[str], named: Named, tally: Counter[str]) -> None:
    keys = set(map(column_key, header))
    tally.update(_SEEN + name for name in itertools.chain(*named.values()) if column_key(name) in keys)


def _read_sheet(sheet: Sheet, tally: Counter[str], named: Named) -> Iterator[Statement]:
    facts = FactReader(sheet, tally)
    before = tally[counted.ROWS]
    for line, record in _records(sheet, named, tally):
        tally[counted.ROWS] += 1
        if "entity" in record:
            yield from describe_entity(record, sheet.at(line), tally)
        else:
            yield from facts.read(record, line)
    yield from facts.symmetries()
    if tally[counted.ROWS] == before:
        logger.warning("%s has no rows of facts or entities.", sheet.name)


def _is_header(cells: list[str], named: Named) -> bool:
    neo4j = Neo4jHeader(cells, named)
    return neo4j.has_facts or neo4j.has_nodes or bool(layouts_of(cells, named))


def _records(sheet: Sheet, named: Named, tally: Counter[str]) -> Iterator[Record]:
    top = list(itertools.islice(sheet.rows, TITLE_LINES))
    place = next((place for place, (_, cells) in enumerate(top) if _is_header(cells, named)), None)
    if place is None:
        width = len(top[0][1]) if top else 0
        _note_columns([str(number) for number in range(1, width + 1)], named, tally)
        return _without_header(sheet, top, named)
    if place:
        line_above, cells_above = top[place - 1]
        if count_filled(cells_above) >= 3:
            raise above_header(sheet.at(line_above))

    header, first_rows = top[place][1], top[place + 1 :]
    without_types = [cell.partition(":")[0] for cell in header]  # Neo4j writes `year:int`
    _note_columns(header + without_types, named, tally)
    rows = itertools.chain(first_rows, sheet.rows)
    neo4j = Neo4jHeader(header, named)
    if neo4j.has_facts or neo4j.has_nodes:
        return neo4j.records(_fitted(sheet, rows, header, last_required=0), sheet)
    layouts = layouts_of(header, named)
    if layouts[0].is_vague:
        column = layouts[0].places["relation"]
        relations = {tidy(cells[column]).casefold() for _, cells in first_rows if column < len(cells)} - {""}
        if relations and relations <= _NO_RELATIONS:
            raise _question(sheet, top[place:])
    return _by_layouts(_fitted(sheet, rows, header, layouts[0].last_required), layouts)


def _without_header(sheet: Sheet, top: list[Row], named: Named) -> Iterator[Record]:
    is_note = sheet.in_workbook and all(count_filled(cells) < 3 for _, cells in top)
    layout = numbered_layout(named)
    lists_entities = layout is not None and "entity" in layout.places
    is_empty = not any(cells for _, cells in top)
    if is_empty or (is_note and not lists_entities):
        return iter(())
    sample = top + list(itertools.islice(sheet.rows, 0 if layout else _SAMPLE_ROWS))
    if not layout and _shows_its_order(sample):
        logger.warning("%s has no header, so its columns are read as head, relation and tail.", sheet.name)
        layout, width = _IN_ORDER, 3
    else:
        width = max(len(cells) for _, cells in top)
    if not layout or max(layout.places.values()) >= width:
        raise _question(sheet, top)
    rows = _fitted(sheet, itertools.chain(sample, sheet.rows), [""] * width, layout.last_required)
    return _by_layouts(rows, [layout])


def _shows_its_order(rows: Sequence[Row]) -> bool:
    """Whether three columns are evidently head, relation and tail from the first row on.

    Relations repeat more than entities do, and a header does not come back as a relation.
    """
    if any(len(cells) < 3 or not is_blank(cells[3:]) for _, cells in rows[:TITLE_LINES]):
        return False
    triples = [tuple(map(tidy, cells[:3])) for _, cells in rows if len(cells) >= 3]
    first, *others = dict.fromkeys(triples)
    if not (others and all(first)):
        return False
    heads, relations, tails = map(set, zip(first, *others, strict=True))
    first_relation_recurs = any(row[1] == first[1] for row in others)
    return first_relation_recurs and len(relations) < min(len(heads), len(tails))


def _question(sheet: Sheet, rows: Sequence[Row]) -> UserError:
    shown = [" | ".join(f"{tidy(cell):.40}" for cell in cells[:12]) for _, cells in rows[:_SHOWN_ROWS]]
    return UserError(
        f"{sheet.name} does not show which column is which. It starts:\n\n  " + "\n  ".join(shown) + "\n\n"
        "Give it the header head, relation, tail (for aliases: entity, alias), or name the columns:\n"
        "  by their headers:                         --kb-columns head=COLUMN relation=COLUMN tail=COLUMN\n"
        "  where a column's header is the relation:  --kb-columns head=COLUMN property=COLUMN\n"
        "  by their numbers, if there is no header:  --kb-columns head=1 relation=2 tail=3"
    )


def _fitted(sheet: Sheet, rows: Iterable[Row], header: list[str], last_required: int) -> Iterator[Row]:
    """Outside a text file, a cell's column is certain, so a row may be short or have a remark beside it."""
    if not sheet.is_delimited:
        empty = [""] * len(header)
        rows = ((line, (cells + empty)[: len(header)]) for line, cells in rows)
    return fit_rows(sheet.name, rows, header, last_required)


def _by_layouts(rows: Iterable[Row], layouts: Sequence[RowLayout]) -> Iterator[Record]:
    for line, cells in rows:
        for places, fixed, _ in layouts:
            record = {role: tidy(cells[place]) for role, place in places.items()}
            tail = cells[places["tail"]] if "tail" in places else None
            if isinstance(tail, CellInLanguage):
                record["tail_language"] = tail.language
            yield line, {**record, **fixed}
