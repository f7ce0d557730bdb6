"""What a language lacks before its items can be finished: people, gold items, or its people's attention."""

import bisect
import math
from collections import Counter
from typing import NamedTuple

from .database import Project
from .protocol import last_language, open_page, unseen_gold
from .trust import open_languages


class Shortages(NamedTuple):
    annotators_needed: int  # at least
    gold_needed: int  # at least, once those are invited
    out_of_gold: list[str]  # who has seen all the hidden gold, and could otherwise go on
    elsewhere: list[str]  # who could go on, but last worked in another language; empty if anybody is at work here


class _Person(NamedTuple):
    items: int  # that are waiting, and that they have not judged
    pages: int  # that they can still be given, each with a gold item that is new to them


def shortages(project: Project, language: str) -> Shortages:
    trusted = project.run("SELECT id, name FROM annotators WHERE token NOT NULL AND NOT tainted ORDER BY id")
    names = {annotator: name for annotator, name in trusted if language in open_languages(project, annotator)}
    queue = "FROM items WHERE language = ? AND wanted > 0"
    wanted: dict[int, int] = dict(map(tuple, project.run(f"SELECT id, wanted {queue}", language)))
    given = project.run(f"SELECT annotator, item FROM judgments WHERE item IN (SELECT id {queue})", language)
    by_item = Counter(item for annotator, item in given if annotator in names)
    by_person = Counter(annotator for annotator, _ in given)

    team = max((count + by_item[item] for item, count in wanted.items()), default=0)
    newcomers = max(team - len(names), 0)
    people = {one: _Person(len(wanted) - by_person[one], _pages_left(project, one, language)) for one in names}
    roles = Counter(project.column("SELECT role FROM items WHERE language = ? AND role != 'task'", language))
    everybody = [*people.values(), *[_Person(len(wanted), roles["hidden"])] * newcomers]
    hidden = _hidden_needed(everybody, sum(wanted.values()), project.rules.page_size - 1)
    quiz = project.rules.quiz_size - roles["quiz"] if wanted else 0

    out_of_gold = [names[one] for one, person in people.items() if person.items and not person.pages and roles["quiz"]]
    able = {names[one]: last_language(project, one) for one, person in people.items() if person.items and person.pages}
    elsewhere = [] if language in able.values() else [name for name, last in able.items() if last]
    return Shortages(newcomers, quiz + hidden, out_of_gold, elsewhere)


def _pages_left(project: Project, annotator: int, language: str) -> int:
    page = open_page(project, annotator, language)
    return len(unseen_gold(project, annotator, language)) + bool(page and not page["is_quiz"])


def _hidden_needed(people: list[_Person], judgments: int, per_page: int) -> int:
    """The fewest more hidden gold items with which these people could give this many judgments."""

    def capacity(more: int) -> int:
        return sum(min(person.items, per_page * (person.pages + more)) for person in people)

    most = math.ceil(judgments / per_page)
    return bisect.bisect_left(range(most), judgments, key=capacity)
