"""The command that builds a dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import dataset_script
from ..common.settings import option
from ..dataset_script.storage import DatasetRecord
from .command import Command
from .printing import table

_NAMED_RELATIONS = 10


@dataclass(frozen=True, kw_only=True)
class _BuildOptions(dataset_script.BuildSettings):
    """Build a dataset from text and a knowledge base."""

    text_format: str | None = option(None, help="another name for --format, as in extract", metavar="NAME")
    recipe: str | None = option(
        None,
        help="a TOML file of these settings, or `paper` for the shipped one; options override it",
        metavar="FILE",
        section="from a file",
    )


def _build(recipe: str | None = None, text_format: str | None = None, **given: Any) -> str:
    if text_format:
        given["format"] = text_format
    settings = dataset_script.read_recipe(recipe, **given) if recipe else dataset_script.BuildSettings(**given)
    return dataset_summary(dataset_script.build(settings), settings.out)


def dataset_summary(record: DatasetRecord, folder: str | Path) -> str:
    funnel = dict(record.funnel)
    parts = [
        f"{title}: " + ", ".join(f"{count:,} {what}" for what, count in funnel.pop(group).items())
        for group, title in (("kb", "Knowledge base"), ("lines", "Lines"))
        if group in funnel
    ]
    if funnel:
        steps = dict.fromkeys(step for counts in sorted(funnel.values(), key=len, reverse=True) for step in counts)
        parts.append(table([["", *funnel], *([step, *(f.get(step, 0) for f in funnel.values())] for step in steps)]))
    sizes = [[split, *size.values()] for split, size in record.counts["all"].items()]
    parts.append(table([["", "bags", "not NA", "sentences"], *sizes]))
    if record.passage_counts:
        totals = [
            [split, *(sum(counts[what] for counts in languages.values()) for what in ("passages", "facts"))]
            for split, languages in record.passage_counts.items()
        ]
        parts.append(table([["", "passages", "facts"], *totals]))
    drawn = " disrex drew the splits." if record.origin == "import" and record.hashed_splits else ""
    names = record.relations[1:]
    relations = ", ".join(names) if 0 < len(names) <= _NAMED_RELATIONS else f"{len(names)} relations"
    parts.append(
        f'Wrote {relations} and NA, in {", ".join(record.languages)}.{drawn} Open it with load_dataset("{folder}").'
    )
    return "\n\n".join(parts)


COMMANDS: Mapping[str, Command] = {
    "build": Command(_BuildOptions, _build),
}
