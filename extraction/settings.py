"""The settings of `disrex extract`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from ..common.errors import UserError
from ..common.settings import Settings, option, precision_option
from ..common.statements import TEACHER, statements_option, teacher_option
from ..dataset_script.kb import KbSettings
from ..dataset_script.settings import text_format_option

FORMATS = ("jsonl", "csv", "nt", "graphml", "html")


@dataclass(frozen=True)
class ExtractorSettings(KbSettings):
    """What decides the facts in a text."""

    model: str | Path = option(help="a model folder or Hub id[@revision]", positional=True)
    _: KW_ONLY
    kb: Sequence[str | Path] = option(
        (), help="a knowledge base, as for build: links the entities, and marks facts as known or new", metavar="PATH"
    )
    ner: Sequence[str] = option(
        ("auto",),
        help="auto (the model, or else its dataset's NER), spacy, none (the KB's aliases), LANG=PIPELINE or "
        "LANG=HUB_MODEL",
        metavar="NER",
    )
    threshold: float | None = option(
        None, help="keep facts with this score (default: the best F1 expected on raw text)", metavar="P", share=True
    )
    min_precision: float | None = option(
        None, help="or choose the threshold that is expected to give this precision", metavar="P", share=True
    )
    check: bool = option(False, help="have an entailment model read each fact's evidence: slower, and more precise")
    teacher: str | Path = teacher_option()
    statements: str | Path | None = statements_option()
    dataset: str | Path | None = option(
        None, help="the model's dataset, on which --check sets its threshold (default: where it was in training)"
    )
    linked_only: bool = option(False, help="leave out the entities that the KB does not know")
    max_entities: int = option(
        10, help="for a model trained on bags: skip sentences that name more entities", minimum=2
    )
    max_sentences: int = option(
        1_000, help="for such a model: read this many of a pair's sentences a language", minimum=1
    )
    precision: str = precision_option()
    workers: int | None = option(None, help="the cores to work on (default: those available)", minimum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is not None and self.min_precision is not None:
            raise UserError("Give --threshold or --min-precision, not both.")
        if not self.check and (self.statements or self.dataset or self.teacher != TEACHER):
            raise UserError("--teacher, --statements and --dataset do nothing without --check.")
        if self.linked_only and not self.kb:
            raise UserError("--linked-only needs a --kb.")


@dataclass(frozen=True, kw_only=True)
class _Text(Settings):
    text: Sequence[str] = option(help="a language and its text, in any form that build reads", metavar="LANG=PATH")
    text_format: str | None = text_format_option()
    text_column: str = option("text", help="where JSON Lines, Parquet and CSV files hold their text", metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class ExtractSettings(ExtractorSettings, _Text):
    """Find facts in raw text, each with its evidence."""

    out: str | Path | None = option(
        None, help="a .jsonl, .csv, .nt or .graphml file, or an .html page (default: standard output)", metavar="FILE"
    )
    format: str | None = option(None, help="the format, where --out does not tell (default: jsonl)", choices=FORMATS)

    def output_format(self) -> str:
        suffix = Path(self.out or ".").suffix.lower().removeprefix(".")
        if self.format or suffix in FORMATS:
            return self.format or suffix
        if suffix not in ("", "json", "ndjson"):
            raise UserError(
                f"--out must end in .jsonl, .csv, .nt, .graphml or .html, not .{suffix}. Or name the --format."
            )
        return "jsonl"
