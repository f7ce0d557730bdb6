"""From a dataset's rows to the model's tensors."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from .bags import Row, TokenizedBags, check_languages
from .configuration import BagRelationConfig
from .errors import ModelInputError
from .heads import head_class
from .inputs import Inputs
from .marking import SentenceMarker, SentenceTokenizer
from .masking import without_names
from .passages import TokenizedPassages
from .tokens import TextTokenizer


class Processor:
    """Tokenises rows, and lays them out as the model's head needs."""

    def __init__(self, config: BagRelationConfig, tokenizer: PreTrainedTokenizerFast, encoder_tokens: int) -> None:
        self._config, self._tokenizer, self._head = config, tokenizer, head_class(config.head)
        self.layout = self._head.layout.within(encoder_tokens)

    @functools.cached_property
    def text_tokenizer(self) -> TextTokenizer:
        return TextTokenizer(self._tokenizer.backend_tokenizer, self._config.text_form)

    @functools.cached_property
    def _sentences(self) -> SentenceMarker | SentenceTokenizer:
        if self.layout.marked:
            return SentenceMarker(self._tokenizer, self._config.max_tokens, self._config.text_form)
        return SentenceTokenizer(self.text_tokenizer, self._config.max_tokens)

    @property
    def mask_id(self) -> int:
        """The token that stands for a hidden name."""
        padding = self._config.encoder_config.get("pad_token_id") or 0
        ids: list[Any] = [self._tokenizer.mask_token_id, self._tokenizer.unk_token_id, padding]
        return next(number for number in ids if number is not None)

    def bags(self, rows: Sequence[Row], *, labelled: bool = False) -> TokenizedBags:
        bags = TokenizedBags.from_rows(rows, self._sentences, self._config.languages, labelled=labelled)
        if self._head.by_language:
            check_languages(rows)
        return bags

    def passages(self, rows: Sequence[Row]) -> TokenizedPassages:
        if not self._config.finds_entities:
            raise ModelInputError('Only a model with head="pairs" and finds_entities=True learns from passages.')
        return TokenizedPassages.from_rows(rows, self.text_tokenizer, self._config.max_tokens, self._config.types)

    def without_names(self, examples: TokenizedBags | TokenizedPassages, chosen: np.ndarray) -> Any:
        if isinstance(examples, TokenizedPassages):
            return examples.without_names(self.mask_id, chosen)
        return without_names(examples, self.mask_id, chosen, marked=self.layout.marked)

    def inputs(self, examples: TokenizedBags | TokenizedPassages) -> Inputs:
        if isinstance(examples, TokenizedPassages):
            return examples.inputs(len(self._config.relations))
        return self.lay_out(examples)[0]

    def lay_out(self, bags: TokenizedBags) -> tuple[Inputs, np.ndarray]:
        """The inputs, and the sentence of each pair in them."""
        if self._config.mask_entities:
            bags = self.without_names(bags, np.ones(len(bags), dtype=bool))
        labels = bags.label_cells(len(self._config.relations)) if len(bags.labels.values) else None
        return self.layout.inputs(bags, labels)


class RelationCollator:
    """The `data_collator` for `transformers.Trainer`, which takes rows of bags or of passages as they are stored.

    The labels, like the model's logits, are [rows, relations] for bags. For passages they are [rows, pairs, relations],
    where a pair of a row's entities stands at `head * len(entities) + tail`, and is -100 if nothing is known of it.

    Trainer needs `remove_unused_columns=False`. On several GPUs it needs a launcher too, since a batch is flat lists,
    which one process cannot divide among its cards.

    Args:
        model: The `BagRelationModel` that is to read the tensors.

    Example:
        >>> from disrex.modeling import BagRelationModel
        >>> model = BagRelationModel.from_encoder("google-bert/bert-base-multilingual-cased", ["NA", "country"])
        >>> sentence = {"text": "Ulm is in Germany.", "head": [0, 3], "tail": [10, 17]}
        >>> batch = RelationCollator(model)([{"sentences": [sentence], "relations": [1]}])
        >>> batch["labels"].tolist(), model(**batch).logits.shape
        ([[0.0, 1.0]], torch.Size([1, 2]))
    """

    def __init__(self, model: Any) -> None:
        self._processor: Processor = model.processor
        self._relations = len(model.config.relations)

    def __call__(self, rows: Sequence[Row]) -> Mapping[str, Tensor]:
        if "sentences" not in rows[0]:
            raise ModelInputError("The rows have no sentences. Give TrainingArguments remove_unused_columns=False.")
        if "entities" in rows[0]:
            inputs = self._processor.passages(rows).inputs(self._relations, by_passage=True)
        else:
            inputs = self._processor.inputs(self._processor.bags(rows, labelled="relations" in rows[0]))
        return inputs.tensors(torch.device("cpu"))
