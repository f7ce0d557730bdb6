"""Reading judgments: long tables, JSON Lines, MACE matrices and Figure Eight reports."""

import functools
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path

from ...common.cells import boolean, plain
from ...common.errors import UserError
from ...common.files import open_text, plain_suffix
from ...common.json_lines import read_json_lines
from ...common.tables import Columns, NoHeaderError, read_table, tidy
from ..settings import JudgmentLayout
from .judgment_file import JudgmentFile
from .matrix import read_matrix

_ITEM = ("item", "item_id", "question", "question_id", "task", "task_id", "unit", "unit_id", "instance", "example")
_WORKER = ("_worker_id", "worker", "worker_id", "workerid", "annotator", "annotator_id", "rater", "coder", "user")
_ANSWER = ("answer", "label", "judgment", "judgement", "response", "annotation", "vote")
_TRUTH = ("truth", "gold", "true_label", "gold_label", "label", "answer")
_FLAGS = ("_tainted", "_golden", "_missed")
_TOP_LINES = 20

Rows = Iterator[tuple[int, dict[str, str]]]


def read_judgments(path: Path, layout: JudgmentLayout | None = None, own_ids: bool = False) -> JudgmentFile:
    """Read any of the formats. A report's items go by `_unit_id`, or with `own_ids` by the ids uploaded with them."""
    layout = layout or JudgmentLayout()
    with open_text(path) as text:
        top = list(itertools.islice(filter(str.strip, text), _TOP_LINES))
    headers = [[tidy(cell).strip("\"'").strip().casefold() for cell in re.split("[,;\t]", line)] for line in top]
    workers = {layout.worker_column.casefold()} if layout.worker_column else {*_WORKER}
    header = next((cells for cells in headers if workers & {re.sub("[ -]", "_", cell) for cell in cells}), None)
    is_json = bool(top) and (top[0].lstrip().startswith(("{", "[")) or plain_suffix(path) == ".jsonl")
    named = layout.item_column or layout.worker_column or layout.answer_column
    if layout.format == "matrix" or not (layout.format or named or header or is_json):
        read = read_matrix(path, trusted=layout.format == "matrix")
    elif is_json:
        keys = [key.casefold() for key in next(read_json_lines(path))[1]]
        read = _read_long(path, _json_rows(path, _columns(path, layout, keys, own_ids)))
    else:
        columns = _columns(path, layout, header or [], own_ids)
        read = _read_long(path, _table_rows(path, columns, headerless=not (header or named)))
    if not read.triples and not read.tainted:
        raise UserError(f"{path} holds no judgments.")
    if not layout.format:
        _check_labels(read)
    return read


def read_controls(path: Path, judged: JudgmentFile) -> dict[str, str]:
    """Items' known labels, from a table, or for a matrix from one label or blank a line."""
    with open_text(path) as text:
        lines = [line.strip() for line in text]
    if judged.is_matrix and not any(re.search("[,;\t]", line) for line in lines):
        if not judged.lines[-1] <= len(lines) or any(lines[judged.lines[-1] :]):
            raise UserError(
                f"{path} has {len(lines):,} lines for the {judged.lines[-1]:,} of {judged.path}. "
                "Give a label or a blank on every line, or the columns item and label."
            )
        return {str(item): judged.label(line.strip('"')) for item, line in enumerate(lines) if line.strip('"')}
    if lines and lines[0].startswith("{"):
        rows = _json_rows(path, {"item": _ITEM, "truth": _TRUTH})
    else:
        rows = read_table(path, {"item": ("_unit_id", "id", *_ITEM), "truth": _TRUTH}, headerless=True)
    controls: dict[str, str] = {}
    for line, row in rows:
        item, label = plain(row["item"]), judged.label(row["truth"])
        if label and controls.setdefault(item, label) != label:
            raise UserError(f"{path}, line {line}: {item} already has the label {controls[item]}.")
    return controls


def _check_labels(read: JudgmentFile) -> None:
    """Refuse a spreadsheet's error, and among numbers a word that R or a database writes for a missing value."""
    words = {label for label in read.spellings if not re.fullmatch(r"-?[\d.]+", label)}
    doubtful = {word for word in words if re.fullmatch(r"#[a-z/0]+[!?]", word)}
    if words <= {"na", "n/a", "null"} and len(words) < len(read.spellings):
        doubtful = words
    for (_, _, answer), line in zip(read.triples, read.lines, strict=True) if doubtful else ():
        if answer.casefold() in doubtful:
            raise UserError(
                f"{read.path}, line {line}: if {answer} means no judgment, leave those cells empty; if it is a label, "
                f"add --format {'matrix' if read.is_matrix else 'long'}."
            )


def _columns(path: Path, layout: JudgmentLayout, header: list[str], own_ids: bool) -> Columns:
    """The names to look for. Ours are chosen so that they cannot take precedence over the user's."""
    is_report = "_worker_id" in header
    answers = (layout.answer_column,) if layout.answer_column else _ANSWER
    if is_report and not layout.answer_column:
        fields = [name for name in header if name and not name.startswith("_")]
        with_gold = [name for name in fields if f"{name}_gold" in fields]
        usual = [name for name in fields if name in _ANSWER]
        answers = with_gold or usual or fields
        if len(answers) != 1:
            raise UserError(f"{path}: name the answers with --answer-column. The report has: {', '.join(fields)}.")
    if not is_report:
        present = {re.sub("[ -]", "_", cell) for cell in header}
        for role, names in (("item", _ITEM), ("worker", _WORKER), ("answer", _ANSWER)):
            rivals = [name for name in names if name in present]
            if len(rivals) > 1 and not getattr(layout, f"{role}_column"):
                raise UserError(f"{path}: the {role} could be in {' or '.join(rivals)}. Choose with --{role}-column.")
    items = ("item", "item_id", "_unit_id", *_ITEM) if own_ids else ("_unit_id", *_ITEM)
    return {
        "<item>": (layout.item_column,) if layout.item_column else (*items, "id"),
        "<worker>": (layout.worker_column,) if layout.worker_column else _WORKER,
        "<answer>": answers,
        "<gold>": [f"{name}_gold" for name in answers],
    } | dict.fromkeys(("_unit_id", *_FLAGS), ())


def _table_rows(path: Path, columns: Columns, headerless: bool) -> Rows:
    try:
        yield from read_table(path, columns, optional=list(columns)[3:], headerless=headerless, verbatim=True)
    except NoHeaderError as error:
        raise UserError(f"{error} Name them with --item-column, --worker-column and --answer-column.") from None


def _json_rows(path: Path, columns: Columns) -> Rows:
    @functools.cache
    def places(keys: tuple[str, ...]) -> dict[str, str]:
        present = {key.casefold(): key for key in keys}
        found = {}
        for name, others in columns.items():
            for spelling in (name, *others):
                if spelling.casefold() in present:
                    found.setdefault(name, present[spelling.casefold()])
        return found

    for line, record in read_json_lines(path):
        row = {name: record[key] for name, key in places(tuple(record)).items()}
        missing = [name.strip("<>") for name in list(columns)[:3] if name not in row]
        if missing:
            raise UserError(f"{path}, line {line}: there is no {missing[0]}, only {', '.join(record)}.")
        yield line, {name: _as_cell(value) for name, value in row.items()}


def _as_cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _read_long(path: Path, rows: Rows) -> JudgmentFile:
    read = JudgmentFile(path)
    name, person, label = functools.cache(plain), functools.cache(read.worker), functools.cache(read.label)
    for line, row in rows:
        item, worker, answer = name(row["<item>"]), person(row["<worker>"]), label(row["<answer>"])
        if not answer:
            continue
        item = item or (f"unit {name(row['_unit_id'])}" if row.get("_unit_id") else "")
        if not (item and worker):
            raise UserError(f"{path}, line {line}: the {'worker' if item else 'item'} is empty.")
        if len(row) > 3:
            tainted, golden, missed = (bool(name(row.get(f, ""))) and boolean(row[f], path, line) for f in _FLAGS)
            if golden:
                read.golden.add(item)
                accepted = row.get("<gold>", "").strip().splitlines()
                if not accepted and "_missed" in row and not missed:
                    accepted = [answer]
                if len(accepted) == 1:
                    read.controls[item] = label(accepted[0])
            if tainted:
                read.tainted[worker] += 1
                continue
        read.triples.append((item, worker, answer))
        read.lines.append(line)
    return read
