"""`disrex annotate export`: the verified data, and the tables behind it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ...common.formats import FolderKind
from ...common.output import claim
from ...common.statements import usual_statement
from ..items import Item
from ..project.database import Project
from ..project.gold_sheet import ITEM_COLUMNS, gold_cells, item_cells
from ..project.results import ItemOutcome, VerifiedBag, decide, finished_bags, label_noise, share
from ..settings import ProjectExportSettings
from ..sheets import FOR_EXCEL, save_table

EXPORT = FolderKind("annotation export", "disrex_annotation.json", version=1)
_DATASET = "dataset"  # in a folder of its own, so that pushing it publishes no annotator's name


def export(settings: ProjectExportSettings) -> dict[str, Any]:
    """Write the folder `settings.out`, and return the summary that is saved in it."""
    folder = Path(settings.out)
    with (
        Project(settings.project) as project,
        claim(folder, EXPORT) as output,
        output.staging(keep_earlier=True) as staged,
    ):
        earlier = EXPORT.read(folder) if EXPORT.is_at(folder) else {}
        if earlier and earlier.get("project") != project.get("id"):
            raise UserError(f"{folder} holds the export of another project. Choose a new or empty folder.")
        needed = settings.min_judgments or project.rules.judgments_per_item
        project.detach()
        verdicts, annotators = decide(project, settings, needed)
        _write_items(project, staged / "items.csv")
        _write_gold(project, staged / "gold.csv")
        _write_judgments(project, staged / "judgments.csv")
        _write_labels(verdicts, staged / "labels.csv")
        _write_annotators(annotators, staged / "annotators.csv")

        outcomes = [verdict.holds for verdict in verdicts if verdict.holds is not None]
        summary = {"project": project.get("id"), "kind": project.kind, "prior": settings.prior, "min_judgments": needed}
        summary |= {"items": len(verdicts), "labelled": len(outcomes), "accepted": share(outcomes)}
        summary["tied"] = sum(verdict.is_tied for verdict in verdicts)
        accepted = [verdict.item for verdict in verdicts if verdict.holds]
        bags = []
        if project.kind == "pairs":
            summary["verified"] = [_write_pairs(accepted, language, staged) for language in project.languages]
        elif project.kind == "facts":
            summary["verified"] = [_write_facts(accepted, staged)]
        else:
            bags = finished_bags(verdicts, [*map(Item.from_json, project.get("source")["unasked"])])
            summary |= label_noise(bags) | {"verified": [_DATASET] if bags else []}
        EXPORT.write(staged, summary)
        if bags:  # last, since it goes straight to its place: nothing that needs room may follow
            _write_bags(project, bags, summary, folder / _DATASET)
        elif (folder / _DATASET).exists():
            raise UserError(f"No bag is finished now, so {folder / _DATASET} would be out of date. Use a new folder.")
    return summary


def _write_bags(project: Project, bags: Sequence[VerifiedBag], summary: dict[str, Any], folder: Path) -> None:
    from .verified_dataset import write_verified_dataset

    settings = {name: summary[name] for name in ("prior", "min_judgments")}
    instructions = project.instructions
    statements = {name: instructions.wording(name) or usual_statement(name) for name in project.get("relations")}
    write_verified_dataset(bags, project.get("source"), settings, statements, folder)


def _write_pairs(accepted: Sequence[Item], language: str, folder: Path) -> str:
    rows = [(item.head, item.tail, item.relation) for item in accepted if item.language == language]
    path = folder / f"en-{language}.tsv"
    save_table(path, ["english", "translation", "relation"], sorted(rows))
    return path.name


def _write_facts(accepted: Sequence[Item], folder: Path) -> str:
    rows = set()
    for item in accepted:
        ids = [str(item.origin[key] or "") for key in ("head_id", "tail_id")]
        rows.add((item.head, item.relation, item.tail, *ids))
    path = folder / "facts.csv"
    save_table(path, ["head", "relation", "tail", "head_id", "tail_id"], sorted(rows))
    return path.name


def _write_items(project: Project, path: Path) -> None:
    """What others need in order to judge them, and so without a word of which are gold."""
    instructions = project.instructions
    items = project.run("SELECT id, data, same_as FROM items WHERE data NOT NULL ORDER BY id")
    rows = ([number, *item_cells(Item.from_json(data), instructions), twin] for number, data, twin in items)
    save_table(path, ["item", *ITEM_COLUMNS, "same_as"], rows, FOR_EXCEL)


def _write_gold(project: Project, path: Path) -> None:
    """As a gold sheet. Those that most people missed come first, since they may be unclear or wrong."""
    instructions = project.instructions
    rows = (
        [number, _word(gold), missed, answered, *gold_cells(Item.from_json(data), instructions)]
        for number, gold, data, missed, answered in project.run(
            """
            SELECT id, gold, data, coalesce(missed, 0), coalesce(answered, 0) FROM items LEFT JOIN (
                SELECT item, sum(answer != gold) AS missed, count(*) AS answered FROM answers
                WHERE gold NOT NULL GROUP BY item
            ) ON item = id WHERE gold NOT NULL AND data NOT NULL ORDER BY missed DESC, id
            """
        )
    )
    save_table(path, ["item", "answer", "missed", "answered", *ITEM_COLUMNS], rows, FOR_EXCEL)


def _write_judgments(project: Project, path: Path) -> None:
    """As a report, which `disrex mace` reads. A failed quiz is left out: it taints nobody."""
    rows = (
        [item, name, _word(answer), _word(not trusted), _word(gold is not None), _word(gold)]
        for item, name, answer, trusted, gold in project.run(
            "SELECT item, name, answer, trusted, gold FROM answers JOIN annotators ON id = annotator "
            "WHERE trusted OR tainted ORDER BY item, id"
        )
    )
    save_table(path, ["item", "worker", "answer", "_tainted", "_golden", "answer_gold"], rows)


def _write_labels(verdicts: Sequence[ItemOutcome], path: Path) -> None:
    rows = []
    for number, item, holds, p_true, judgments, is_gold in verdicts:
        statement = item.language, item.head, item.relation, item.tail
        rows.append([number, _word(holds), _rounded(p_true), judgments, _word(is_gold), *statement])
    save_table(path, ["item", "label", "p_true", "judgments", "gold", "language", "head", "relation", "tail"], rows)


def _write_annotators(annotators: Sequence[dict[str, Any]], path: Path) -> None:
    header = ["name", "state", "languages", "quiz", "gold_right", "gold_answered", "judgments", "competence"]
    header += ["agreement_with_others", "agreement_with_labels"]
    rows = []
    for annotator in annotators:
        quiz = " ".join(f"{language}={score:g}" for language, score in annotator["quiz"].items())
        cells = annotator | {"languages": " ".join(annotator["languages"]), "quiz": quiz}
        rows.append([_rounded(cells[name]) for name in header])
    save_table(path, header, rows)


def _word(truth: int | None) -> str:
    return "" if truth is None else "true" if truth else "false"


def _rounded(cell: Any) -> Any:
    return round(cell, 6) if isinstance(cell, float) else cell
