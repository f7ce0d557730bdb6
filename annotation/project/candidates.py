"""Choosing the items that the organiser is offered, to turn into gold."""

import dataclasses
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..items import Item
from ..settings import Rules
from .database import Project

_MARGIN = 1.25  # for the rows that are unclear, and stay blank


def sheet_size(gold_needed: int, rules: Rules) -> int:
    """The rows to offer for this many gold items, with some more so that both answers are common enough."""
    return math.ceil(_MARGIN * gold_needed) + 3 * rules.quiz_size


def take_candidates(project: Project, gold_needed: Mapping[str, int], chance: random.Random) -> list[Item]:
    """For each language, a sheet of items whose pair of names is not gold, and has not been offered before.

    They come from outside the sample, and then from the end of the queue, which people have not reached.
    """
    offered = project.get("offered") or []
    gold = map(Item.from_json, project.column("SELECT data FROM items WHERE gold NOT NULL AND data NOT NULL"))
    used = {*map(tuple, offered), *map(_pair, gold)}
    queue = project.column("SELECT data FROM items WHERE wanted > 0 ORDER BY missing DESC, id DESC")
    waiting = [*map(Item.from_json, queue)]
    pool = [*map(Item.from_json, project.get("spare") or []), *waiting]
    uses = Counter(item.relation for item in waiting)

    candidates = []
    for language, needed in gold_needed.items():
        own = [item for item in pool if item.language == language]
        likely = (item for item in own if item.origin.get("distant", True))
        chosen = _unused(likely, used, sheet_size(needed, project.rules))
        chosen += _unused(own, used, math.ceil(_MARGIN * needed) - len(chosen))  # models' guesses, mostly false
        sheet = list(_with_false_ones(chosen, project, uses, chance))
        candidates += chance.sample(sheet, len(sheet))
    project.set("offered", [*offered, *map(_pair, candidates)])
    return candidates


def _pair(item: Item) -> tuple[str, ...]:
    return item.language, item.head, item.tail


def _unused(items: Iterable[Item], used: set[tuple[str, ...]], most: int) -> list[Item]:
    """One item for each pair, lest the same sentences come up twice. Their pairs are added to `used`."""
    chosen = []
    for item in items:
        if len(chosen) >= most:
            break
        if _pair(item) not in used:
            used.add(_pair(item))
            chosen.append(item)
    return chosen


def _with_false_ones(
    items: Sequence[Item], project: Project, uses: Counter[str], chance: random.Random
) -> Iterator[Item]:
    """Most distant labels are true, so every third item gets another statement, drawn as often as it is asked about.

    The sheet then yields both answers, and a relation's name says little of whether an item is gold.
    """
    relations, alike = project.get("relations"), project.instructions.worded_alike()
    for number, item in enumerate(items):
        others = [name for name in relations if name not in alike[item.relation]]
        if number % 3 == 1 and others:
            (other,) = chance.choices(others, [uses[name] + 0.01 for name in others])
            item = dataclasses.replace(item, relation=other)
        yield item
