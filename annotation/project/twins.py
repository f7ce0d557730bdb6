"""Twins are items that read the same, as when two relations have one statement. One is asked, and answers for all."""

import dataclasses
import json
from typing import TYPE_CHECKING

from ...common.tables import tidy
from ..items import Item

if TYPE_CHECKING:
    from .database import Project


def fold_twins(project: "Project") -> None:
    """Point each twin at the one that is asked: a gold one, or else the most judged.

    Call it whenever items, gold or statements change. An item that somebody has been asked keeps its own judgments.
    """
    alike = project.instructions.worded_alike()
    project.run("UPDATE items SET same_as = NULL WHERE same_as NOT NULL")
    rows = project.run(
        """
        SELECT id, data, role = 'task' AND id NOT IN (SELECT item FROM judgments)
            AND id NOT IN (SELECT item FROM slots JOIN pages p ON p.id = page WHERE state = 'open') AS is_untouched
        FROM items WHERE (sampled OR gold NOT NULL) AND (
            json_extract(data, '$.relation') IN (SELECT value FROM json_each(?))
            OR key IN (SELECT key FROM items GROUP BY key HAVING count(*) > 1)
        ) ORDER BY gold IS NULL, is_untouched, missing, id
        """,
        json.dumps([name for name, group in alike.items() if len(group) > 1]),
    )
    first: dict[tuple[str, ...], int] = {}
    for number, data, is_untouched in rows:
        item = Item.from_json(data)
        marked = [tidy(sentence.marked()) for sentence in item.sentences]  # a key ignores where the highlights are
        asked = first.setdefault((twin_keys(item, alike)[0], *marked), number)
        if asked != number and is_untouched:
            project.run("UPDATE items SET same_as = ? WHERE id = ?", asked, number)


def twin_keys(item: Item, alike: dict[str, list[str]]) -> list[str]:
    """The item's key under each relation that is worded like its own. Twins get the same list."""
    return [dataclasses.replace(item, relation=name).key for name in alike[item.relation]]
