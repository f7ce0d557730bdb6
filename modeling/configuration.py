"""The model's configuration."""

from collections.abc import Sequence
from typing import Any

from transformers import PreTrainedConfig

from .errors import ModelInputError
from .fact_rules import FORMAT_VERSION, FactRules

_PASSAGE_DROPOUT = 0.3


class BagRelationConfig(FactRules, PreTrainedConfig):
    """Everything that defines a `BagRelationModel` apart from its weights and tokenizer.

    Args:
        encoder_config: the encoder's own configuration, as a dictionary.
        relations: the labels, NA first.
        languages: the languages of the training data.
        head: the name of the bag head.
        finds_entities: whether it learns from passages, and so finds the entities in raw text by itself.
        types: the types that it learns to give those entities.
        relation_types: for each relation, the types that its heads have and those that its tails have, if known.
        statements: each relation in words, as "{head} was born in {tail}".
        head_dropout: dropout on what the head classifies; None is 0.3 in one that finds entities, and else the
            encoder's own rate, as in transformers.
        mask_entities: whether the names are hidden from the encoder.
        max_tokens: the most tokens in a sequence. A bag's sentence is trimmed to it, and other text is read in parts.
            None is 512 for a model that finds entities and else 128, or what the encoder can read.
        text_form: how the training text was prepared, and so how new text is: original, lowercase or release.
        threshold: the score at which a relation is predicted for a bag.
        raw_text_curve: the validation curve as it would be on unsampled text: lists of threshold, precision, recall
            and, where the sampling is known, least_precision, a lower confidence bound.
        provenance: the training settings, and the dataset's fingerprint and sampling rates.
    """

    model_type = "disrex"
    keys_to_ignore_at_inference = ["features", "tag_logits"]  # noqa: RUF012  (Trainer then predicts the logits alone)

    def __init__(
        self,
        encoder_config: dict[str, Any] | None = None,
        relations: Sequence[str] = ("NA",),
        languages: Sequence[str] = (),
        head: str = "pairs",
        finds_entities: bool = False,
        types: Sequence[str] = (),
        relation_types: dict[str, list[list[str]]] | None = None,
        head_dropout: float | None = None,
        mask_entities: bool = False,
        max_tokens: int | None = None,
        text_form: str = "original",
        threshold: float = 0.5,
        raw_text_curve: dict[str, list[float]] | None = None,
        provenance: dict[str, Any] | None = None,
        statements: dict[str, str] | None = None,
        format_version: int | None = None,
        **kwargs: Any,
    ) -> None:
        if format_version is not None and format_version > FORMAT_VERSION:
            raise ModelInputError(f"This model has format {format_version}, from a newer disrex. Upgrade disrex.")
        if finds_entities and (head != "pairs" or mask_entities):
            raise ModelInputError("Only the pairs head finds entities, and only where their names are not hidden.")
        self.encoder_config = encoder_config or {}
        self.relations = list(relations)
        self.languages = list(languages)
        self.head = head
        self.finds_entities = finds_entities
        self.types = list(types)
        self.relation_types = relation_types or {}
        self.statements = statements or {}
        self.head_dropout = head_dropout
        self.mask_entities = mask_entities
        self.max_tokens: Any = max_tokens  # the model fills it in
        self.text_form = text_form
        self.threshold = threshold
        self.raw_text_curve = raw_text_curve
        self.provenance = provenance or {}
        self.format_version = FORMAT_VERSION
        kwargs["id2label"] = dict(enumerate(relations))
        kwargs["label2id"] = {name: label for label, name in enumerate(relations)}
        super().__init__(**kwargs)

    @property
    def head_dropout_rate(self) -> float:
        usual = _PASSAGE_DROPOUT if self.finds_entities else None
        rates = (self.head_dropout, usual, *map(self.encoder_config.get, ("hidden_dropout_prob", "dropout")))
        return next((rate for rate in rates if rate is not None), 0.0)
