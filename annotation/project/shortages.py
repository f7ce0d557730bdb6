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

    # Nobody judges an item twice, so it takes as many people as it still wants, beside those who have judged it.
    judged_by = Counter(item for annotator, item in given if annotator in names)
    team = max((count + judged_by[item] for item, count in wanted.items()), default=0)
    newcomers = max(team - len(names), 0)

    # Nobody sees a gold item twice, so the hidden ones limit each person's pages.
    judged = Counter(annotator for annotator, _ in given)
    people = {one: _Person(len(wanted) - judged[one], _pages_left(project, one, language)) for one in names}
    gold = Counter(project.column("SELECT role FROM items WHERE language = ? AND role != 'task'", language))
    newcomer = _Person(items=len(wanted), pages=gold["hidden"])
    everybody = list(people.values()) + [newcomer] * newcomers
    hidden_needed = _hidden_needed(everybody, sum(wanted.values()), project.rules.page_size - 1)
    quiz_needed = project.rules.quiz_size - gold["quiz"] if wanted else 0

    with_items = {one: person for one, person in people.items() if person.items}
    out_of_gold = [names[one] for one, person in with_items.items() if gold["quiz"] and not person.pages]
    last_in = {names[one]: last_language(project, one) for one, person in with_items.items() if person.pages}
    elsewhere = [] if language in last_in.values() else [name for name, last in last_in.items() if last]
    return Shortages(newcomers, quiz_needed + hidden_needed, out_of_gold, elsewhere)


def _pages_left(project: Project, annotator: int, language: str) -> int:
    page = open_page(project, annotator, language)
    return len(unseen_gold(project, annotator, language)) + bool(page and not page["is_quiz"])


def _hidden_needed(people: list[_Person], judgments: int, per_page: int) -> int:
    """The fewest more hidden gold items with which these people could give this many judgments."""

    def capacity(more: int) -> int:
        return sum(min(person.items, per_page * (person.pages + more)) for person in people)

    most = math.ceil(judgments / per_page)
    return bisect.bisect_left(range(most), judgments, key=capacity)
