"""Running a token-classification model of transformers as a named-entity recogniser."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from tokenizers import Encoding
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForTokenClassification, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerFast
from transformers.utils import logging

from ...common.errors import UserError
from ...common.machine import available_cores
from ...modeling.hardware import using_threads
from ...modeling.pretrained import without_bars
from ...modeling.spans import Span
from .token_tags import TaggedToken, names_in

_MAX_TOKENS = 128  # most models learnt from single sentences, and tag worse at later positions
_RESERVED_POSITIONS = 2  # RoBERTa's start at 2
_BATCH_WINDOWS = 16


class TransformerNer:
    """It runs on the CPU, and reads a long text in windows that overlap."""

    def __init__(self, folder: Path, name: str) -> None:
        self._model, tokenizer = _load(folder, name)
        positions = getattr(self._model.config, "max_position_embeddings", _MAX_TOKENS) - _RESERVED_POSITIONS
        length = min(tokenizer.model_max_length, positions, _MAX_TOKENS)
        self._cores = available_cores()
        self._margin = length // 8  # tokens at a window's edge, which take their tags from its neighbour
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(length, stride=2 * self._margin)

    def find(self, texts: Sequence[str]) -> list[dict[Span, str]]:
        windows = [[first, *first.overflowing] for first in map(self._tokenizer.encode, texts)]
        with using_threads(self._cores):
            tags = iter(self._tags([window.ids for own in windows for window in own]))
        return [names_in(text, self._tokens(own, tags)) for text, own in zip(texts, windows, strict=True)]

    def _tokens(self, windows: Sequence[Encoding], tags: Iterator[list[str]]) -> list[TaggedToken]:
        """Each token of a text once."""
        tokens = []
        for number, window in enumerate(windows):
            tagged = zip(window.offsets, next(tags), window.special_tokens_mask, strict=True)
            own = [TaggedToken(start, end, tag) for (start, end), tag, is_special in tagged if not is_special]
            first = self._margin if number > 0 else 0
            stop = len(own) - self._margin if number < len(windows) - 1 else len(own)
            tokens += own[first:stop]
        return tokens

    @torch.inference_mode()
    def _tags(self, windows: Sequence[list[int]]) -> list[list[str]]:
        config: Any = self._model.config
        tags: list[list[str]] = [[] for _ in windows]
        by_length = sorted((number for number, ids in enumerate(windows) if ids), key=lambda n: len(windows[n]))
        for first in range(0, len(by_length), _BATCH_WINDOWS):
            batch = by_length[first : first + _BATCH_WINDOWS]
            rows = [torch.tensor(windows[number]) for number in batch]
            mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
            logits = self._model(input_ids=pad_sequence(rows, batch_first=True), attention_mask=mask).logits
            for number, best in zip(batch, logits.argmax(-1).tolist(), strict=True):
                tags[number] = [config.id2label[label] for label in best[: len(windows[number])]]
        return tags


def _load(folder: Path, name: str) -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # or it lists the pooler as unexpected
    try:
        with without_bars():
            model, loading = AutoModelForTokenClassification.from_pretrained(
                folder, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
            )
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        raise UserError(f"Could not load the NER {name}: {error}") from error
    finally:
        logging.set_verbosity(verbosity)
    if loading["missing_keys"]:
        raise UserError(f"The NER {name} has no weights for {min(loading['missing_keys'])}.")
    if not isinstance(tokenizer, PreTrainedTokenizerFast) or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"The NER {name} needs a tokenizer that gives offsets, such as a tokenizer.json.")
    return model, tokenizer
