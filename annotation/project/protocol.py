"""The crowd protocol: who gets which page, and what becomes of its answers."""

import enum
import random
import sqlite3
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..items import Item
from .database import Project, new_token
from .trust import invited_languages, is_enough, is_tainted, open_languages, quiz_scores, review

_CHANCE = random.SystemRandom()  # an annotator must not be able to work out where the gold item is

# Whether the item `i` needs a judgment that nobody else is working on.
_HAS_ROOM = """
    i.wanted > (
        SELECT count(*) FROM slots s JOIN pages p ON p.id = s.page
        WHERE s.item = i.id AND p.state = 'open' AND p.expires > :now AND p.annotator != :annotator
    )
"""
_UNJUDGED = "NOT EXISTS (SELECT 1 FROM judgments WHERE annotator = :annotator AND item = i.id)"


class Page(NamedTuple):
    """All that an annotator may know of a page."""

    key: str
    language: str
    is_quiz: bool
    items: list[Item]


class Receipt(enum.StrEnum):
    """What became of a page."""

    SAVED = "saved"
    REPEATED = "repeated"  # it had been saved before; those answers stand
    LATE = "late"  # saved, but for some items that others have taken since
    EXPIRED = "expired"  # nothing was saved: others have taken its items
    RELEASED = "released"  # nothing was saved: it had been replaced or withdrawn


class Idle(enum.StrEnum):
    """Why there is no page for an annotator. Of the reasons in several languages, the first here is theirs."""

    TAINTED = "tainted"
    NO_GOLD = "out of gold"
    NO_ITEMS = "no items left"
    FAILED_QUIZ = "failed the quiz"

    @classmethod
    def first(cls, reasons: Iterable["Idle"]) -> "Idle":
        return min(reasons, key=list(cls).index, default=cls.NO_ITEMS)


def next_page(project: Project, annotator: int, language: str | None = None) -> Page | Idle:
    """The annotator's open page, or else a new one. Each language starts with its own quiz.

    It is in the language given, or else in the one they last worked in, for as long as that has work for them.
    """
    with project.transaction():
        languages = invited_languages(project, annotator)
        for page in project.run("SELECT * FROM pages WHERE annotator = ? AND state = 'open'", annotator):
            if page["language"] not in languages:
                _release(project, page, Receipt.RELEASED)
        preferred = language or last_language(project, annotator)
        reasons = []
        for code in sorted(languages, key=lambda code: code != preferred):
            page = _resume(project, annotator, code) or _start(project, annotator, code)
            if not isinstance(page, Idle):
                return page
            reasons.append(page)
        return Idle.first(reasons)


def obstacle(project: Project, annotator: int, language: str) -> Idle | None:
    """What keeps the annotator from working in this language. Changes nothing."""
    if open_page(project, annotator, language):
        return None
    plan = _plan(project, annotator, language)
    return plan if isinstance(plan, Idle) else None


def last_language(project: Project, annotator: int) -> str | None:
    """That of the page which the annotator last saw or submitted."""
    query = "SELECT language FROM pages WHERE annotator = ? ORDER BY expires DESC, id DESC LIMIT 1"
    return next(iter(project.column(query, annotator)), None)


def open_page(project: Project, annotator: int, language: str) -> sqlite3.Row | None:
    query = "SELECT * FROM pages WHERE annotator = ? AND language = ? AND state = 'open'"
    return next(iter(project.run(query, annotator, language)), None)


def find_page(project: Project, annotator: int, key: str) -> Page | None:
    pages = project.run("SELECT * FROM pages WHERE key = ? AND annotator = ?", key, annotator)
    return _shown(project, pages[0]) if pages else None


def unseen_gold(project: Project, annotator: int, language: str) -> list[sqlite3.Row]:
    """The gold items that can still be hidden from the annotator: a repeat would give itself away."""
    return project.run(
        f"""
        SELECT id, gold FROM items i WHERE language = :language AND role = 'hidden' AND {_UNJUDGED}
            AND id NOT IN (SELECT item FROM slots JOIN pages ON id = page WHERE annotator = :annotator)
        """,
        language=language,
        annotator=annotator,
    )


def submit(project: Project, key: str, answers: Sequence[bool]) -> Receipt:
    """Store a page's answers, in the order of its items, at most once."""
    with project.transaction():
        (page,) = project.run("SELECT * FROM pages WHERE key = ?", key)
        if page["state"] != "open":
            return _tell(project, page, Receipt.REPEATED if page["state"] == "done" else Receipt.RELEASED)
        taken = _taken(project, page)
        answered = zip(_slots(project, page), answers, strict=True)
        kept = [(item, answer) for item, answer in answered if item["id"] not in taken]
        if taken and not any(item["asked"] for item, _ in kept):
            return _release(project, page, Receipt.EXPIRED)
        score = passed = None
        if page["is_quiz"]:
            kept = [(item, answer) for item, answer in kept if item["gold"] is not None]  # one can have been withdrawn
            if not kept:
                return _release(project, page, Receipt.RELEASED)
            score = sum(answer == item["gold"] for item, answer in kept) / len(kept)
            passed = is_enough(project, score)
        for item, answer in kept:
            record(project, page["annotator"], item["id"], answer, page["id"])
        project.run(
            "UPDATE pages SET state = 'done', score = ?, passed = ?, expires = ? WHERE id = ?",
            *(score, passed, _deadline(project), page["id"]),
        )
        review(project, page["annotator"])
        return _tell(project, page, Receipt.LATE if taken else Receipt.SAVED)


def record(project: Project, annotator: int, item: int, answer: bool, page: int | None = None) -> bool:
    """Store a judgment, unless the annotator has already judged the item."""
    query = "INSERT INTO judgments VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1"
    return bool(project.run(query, annotator, item, answer, page))


def take_notice(project: Project, annotator: int) -> sqlite3.Row | None:
    """The `receipt` that the annotator has not seen yet, with its page. Each is given out once."""
    query = "SELECT notice AS receipt, p.* FROM annotators a JOIN pages p ON p.id = notice_page WHERE a.id = ?"
    with project.transaction():
        for notice in project.run(query, annotator):
            project.run("UPDATE annotators SET notice = NULL, notice_page = NULL WHERE id = ?", annotator)
            return notice
    return None


def _tell(project: Project, page: sqlite3.Row, receipt: Receipt) -> Receipt:
    query = "UPDATE annotators SET notice = ?, notice_page = ? WHERE id = ?"
    project.run(query, receipt.value, page["id"], page["annotator"])
    return receipt


def _release(project: Project, page: sqlite3.Row, receipt: Receipt) -> Receipt:
    project.run("UPDATE pages SET state = 'released' WHERE id = ?", page["id"])
    return _tell(project, page, receipt)


def _resume(project: Project, annotator: int, language: str) -> Page | None:
    page = open_page(project, annotator, language)
    if not page:
        return None
    if _taken(project, page):
        _release(project, page, Receipt.EXPIRED)
        return None
    project.run("UPDATE pages SET expires = ? WHERE id = ?", _deadline(project), page["id"])
    return _shown(project, page)


def _start(project: Project, annotator: int, language: str) -> Page | Idle:
    plan = _plan(project, annotator, language)
    if isinstance(plan, Idle):
        return plan
    is_quiz, items = plan
    (page,) = project.run(
        "INSERT INTO pages (key, annotator, language, is_quiz, expires) VALUES (?, ?, ?, ?, ?) RETURNING *",
        *(new_token(), annotator, language, is_quiz, _deadline(project)),
    )
    for position, item in enumerate(_CHANCE.sample(items, len(items))):
        project.run("INSERT INTO slots VALUES (?, ?, ?)", page["id"], position, item)
    return _shown(project, page)


def _plan(project: Project, annotator: int, language: str) -> tuple[bool, list[int]] | Idle:
    """Whether a new page would be a quiz, and its items."""
    if is_tainted(project, annotator):
        return Idle.TAINTED
    if language not in open_languages(project, annotator):
        return Idle.FAILED_QUIZ
    tasks = project.column(
        f"""
        SELECT id FROM items i WHERE language = :language AND wanted > 0
            AND {_UNJUDGED} AND {_HAS_ROOM} ORDER BY id LIMIT :count
        """,
        language=language,
        annotator=annotator,
        now=time.time(),
        count=project.rules.page_size - 1,
    )
    if not tasks:
        return Idle.NO_ITEMS
    unseen = unseen_gold(project, annotator, language)
    if not unseen:
        return Idle.NO_GOLD
    if language not in quiz_scores(project, annotator):
        return True, project.column("SELECT id FROM items WHERE language = ? AND role = 'quiz'", language)
    answer = _CHANCE.getrandbits(1)  # true and false are equally likely, so no constant answer passes
    gold = _CHANCE.choice([item for item in unseen if item["gold"] == answer] or unseen)
    return False, [*tasks, gold["id"]]


def _deadline(project: Project) -> float:
    return time.time() + 60 * project.rules.page_minutes


def _taken(project: Project, page: sqlite3.Row) -> list[int]:
    """The items of an expired page that have gone to others."""
    now = time.time()
    if page["is_quiz"] or page["expires"] > now:
        return []
    query = f"SELECT id FROM slots JOIN items i ON id = item WHERE page = :page AND asked AND NOT {_HAS_ROOM}"
    return project.column(query, page=page["id"], annotator=page["annotator"], now=now)


def _slots(project: Project, page: sqlite3.Row) -> list[sqlite3.Row]:
    return project.run("SELECT items.* FROM slots JOIN items ON id = item WHERE page = ? ORDER BY position", page["id"])


def _shown(project: Project, page: sqlite3.Row) -> Page:
    items = [Item.from_json(item["data"]) for item in _slots(project, page)]
    return Page(page["key"], page["language"], bool(page["is_quiz"]), items)
