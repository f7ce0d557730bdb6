"""`disrex annotate import`: gold items, instructions, and judgments that were collected elsewhere."""

import functools
from collections import Counter
from pathlib import Path

from ...common.cells import boolean
from ...common.errors import UserError
from ..judgments.judgment_file import JudgmentFile
from ..judgments.reading import read_judgments
from ..project.database import Project
from ..project.gold import import_gold
from ..project.instruction_files import revised_instructions
from ..project.protocol import record
from ..project.trust import review_all
from ..project.twins import fold_twins
from ..settings import ProjectImportSettings


def import_files(settings: ProjectImportSettings) -> dict[str, int]:
    """Add all of the files or, if one has a fault, nothing. Returns what became of their rows."""
    counts: Counter[str] = Counter()
    read = read_judgments(Path(settings.judgments), settings, own_ids=True) if settings.judgments else None
    with Project(settings.project) as project, project.transaction():
        if settings.instructions:
            relations, own = project.get("relations"), Path(settings.instructions)
            table = revised_instructions(project.get("instructions"), relations, project.languages, own)
            project.set("instructions", table)
            fold_twins(project)
            counts["relations explained"] = sum("statement" in entry for entry in table["relations"].values())
        if settings.gold:
            counts.update(import_gold(project, Path(settings.gold)))
        if read:
            counts.update(_add_judgments(project, read))
    return dict(counts)


def _add_judgments(project: Project, read: JudgmentFile) -> Counter[str]:
    counts = Counter({"judgments added": 0})
    annotator = functools.cache(lambda worker: project.annotator(f"column {worker}" if read.is_matrix else worker))
    asked = project.run("SELECT id, coalesce(same_as, id) FROM items WHERE data IS NOT NULL")
    items = {str(item): twin for item, twin in asked}
    for (name, worker, answer), line in zip(read.triples, read.lines, strict=True):
        item = items.get(name)
        if name in read.controls:
            item = _test_question(project, name, item, boolean(read.controls[name], read.path, line))
        if item is None and name in read.golden:
            counts["left out: test questions without an answer"] += 1
        elif item is None:
            raise UserError(
                f"{read.path}, line {line}: the project has no item {name!r}. Items go by the ids in items.csv, "
                "which `disrex annotate export` writes; --item-column names their column."
            )
        elif record(project, annotator(worker), item, boolean(answer, read.path, line)):
            counts["judgments added"] += 1
        else:
            counts["left out: the annotator had judged the item"] += 1
    for worker, rows in read.tainted.items():
        counts["left out: tainted"] += rows
        project.run("UPDATE annotators SET flagged = 1 WHERE id = ?", annotator(worker))
    review_all(project)
    return counts


def _test_question(project: Project, name: str, item: int | None, answer: bool) -> int:
    """The item that is a report's test question. The organiser's own gold answers take precedence."""
    if item is not None:
        project.run("UPDATE items SET role = 'imported', gold = ? WHERE id = ? AND role = 'task'", answer, item)
        return item
    key = f"report {name}"
    known = project.column("SELECT id FROM items WHERE key = ?", key)
    query = "INSERT INTO items (key, gold, sampled, role, missing) VALUES (?, ?, 0, 'imported', 0) RETURNING id"
    return (known or project.column(query, key, answer))[0]
