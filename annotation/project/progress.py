"""`disrex annotate status`: how far the work has come."""

import dataclasses
import sqlite3
from typing import Any

from ..settings import StatusSettings
from .database import Project
from .protocol import Idle, obstacle
from .shortages import shortages
from .trust import IS_GOLD, hidden_score, invited_languages, is_enough, quiz_scores

STATES = {
    "invited": "They have a link, and have not passed a quiz yet.",
    "working": "They have passed a quiz, and there are pages for them.",
    "imported": "Their judgments came from a file.",
    Idle.NO_ITEMS: "Nothing is waiting that they could judge.",
    Idle.NO_GOLD: "They have seen every hidden gold item, and can go on once you add more.",
    Idle.FAILED_QUIZ: "They scored too low in the quiz of each of their languages, and get no pages.",
    Idle.TAINTED: "They missed too many hidden gold items, or an imported report says so. They get no more pages, "
    "none of their judgments is used, and their items go to others.",
}


def status(settings: StatusSettings) -> dict[str, Any]:
    with Project(settings.project) as project:
        project.detach()
        return overview(project)


def overview(project: Project) -> dict[str, Any]:
    """Counts for each language and each annotator, all from one moment."""
    with project.transaction():
        return {
            "kind": project.kind,
            "rules": dataclasses.asdict(project.rules),
            "done": is_done(project),
            "languages": {language: _language(project, language) for language in project.languages},
            "annotators": annotator_summaries(project),
        }


def is_done(project: Project) -> bool:
    return not project.run("SELECT 1 FROM items WHERE wanted > 0 LIMIT 1")


def annotator_summaries(project: Project) -> list[dict[str, Any]]:
    return [_annotator(project, row) for row in project.run("SELECT * FROM annotators ORDER BY id")]


def _language(project: Project, language: str) -> dict[str, Any]:
    (counts,) = project.run(
        """
        SELECT sum(asked) AS items, sum(asked AND NOT wanted) AS finished, sum(missing <= 0 AND wanted) AS tied,
            sum(iif(asked, :each - max(missing, 0), 0)) AS judgments, sum(asked) * :each AS judgments_wanted,
            sum(role = 'quiz') AS quiz_gold, sum(role = 'hidden') AS hidden_gold,
            sum(role = 'hidden') * :per_page AS items_per_annotator
        FROM items WHERE language = :language
        """,
        language=language,
        each=project.rules.judgments_per_item,
        per_page=project.rules.page_size - 1,
    )
    return dict(counts) | shortages(project, language)._asdict()


def _annotator(project: Project, row: sqlite3.Row) -> dict[str, Any]:
    annotator = row["id"]
    right, answered = hidden_score(project, annotator)
    own = "SELECT count(*) FROM judgments WHERE annotator = :annotator"
    (judgments,) = project.column(f"SELECT ({own}) - ({own} AND {IS_GOLD})", annotator=annotator)
    return {
        "name": row["name"],
        "languages": invited_languages(project, annotator),
        "state": str(_state(project, row)),
        "quiz": quiz_scores(project, annotator),
        "gold_right": right,
        "gold_answered": answered,
        "judgments": judgments,
    }


def _state(project: Project, row: sqlite3.Row) -> str:
    if row["tainted"]:
        return Idle.TAINTED
    if not row["token"]:
        return "imported"
    obstacles = [obstacle(project, row["id"], language) for language in invited_languages(project, row["id"])]
    if all(obstacles):
        return Idle.first(filter(None, obstacles))
    has_passed = any(is_enough(project, score) for score in quiz_scores(project, row["id"]).values())
    return "working" if has_passed else "invited"
