"""`disrex annotate candidates`: a sheet of candidates for gold items."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ..project.candidates import take_candidates
from ..project.database import Project
from ..project.gold_sheet import write_gold_sheet
from ..project.progress import overview
from ..project.shortages import shortages
from ..settings import CandidateSettings
from .inviting import project_languages


def offer_candidates(settings: CandidateSettings) -> dict[str, Any]:
    """Write a new sheet beside the project. Returns the status, with that `gold_sheet` and its `candidates`."""
    with Project(settings.project) as project, project.transaction():
        languages = project_languages(project, settings.language)
        short = [code for code in project.languages if shortages(project, code).gold_needed]
        sheets = (sheet_path(project.path, number) for number in itertools.count(2))
        sheet = next(path for path in sheets if not path.exists())
        return offer_sheet(project, sheet, languages or short or project.languages, settings.seed)


def offer_sheet(project: Project, sheet: Path, languages: Sequence[str], seed: int) -> dict[str, Any]:
    """Write a sheet that is long enough for the gold that these languages lack."""
    needed = {code: shortages(project, code).gold_needed for code in languages}
    candidates = take_candidates(project, needed, random.Random(seed))
    if not candidates:
        raise UserError("No candidate is left to offer. Answer more rows of an earlier sheet, or add your own.")
    write_gold_sheet(sheet, candidates, project.instructions)
    counts = Counter(item.language for item in candidates)
    return overview(project) | {"gold_sheet": str(sheet), "candidates": dict(counts)}


def sheet_path(project: Path, number: int = 1) -> Path:
    ending = "gold.csv" if number == 1 else f"gold-{number}.csv"
    return project.with_name(f"{project.name.removesuffix('.db')}.{ending}")
