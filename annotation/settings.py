"""The settings of `disrex annotate` and `disrex mace`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from ..common.errors import UserError
from ..common.settings import Settings, option
from ..common.statements import statements_option

DEFAULT_SAMPLE = 500


@dataclass(frozen=True, kw_only=True)
class Rules(Settings):
    """The protocol's numbers. The defaults are those of Vyas and Carpuat (2019), who give no time limit."""

    judgments_per_item: int = option(5, help="trusted judgments, each from another person", minimum=1)
    quiz_size: int = option(10, help="gold items in the quiz", minimum=2, below=101)
    page_size: int = option(10, help="items on a page, with its hidden gold item", minimum=2, below=101)
    min_accuracy: float = option(0.7, help="the share of quiz and hidden gold items to get right", share=True)
    page_minutes: float = option(30, help="after this long, an unanswered page's items go to others", minimum=0)


@dataclass(frozen=True, kw_only=True)
class Aggregation(Settings):
    """MACE's settings. But for the prior, the defaults are those of its reference implementation."""

    prior: str = option("learned", help="how common each label is taken to be", choices=("learned", "uniform"))
    restarts: int = option(10, help="random starts, of which the likeliest is kept", minimum=1)
    iterations: int = option(50, help="iterations of each start", minimum=1)
    seed: int = option(0, help="the seed of the starts", minimum=0)


@dataclass(frozen=True, kw_only=True)
class JudgmentLayout(Settings):
    """How a file of judgments is laid out, where that is not evident."""

    format: str | None = option(None, help="one judgment a row, or MACE's matrix", choices=("long", "matrix"))
    item_column: str | None = option(None, help="the column that names the item", metavar="NAME")
    worker_column: str | None = option(None, help="the column that names the annotator", metavar="NAME")
    answer_column: str | None = option(None, help="the column of answers", metavar="NAME")


@dataclass(frozen=True, kw_only=True)
class MaceSettings(JudgmentLayout, Aggregation):
    """Find each item's likeliest label, and each annotator's competence, from redundant judgments."""

    judgments: str | Path = option(help="long CSV or JSON Lines, a matrix, or a Figure Eight report", positional=True)
    controls: str | Path | None = option(None, help="known labels, in the columns item and label", metavar="FILE")
    threshold: float = option(1.0, help="label only this share of the items: those of least entropy", share=True)
    out: str | Path | None = option(None, help="the labels; standard output if not given", metavar="FILE.csv")
    competence: str | Path | None = option(None, help="also write each annotator's competence", metavar="FILE.csv")


@dataclass(frozen=True, kw_only=True)
class ProjectSettings(Settings):
    project: str | Path = option(help="the project, one SQLite file", positional=True)


@dataclass(frozen=True, kw_only=True)
class CreateSettings(Rules, ProjectSettings):
    """Start a project that verifies a dataset's bags, extracted facts or translated word pairs."""

    dataset: str | Path | None = option(None, help="verify bags of this folder or Hub id", metavar="DATASET")
    split: str = option("test", help="the split whose bags are sampled")
    predictions: Sequence[str | Path] = option(
        (), help="from `evaluate --save-predictions`: also ask about what these models predict", metavar="FILE"
    )
    facts: str | Path | None = option(None, help="verify these facts, from `disrex extract`", metavar="FILE")
    pairs: str | Path | None = option(None, help="translate and verify these English word pairs", metavar="FILE")
    translator: str = option(
        "Helsinki-NLP/opus-mt-en-{language}", help="a Marian or T5 model for word pairs", metavar="MODEL"
    )
    dictionary: Sequence[str] = option((), help="translate by this word list instead", metavar="LANG=FILE")
    language: Sequence[str] = option((), help="the languages to ask in; all of the source's if none", metavar="LANG")
    sample: int | None = option(
        None, help=f"bags, facts, or pairs a language (default: {DEFAULT_SAMPLE}, or all facts)", minimum=1
    )
    max_sentences: int = option(10, help="the most sentences shown for a bag or fact", minimum=1)
    gold: str | Path | None = option(None, help="gold items; without them, a sheet to fill in is made", metavar="FILE")
    statements: str | Path | None = statements_option()
    instructions: str | Path | None = option(None, help="your own wording and examples", metavar="FILE.toml")
    seed: int = option(0, help="the seed of the sample")

    def __post_init__(self) -> None:
        super().__post_init__()
        if sum(map(bool, (self.dataset, self.facts, self.pairs))) != 1:
            raise UserError("Give one of --dataset, --facts and --pairs: disrex annotate create x.db --dataset disrex")
        if self.predictions and not self.dataset:
            raise UserError("--predictions goes with --dataset.")
        if self.dictionary and not self.pairs:
            raise UserError("--dictionary goes with --pairs.")


@dataclass(frozen=True, kw_only=True)
class LinkSettings(ProjectSettings):
    base_url: str | None = option(None, help="the address that annotators reach; it is remembered", metavar="URL")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.base_url is None:
            return
        try:
            url = urlsplit(self.base_url)
        except ValueError:
            url = None
        if not url or url.scheme not in ("http", "https") or not url.hostname or url.query or url.fragment:
            raise UserError(f"--base-url must look like https://example.org/check, not {self.base_url!r}.")


@dataclass(frozen=True, kw_only=True)
class InviteSettings(LinkSettings):
    """Give annotators their private links, or list the links given so far."""

    name: Sequence[str] = option((), help="the annotators; inviting one again sets their languages", metavar="NAME")
    language: Sequence[str] = option((), help="the languages that they may judge", metavar="LANG")
    renew: bool = option(False, help="replace their links, so that the old ones stop working")


@dataclass(frozen=True, kw_only=True)
class ServeSettings(LinkSettings):
    """Serve the annotators' pages and the organiser's progress view."""

    host: str = option("127.0.0.1", help="the address to listen on; any but loopback needs --base-url")
    port: int = option(8000, help="the port to listen on; 0 takes a free one", minimum=0, below=65536)


@dataclass(frozen=True, kw_only=True)
class StatusSettings(ProjectSettings):
    """Show how far each language and each annotator has come."""


@dataclass(frozen=True, kw_only=True)
class CandidateSettings(ProjectSettings):
    """Write another sheet of candidates for gold items, as long as the remaining work needs."""

    language: Sequence[str] = option((), help="their languages; those that lack gold if none", metavar="LANG")
    seed: int = option(0, help="the seed of their order, and of the relations swapped in")


@dataclass(frozen=True, kw_only=True)
class ProjectImportSettings(JudgmentLayout, ProjectSettings):
    """Add or withdraw gold items, or add instructions or judgments that were collected elsewhere."""

    judgments: str | Path | None = option(
        None, help="long CSV or JSON Lines, a matrix, or a Figure Eight report", positional=True
    )
    gold: str | Path | None = option(None, help="gold items, such as the filled-in sheet", metavar="FILE")
    instructions: str | Path | None = option(None, help="your own wording and examples", metavar="FILE.toml")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.judgments or self.gold or self.instructions):
            raise UserError("Nothing to import. Give a file of JUDGMENTS, --gold FILE or --instructions FILE.toml.")


@dataclass(frozen=True, kw_only=True)
class ProjectExportSettings(Aggregation, ProjectSettings):
    """Aggregate the trusted judgments with MACE, and write the verified data and its statistics."""

    out: str | Path = option(help="the folder to write", metavar="DIR")
    min_judgments: int | None = option(None, help="also label unfinished items with this many judgments", minimum=1)
