"""Whose answers count: the quiz of each language, and accuracy on hidden gold items."""

import json

from .database import Project

# Of a judgment. Put so, it is found from the few gold items, rather than among all of an annotator's judgments.
IS_GOLD = "item IN (SELECT id FROM items WHERE gold NOT NULL)"


def review(project: Project, annotator: int) -> None:
    """Taint an annotator whose accuracy on hidden gold items is too low, which puts their items back in the queue.

    One early slip would be an accuracy of 0%. So until they have answered as many as a quiz has, their quiz score
    stands in for the missing answers.
    """
    right, answered = hidden_score(project, annotator)
    passed = [score for score in quiz_scores(project, annotator).values() if is_enough(project, score)]
    passed = passed or [project.rules.min_accuracy]  # an imported worker took no quiz, and so earned no credit
    stand_ins = max(project.rules.quiz_size - answered, 0)
    accuracy = (right + stand_ins * sum(passed) / len(passed)) / (answered + stand_ins)
    project.run(
        "UPDATE annotators SET tainted = flagged OR ? WHERE id = ?", not is_enough(project, accuracy), annotator
    )


def review_all(project: Project) -> None:
    for annotator in project.column("SELECT id FROM annotators"):
        review(project, annotator)


def is_tainted(project: Project, annotator: int) -> bool:
    return project.column("SELECT tainted FROM annotators WHERE id = ?", annotator) == [1]


def hidden_score(project: Project, annotator: int) -> tuple[int, int]:
    """How many gold items outside quizzes the annotator got right, and how many they answered."""
    query = f"SELECT total(answer = gold), count(*) FROM answers WHERE annotator = ? AND {IS_GOLD} AND NOT in_quiz"
    ((right, answered),) = project.run(query, annotator)
    return int(right), answered


def quiz_scores(project: Project, annotator: int) -> dict[str, float]:
    rows = project.run("SELECT language, score FROM pages WHERE annotator = ? AND score IS NOT NULL", annotator)
    return {row["language"]: row["score"] for row in rows}


def invited_languages(project: Project, annotator: int) -> list[str]:
    return json.loads(project.column("SELECT languages FROM annotators WHERE id = ?", annotator)[0])


def open_languages(project: Project, annotator: int) -> list[str]:
    """Those that the annotator was invited for, less any whose quiz they failed."""
    scores = quiz_scores(project, annotator)
    return [code for code in invited_languages(project, annotator) if is_enough(project, scores.get(code, 1))]


def is_enough(project: Project, accuracy: float) -> bool:
    return round(accuracy, 9) >= project.rules.min_accuracy
