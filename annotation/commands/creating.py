"""`disrex annotate create`: from a source to a project."""

import dataclasses
import math
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ...common.languages import language_code
from ...common.output import replacing
from ...common.statements import read_statement_file, statements_for, usual_statement
from ..items import Draw
from ..project.candidates import sheet_size
from ..project.database import Project
from ..project.gold import import_gold
from ..project.instruction_files import new_instructions
from ..project.progress import overview
from ..sampling.bags import draw_bags
from ..sampling.facts import draw_facts
from ..sampling.word_pairs import draw_pairs
from ..settings import DEFAULT_SAMPLE, CreateSettings, Rules
from .offering import offer_sheet, sheet_path


def create(settings: CreateSettings) -> dict[str, Any]:
    """Write a new project, and return its status with any `gold_sheet` to fill in, and its `candidates`.

    >>> create(CreateSettings(project="check.db", dataset="disrex", predictions="test.jsonl", sample=200))
    """
    path = Path(settings.project)
    if path.exists():
        raise UserError(f"{path} exists, and may hold people's work. Choose another name for the project.")
    read_statement_file(settings.statements)  # a fault in it shows before the slow work

    draw_from = draw_bags if settings.dataset else draw_facts if settings.facts else draw_pairs
    wanted = list(dict.fromkeys(map(language_code, settings.language)))
    draw = draw_from(settings, wanted, _spare(settings))
    if not draw.items:
        raise UserError(f"{settings.dataset or settings.facts} has nothing to ask about in these languages.")
    languages = sorted({item.language for item in draw.items})
    own = Path(settings.instructions) if settings.instructions else None
    meta = {
        "kind": draw.kind,
        "languages": languages,
        "relations": draw.relations,
        "source": draw.source,
        "spare": [item.to_json() for item in draw.spare],
        "rules": {field.name: getattr(settings, field.name) for field in dataclasses.fields(Rules)},
        "instructions": new_instructions(draw.kind, draw.relations, languages, own, _given_statements(draw, settings)),
    }
    with replacing(path, keep_earlier=True) as new, Project.create(new, meta) as project, project.transaction():
        project.add_items(draw.items)
        if not settings.gold:
            return offer_sheet(project, sheet_path(path), languages, settings.seed)
        import_gold(project, Path(settings.gold))
        return overview(project) | {"gold_sheet": None, "candidates": {}}


def _given_statements(draw: Draw, settings: CreateSettings) -> dict[str, str]:
    """Those that somebody wrote for this project or its dataset. A dataset also saves the usual ones."""
    saved = draw.source["record"]["statements"] if draw.kind == "bags" else {}
    in_file = read_statement_file(settings.statements)
    statements = statements_for(draw.relations, saved, settings.statements)
    return {name: text for name, text in statements.items() if name in in_file or text != usual_statement(name)}


def _spare(settings: CreateSettings) -> int:
    """Candidates to draw for each language: enough for a sample with two items a bag, and a second sheet."""
    pages = math.ceil((settings.sample or DEFAULT_SAMPLE) / (settings.page_size - 1))
    return 3 * sheet_size(settings.quiz_size + pages, settings)
