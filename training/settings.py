"""The settings of `train.py` and `disrex train`."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..common.errors import UserError
from ..common.settings import Settings, option
from ..common.statements import TEACHER, statements_option, teacher_option

if TYPE_CHECKING:
    from ..dataset_script.storage import StoredDataset

STEP_BAGS = 32

# Appendix D, with the released code's learning rates, warm-up, dropout and length.
_PAPER = {"head": "att", "head_dropout": 0.5, "max_length": 120, "bag_size": 2, "max_grad_norm": 0.0}
_PAPER_BERT = _PAPER | {
    "encoder": "google-bert/bert-base-multilingual-uncased",
    "epochs": 5,
    "batch_size": 32,
    "learning_rate": 2e-5,
    "warmup": 300,
    "weight_decay": 0.01,
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper-pcnn": _PAPER
    | {
        "encoder": "pcnn",
        "epochs": 60,
        "batch_size": 160,
        "optimizer": "sgd",
        "learning_rate": 0.1,
        "warmup": 0,
        "decay": "none",
        "weight_decay": 1e-5,
    },
    "paper-att": _PAPER_BERT,
    "paper-mnre": _PAPER_BERT | {"head": "mnre", "batch_size": 16, "warmup": 1875},
}


@dataclass(frozen=True, kw_only=True)
class _Recipe(Settings):
    """What decides the model. A run resumes only under the same recipe."""

    language: str = option("all", help="train on one language's config", metavar="LANG")
    head: str = option(
        "pairs", help="the bag head: pairs, spans, att, mnre, avg, one or pare", metavar="NAME", section="the model"
    )
    layers: int | None = option(
        None,
        help="keep this many of the encoder's layers (default: two thirds for pairs and spans, else all)",
        minimum=1,
    )
    head_dropout: float | None = option(
        None,
        help="dropout on what the head classifies (default: 0.3 on passages, else the encoder's)",
        minimum=0,
        below=1,
    )
    mask_entities: float = option(
        0.0,
        help="the share of training examples whose names are hidden; at 1, they are hidden in scoring too",
        share=True,
    )
    max_length: int | None = option(
        None, help="tokens read at a time (default: 512 of a passage, and 128 of a bag's sentence, which is trimmed)"
    )
    lora: int | None = option(
        None, help="train adapters of this rank in place of the encoder", metavar="RANK", minimum=1
    )
    epochs: int | None = option(
        None,
        help="passes over the training split (default: 2 to 20 by its size, or until validation stops improving)",
        minimum=1,
        section="learning",
    )
    max_steps: int | None = option(None, help="train for this many steps instead of --epochs", minimum=1)
    batch_size: int | None = option(
        None,
        help="bags or passages in a step, over all processes (default: 32 bags, or passages by their size)",
        minimum=1,
    )
    bag_size: int = option(8, help="sentences sampled from a larger bag, in training only", minimum=1)
    optimizer: str = option("adamw", help="the optimizer", choices=("adamw", "sgd"))
    learning_rate: float | None = option(
        None, help="the peak rate (default: by the encoder's width; 1e-4 for MiniLM, 3.5e-5 for mBERT)", minimum=0
    )
    head_learning_rate: float | None = option(
        None, help="the head's peak rate (default: the encoder's, but 2e-3 for pairs and 1e-3 for spans)", minimum=0
    )
    warmup: float = option(0.1, help="warm-up steps or, below 1, their share of the run", minimum=0)
    decay: str = option("linear", help="how the rate falls to 0 after the warm-up", choices=("linear", "none"))
    weight_decay: float = option(0.01, help="on all but biases and layer norms", minimum=0)
    max_grad_norm: float = option(1.0, help="clip gradients to this norm; 0 does not clip", minimum=0)
    seed: int = option(0, help="seeds the head, the order of the examples and dropout", minimum=0, below=2**32)


@dataclass(frozen=True, kw_only=True)
class _Inputs(Settings):
    dataset: str | Path = option("disrex", help="a dataset folder or Hub id")
    output_dir: str | Path = option(help="where the best model goes; run again to resume", metavar="DIR")
    encoder: str | Path = option(
        "google-bert/bert-base-multilingual-cased",
        help="pcnn, a BERT-like encoder, or a trained model to fine-tune: a folder or a Hub id[@revision]",
        metavar="NAME",
    )
    word_vectors: str | Path | None = option(
        None, help="word2vec, GloVe or fastText text vectors for pcnn (default: it learns its own)", metavar="FILE"
    )


@dataclass(frozen=True, kw_only=True)
class TrainSettings(_Recipe, _Inputs):
    """Train a model. `accelerate launch train.py` takes the same arguments."""

    teach: bool = option(
        False, help="have an entailment model tell which labels the text states, and train on those", section="teaching"
    )
    teacher: str | Path = teacher_option()
    teacher_budget: int | None = option(
        None, help="the most checks that it makes (default: 400 a relation, from 2,000 to 20,000)", minimum=100
    )
    statements: str | Path | None = statements_option()
    precision: str = option(
        "auto",
        help="of the encoder's matrix products; auto is the fastest",
        choices=("auto", "fp32", "bf16", "fp16"),
        section="the hardware",
    )
    token_budget: int | None = option(
        None, help="tokens in a micro-batch, whose gradients accumulate (default: what memory allows)", minimum=1
    )
    compile: bool = option(False, help="compile the encoder's layers and record CUDA graphs, for long runs on a GPU")
    threads: int | None = option(None, help="CPU threads for each process (default: its share of the cores)", minimum=1)
    report_to: Sequence[str] = option(
        (), help="Accelerate's trackers, such as tensorboard or wandb", metavar="NAME", section="the results"
    )
    overwrite: bool = option(False, help="train again, even if this run has finished")
    push_to_hub: bool = option(False, help="upload the best model when training ends")
    hub_model_id: str | None = option(None, help="the repository (default: the folder's name)", metavar="ID")
    public: bool = option(False, help="make a new repository public; it is private otherwise")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.word_vectors and not self.is_pcnn:
            raise UserError("--word_vectors needs --encoder pcnn.")
        if self.layers and self.is_pcnn:
            raise UserError("--layers needs a transformer: pcnn has only one.")
        if self.lora and self.is_pcnn:
            raise UserError("--lora needs a pretrained transformer, and pcnn starts from nothing.")
        if self.teach and self.is_pcnn:
            raise UserError("--teach needs a pretrained transformer as the --encoder, to choose what to check.")
        if not self.teach and (self.teacher_budget or self.statements or self.teacher != TEACHER):
            raise UserError("--teacher, --teacher_budget and --statements do nothing without --teach.")
        if self.optimizer == "sgd" and self.learning_rate is None:
            raise UserError("--optimizer sgd needs a --learning_rate, such as 0.1.")
        if self.hub_model_id and not self.push_to_hub:
            raise UserError("--hub_model_id does nothing without --push_to_hub.")

    @property
    def is_pcnn(self) -> bool:
        return self.encoder == "pcnn"

    @classmethod
    def from_preset(cls, preset: str, **settings: Any) -> Self:
        """A preset's settings, with any that are given in their place."""
        if preset not in PRESETS:
            raise UserError(f"There is no preset {preset!r}. The presets are: {', '.join(PRESETS)}.")
        return cls(**PRESETS[preset] | settings)

    def reads_passages(self, dataset: "StoredDataset") -> bool:
        """Whether the model learns from the dataset's passages, and so to find entities, rather than from its bags."""
        return self.head == "pairs" and self.mask_entities < 1 and dataset.passage_facts("train") > 0

    def for_bags(self) -> Self:
        """With the defaults that hold for a dataset's bags."""
        return dataclasses.replace(self, batch_size=self.batch_size or STEP_BAGS, max_length=self.max_length or 128)

    def recipe(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(_Recipe)}
