"""Turning sentences into token ids, with markers around their two entities."""

import operator
import re
import unicodedata
from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

from .errors import ModelInputError
from .ragged import Ragged, offsets_of

MARKERS = ("[E1]", "[/E1]", "[E2]", "[/E2]")

_STRIPPED_IN_RELEASE = re.compile(r"[,=:;'*]|(?<![0-9])\.")
_TEXT_FORMS: dict[str, Callable[[str], str]] = {
    "original": str,
    "lowercase": str.lower,
    "release": lambda text: _STRIPPED_IN_RELEASE.sub(" ", text.lower()),
}
# Markers, and the special tokens at each end, travel among the words as numbers, which no text can imitate.
_START, _END = 4, 5
_WORDS_KEPT = 1_000_000


class SentenceMarker:
    """Tokenises each distinct word once, and assembles the sentences from their words' tokens.

    BERT-like tokenizers split at white space first, so this gives their own tokens at a fraction of the time.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerFast, max_tokens: int, text_form: str) -> None:
        self._tokenizer = _plain_twin(tokenizer.backend_tokenizer)
        self._tokenizer.encode_special_tokens = True  # "[SEP]" or "[E1]" in a sentence is text
        probe = self._tokenizer.encode("a")
        first, last = probe.special_tokens_mask.index(0), probe.special_tokens_mask[::-1].index(0)
        self._start, self._end = probe.ids[:first], probe.ids[len(probe.ids) - last :]
        fixed = [*([self._tokenizer.token_to_id(marker)] for marker in MARKERS), self._start, self._end]
        # Each is preceded by a negative sign, by which it is found again among a whole batch's tokens.
        self._fixed: dict[str | int, bytes] = {kind: _as_bytes([~kind, *ids]) for kind, ids in enumerate(fixed)}
        self._known = dict(self._fixed)
        self._max_tokens = max_tokens
        self._prepare = _TEXT_FORMS[text_form]

    def __call__(self, sentences: Sequence[Mapping[str, Any]]) -> tuple[Ragged, np.ndarray]:
        """Each sentence's token ids, and where its four markers stand among them: [sentences, 4]."""
        words = self._words(sentences)
        if len(self._known) > _WORDS_KEPT:
            self._known = dict(self._fixed)
        known = self._known
        new = [word for word in set(words).difference(known) if isinstance(word, str)]
        encodings = self._tokenizer.encode_batch_fast([f" {word}" for word in new], add_special_tokens=False)
        known.update(zip(new, (_as_bytes(encoding.ids) for encoding in encodings), strict=True))

        stream = np.frombuffer(b"".join(map(known.__getitem__, words)), dtype=np.int32)
        signs = np.flatnonzero(stream < 0)
        places = signs - np.arange(len(signs))  # of the token after each sign, once the signs are taken out
        starts, *markers = (places[stream[signs] == ~kind] for kind in (_START, 0, 1, 2, 3))
        tokens = stream[stream >= 0]
        return self._trim(Ragged(tokens, np.append(starts, len(tokens))), np.stack(markers, axis=1) - starts[:, None])

    def _words(self, sentences: Sequence[Mapping[str, Any]]) -> list[str | int]:
        words: list[str | int] = []
        for sentence in sentences:
            text, head_start, head_end, tail_start, tail_end = _checked(sentence)
            # At one position, a span closes before another opens, and nested spans nest.
            cuts = [
                (head_start, 1, -head_end, 0),
                (head_end, 0, -head_start, 1),
                (tail_start, 1, -tail_end, 2),
                (tail_end, 0, -tail_start, 3),
            ]
            words.append(_START)
            previous = 0
            for position, _, _, marker in [*sorted(cuts), (len(text), 0, 0, _END)]:
                words += self._prepare(unicodedata.normalize("NFC", text[previous:position])).split()
                words.append(marker)
                previous = position
        return words

    def _trim(self, tokens: Ragged, markers: np.ndarray) -> tuple[Ragged, np.ndarray]:
        """Drop the tokens farthest from any marker until each sentence fits."""
        lengths = tokens.lengths()
        keep = np.ones(len(tokens.values), dtype=bool)
        for sentence in np.flatnonzero(lengths > self._max_tokens):
            length, positions = lengths[sentence], markers[sentence]
            distance = np.abs(np.arange(length)[:, None] - positions).min(axis=1)
            distance[: len(self._start)] = distance[length - len(self._end) :] = 0
            dropped = np.argsort(distance, kind="stable")[self._max_tokens :]
            keep[tokens.offsets[sentence] + dropped] = False
            markers[sentence] -= (dropped[:, None] < positions).sum(axis=0)
        return Ragged(tokens.values[keep], offsets_of(np.minimum(lengths, self._max_tokens))), markers


def _plain_twin(tokenizer: Any) -> Tokenizer:
    """Without padding or truncation. It shares the vocabulary, which can take a second and 300 MB to copy."""
    twin: Any = Tokenizer(tokenizer.model)
    twin.normalizer, twin.pre_tokenizer = tokenizer.normalizer, tokenizer.pre_tokenizer
    twin.post_processor = tokenizer.post_processor
    twin.add_tokens([token for _, token in sorted(tokenizer.get_added_tokens_decoder().items())])
    return twin


def _as_bytes(ids: Sequence[int]) -> bytes:
    return array("i", ids).tobytes()


def _checked(sentence: Mapping[str, Any]) -> tuple[str, int, int, int, int]:
    try:
        text, (head_start, head_end), (tail_start, tail_end) = sentence["text"], sentence["head"], sentence["tail"]
        a, b, c, d = map(operator.index, (head_start, head_end, tail_start, tail_end))
        if isinstance(text, str) and 0 <= a < b <= len(text) and 0 <= c < d <= len(text):
            return text, a, b, c, d
    except (KeyError, TypeError, ValueError):
        pass
    raise ModelInputError(
        "A sentence needs its text, and head and tail as [start, end] within it, in characters, end exclusive: "
        f'{{"text": "Ulm is in Germany.", "head": [0, 3], "tail": [10, 17]}}. Got {sentence!r:.300}'
    )
