"""Gold items in a project: adding, correcting and withdrawing them, and choosing the quiz."""

import json
import logging
import sqlite3
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...common.errors import UserError
from ..items import Item
from .database import Project
from .gold_sheet import WITHDRAW, GoldRow, read_gold_sheet
from .trust import review_all
from .twins import fold_twins, twin_keys

logger = logging.getLogger(__name__)


def import_gold(project: Project, path: Path) -> dict[str, int]:
    """Add, correct or withdraw the item of each row that has an answer, and return their numbers."""
    rows, blank = read_gold_sheet(path, project)
    alike = project.instructions.worded_alike()
    answers = _distinct_answers(rows, alike, path)
    with project.transaction():
        withdrawn = 0
        for _, item, answer in rows:
            known = _find(project, item, alike)
            if answer is not None:
                _set_answer(project, item, known, answer)
            elif known and known["gold"] is not None:
                project.run("UPDATE items SET role = 'task', gold = NULL WHERE id = ?", known["id"])
                withdrawn += 1
        if withdrawn:
            project.recount()
        fold_twins(project)
        for language in sorted({row.item.language for row in rows}):
            _fill_quiz(project, language, path)
            _check_balance(project, language)
        review_all(project)

    gold = set(project.column("SELECT key FROM items WHERE gold NOT NULL"))
    kept = sum(item.key in gold for item in blank)
    if kept:
        logger.warning("%d blank rows are gold items, and stay so. To take one out, answer it with %s.", kept, WITHDRAW)
    counts = {"gold items": sum(answer is not None for answer in answers)}
    return counts | {"gold items withdrawn": withdrawn} if None in answers else counts


def _distinct_answers(rows: Sequence[GoldRow], alike: dict[str, list[str]], path: Path) -> list[bool | None]:
    if not rows:
        raise UserError(f"{path} has no answers for this project. Write true or false in its answer column.")
    first: dict[str, GoldRow] = {}
    for row in rows:
        earlier = first.setdefault(twin_keys(row.item, alike)[0], row)
        if earlier.answer != row.answer:
            raise UserError(f"{path}, line {row.line}: line {earlier.line} gives the same statement another answer.")
    return [row.answer for row in first.values()]


def _find(project: Project, item: Item, alike: dict[str, list[str]]) -> sqlite3.Row | None:
    """The project's item that reads like this one: a gold one if there is one, or else the one that is asked."""
    found = project.run(
        """
        SELECT id, gold FROM items WHERE key IN (SELECT value FROM json_each(?))
        ORDER BY gold IS NULL, same_as NOT NULL, key != ?, id
        """,
        *(json.dumps(twin_keys(item, alike)), item.key),
    )
    return found[0] if found else None


def _set_answer(project: Project, item: Item, known: sqlite3.Row | None, answer: bool) -> None:
    if known:
        query = "UPDATE items SET gold = ?, role = iif(role = 'task', 'hidden', role) WHERE id = ?"
        project.run(query, answer, known["id"])
    else:
        project.run(
            "INSERT INTO items (key, language, data, gold, sampled, role, missing) VALUES (?, ?, ?, ?, 0, 'hidden', 0)",
            *(item.key, item.language, item.to_json(), answer),
        )


def _fill_quiz(project: Project, language: str, path: Path) -> None:
    """A language's quiz is fixed, and half true. Its items never appear on other pages, where they would be known."""
    quiz, size = _count_answers(project, language, "quiz"), project.rules.quiz_size
    hidden, taken = _count_answers(project, language, "hidden"), Counter()
    for _ in range(size - quiz.total()):
        answer = quiz[True] + taken[True] <= quiz[False] + taken[False]
        taken[answer] += 1
    if any(hidden[answer] <= count for answer, count in taken.items()):
        raise UserError(
            f"With {path}, the project has {hidden[True]} true and {hidden[False]} false items in {language} to choose "
            f"from. The quiz takes {taken[True]} and {taken[False]}, and the pages need more of both. "
            "Answer more rows, or copy a row and change its relation."
        )
    for answer, count in taken.items():
        project.run(
            """
            UPDATE items SET role = 'quiz' WHERE id IN (
                SELECT id FROM items WHERE language = ? AND role = 'hidden' AND gold = ? ORDER BY key LIMIT ?
            )
            """,
            *(language, answer, count),
        )


def _check_balance(project: Project, language: str) -> None:
    hidden = _count_answers(project, language, "hidden")
    if hidden and max(hidden.values()) >= project.rules.min_accuracy * hidden.total():
        logger.warning(
            "The hidden gold items in %s are %d true and %d false: someone who always gives the commoner answer "
            "could get through. Add more of the other.",
            *(language, hidden[True], hidden[False]),
        )


def _count_answers(project: Project, language: str, role: str) -> Counter[bool]:
    return Counter(map(bool, project.column("SELECT gold FROM items WHERE language = ? AND role = ?", language, role)))
