"""The settings of `disrex build`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.settings import option
from .dataset_settings import CardSettings
from .kb.settings import KbSettings


def text_format_option() -> Any:
    return option(
        None,
        help="the text's format, where its suffix or first line does not tell: text, markdown, pdf, docx, html, json, "
        "csv, parquet, pubtator, mediawiki or wikiextractor",
        metavar="NAME",
    )


@dataclass(frozen=True, kw_only=True)
class BuildSettings(KbSettings, CardSettings):
    """Build a dataset from text and a knowledge base.

    Each field is the option of `disrex build` with the same name, and `disrex build --help` describes them all.

    Args:
        text: each source of text after its language, as in `en=wiki/en`.
        kb: the files or addresses of the knowledge base.
        out: the folder to write.
        min_bags: the fewest bags that a relation needs in every language.

    Example:
        >>> BuildSettings(text=["en=wiki/en"], kb=["facts.csv"]).min_bags
        50
    """

    text: Sequence[str] = option(
        (), help="a language and its text: a file, folder, glob, URL or hf://datasets/ID", metavar="LANG=PATH"
    )
    format: str | None = text_format_option()
    text_column: str = option("text", help="where JSON Lines, Parquet and CSV files hold their text", metavar="NAME")
    kb: Sequence[str | Path] = option(
        (), help="a table of head, relation, tail, or RDF, or a Wikidata dump; a path or URL", metavar="PATH"
    )
    out: str | Path = option("disrex", help="the dataset folder to write", metavar="DIR")
    min_bags: int = option(
        50, help="keep relations with this many bags in every language", minimum=0, section="what is kept"
    )
    max_bags: int = option(
        10_000, help="cap each relation at this many bags a language, and as many passages", minimum=1
    )
    na_share: float = option(0.7, help="add NA bags up to this share of each language", minimum=0, below=1)
    ner: Sequence[str] = option(
        ("auto",),
        help="auto (spacy where it knows the KB's entities), spacy, none (aliases alone), LANG=PIPELINE or "
        "LANG=HUB_MODEL",
        metavar="NER",
    )
    relations: Sequence[str] = option((), help="keep only these relations, by name or IRI", metavar="NAME")
    max_entities: int = option(10, help="skip sentences that link more entities: they are lists", minimum=2)
    max_sentences: int = option(1_000, help="sample bags down to this many sentences a language", minimum=1)
    split: str = option(
        "documents",
        help="split documents 80:10:10, or pairs 70:10:20 as the paper does",
        choices=("documents", "pairs"),
    )
    seed: int = option(0, help="seeds the sampling of bags and passages; the splits do not depend on it")
    workers: int | None = option(
        None,
        help="worker processes or cluster tasks (default: one a core, if each has 1 GB)",
        minimum=1,
        section="where it runs",
    )
    executor: str = option("local", help="where reading and NER run", choices=("local", "ray", "slurm"))
    sbatch: Sequence[str] = option((), help="options for Slurm, such as partition=cpu", metavar="KEY=VALUE")
    cache: str | Path | None = option(
        None, help="where finished work is kept for later builds (default: Hugging Face's cache)", metavar="DIR"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.text and self.kb):
            raise UserError("A build needs --text LANG=PATH and --kb PATH, or a --recipe that gives them.")
        if self.max_bags < self.min_bags:
            raise UserError(f"max_bags ({self.max_bags}) is below min_bags ({self.min_bags}): no relation could stay.")
        if self.sbatch and not all(option.isprintable() for option in self.sbatch):
            raise UserError("An sbatch option must stand on one line, such as partition=cpu")
