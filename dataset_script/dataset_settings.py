"""The settings of the commands that import, export and describe datasets."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..common.errors import UserError
from ..common.settings import Settings, option
from ..common.statements import statements_option

OFFICIAL = "official"
IMPORT_FORMATS = (
    *("opennre", "tacred", "fewrel", "nyt", "relx-distant", "semeval", "label-first", "tagged-json", "table"),
    *("brat", "docred", "spert", "prodigy", "pubtator", "documents"),
)


@dataclass(frozen=True, kw_only=True)
class CardSettings(Settings):
    """What a dataset's record and card cannot learn from its rows."""

    license: str | None = option(None, help="the source's licence for the card, such as cc-by-sa-4.0", metavar="ID")
    credit: str | None = option(None, help="who made the source, for the card", metavar="TEXT")
    statements: str | Path | None = statements_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.license and not re.fullmatch("[a-z0-9.-]+", self.license):
            raise UserError(f"--license takes the Hub's id of a licence, such as mit or other, not {self.license!r}.")


@dataclass(frozen=True, kw_only=True)
class ImportSettings(CardSettings):
    """Make a dataset from the DiS-ReX release, or from labelled sentences or documents."""

    source: str | Path | None = option(
        None,
        help=f"a file, folder, glob, archive or URL, or `{OFFICIAL}` to download DiS-ReX from Zenodo; "
        "files not named after a split are split by disrex",
        positional=True,
    )
    train: str | Path | None = option(None, help="the training split", metavar="PATH")
    validation: str | Path | None = option(None, help="the validation split", metavar="PATH")
    test: str | Path | None = option(None, help="the test split", metavar="PATH")
    language: str | None = option(None, help="the language of lines and files that name none", metavar="LANG")
    format: str | None = option(None, help="of every file (default: known from its start)", choices=IMPORT_FORMATS)
    out: str | Path = option("disrex", help="the dataset folder to write", metavar="DIR")
    skip_invalid: bool = option(False, help="count and skip invalid lines instead of stopping at the first")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.source or self.train or self.validation or self.test):
            raise UserError("Nothing to import. Give a SOURCE, or files: disrex import --train train.txt")


@dataclass(frozen=True)
class ExportSettings(Settings):
    """Write a dataset as OpenNRE lines, for other systems."""

    dataset: str | Path = option("disrex", help="a dataset folder or Hub id", positional=True)
    out: str | Path = option("opennre", help="the folder to write", metavar="DIR")
    language: str = option("all", help="the one language to write", metavar="LANG")
    tokens: bool = option(False, help="write tokens and token offsets, as the DiS-ReX release has, instead of text")
    overwrite: bool = option(False, help="no longer needed: files that differ are kept as NAME.earlier-N")


@dataclass(frozen=True)
class StatsSettings(Settings):
    """Describe a dataset, or compare two."""

    dataset: str | Path = option("disrex", help="a dataset folder or Hub id", positional=True)
    other: str | Path | None = option(None, help="a second dataset, to show beside the first", positional=True)
