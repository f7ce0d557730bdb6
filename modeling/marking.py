"""Turning a bag's sentences into token ids, with markers around their two entities or without."""

import operator
import re
import unicodedata
from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerFast

from .errors import ModelInputError
from .ragged import Ragged, offsets_of
from .spans import check_whole_words
from .tokens import STRIPPED_IN_RELEASE, PlainTokenizer, TextTokenizer, tokens_of

MARKERS = ("[E1]", "[/E1]", "[E2]", "[/E2]")

_TEXT_FORMS: dict[str, Callable[[str], str]] = {
    "original": str,
    "lowercase": str.lower,
    "release": lambda text: re.sub(STRIPPED_IN_RELEASE, " ", text.lower()),
}
# Markers, and the special tokens at each end, travel among the words as numbers, which no text can imitate.
_START, _END = 4, 5
_WORDS_KEPT = 1_000_000


class SentenceMarker:
    """Tokenises each distinct word once, and assembles the sentences from their words' tokens.

    BERT-like tokenizers split at white space first, so this gives their own tokens at a fraction of the time.
    """

    def __init__(self, tokenizer: PreTrainedTokenizerFast, max_tokens: int, text_form: str) -> None:
        self._plain = PlainTokenizer(tokenizer.backend_tokenizer)
        self._tokenizer = self._plain.backend
        fixed = [
            *([self._tokenizer.token_to_id(marker)] for marker in MARKERS),
            self._plain.opening,
            self._plain.closing,
        ]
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
        sequences = Ragged(tokens, np.append(starts, len(tokens)))
        return _trim(sequences, np.stack(markers, axis=1) - starts[:, None], self._plain, self._max_tokens)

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


class SentenceTokenizer:
    """Tokenises sentences as they are, each distinct one once."""

    def __init__(self, tokenizer: TextTokenizer, max_tokens: int) -> None:
        self._tokenizer, self._max_tokens = tokenizer, max_tokens

    def __call__(self, sentences: Sequence[Mapping[str, Any]]) -> tuple[Ragged, np.ndarray]:
        """Each sentence's token ids, and its head's and tail's first token and the one after their last."""
        checked = [_checked(sentence) for sentence in sentences]
        texts = list(dict.fromkeys(text for text, *_ in checked))
        tokens, places = self._tokenizer(texts)
        by_text = dict(
            zip(texts, zip(tokens.lists(), Ragged(places, tokens.offsets).lists(), strict=True), strict=True)
        )
        opening, closing = (np.array(ids, dtype=np.int32) for ids in (self._tokenizer.opening, self._tokenizer.closing))
        sequences, spans = [], []
        for text, *ends in checked:
            ids, own_places = by_text[text]
            if not len(ids):
                raise ModelInputError(f"A sentence needs words, and {text!r:.100} has none.")
            sequences.append(np.concatenate([opening, ids, closing]))
            spans.append(tokens_of(np.reshape(ends, (2, 2)), own_places).ravel() + len(opening))
        return _trim(Ragged.from_arrays(sequences), np.stack(spans), self._tokenizer, self._max_tokens)


def _trim(tokens: Ragged, markers: np.ndarray, tokenizer: PlainTokenizer, max_tokens: int) -> tuple[Ragged, np.ndarray]:
    """Drop the tokens farthest from either end of an entity until each sentence fits."""
    lengths = tokens.lengths()
    keep = np.ones(len(tokens.values), dtype=bool)
    for sentence in np.flatnonzero(lengths > max_tokens):
        length, positions = lengths[sentence], markers[sentence]
        distance = np.abs(np.arange(length)[:, None] - positions).min(axis=1)
        distance[: len(tokenizer.opening)] = distance[length - len(tokenizer.closing) :] = 0
        dropped = np.argsort(distance, kind="stable")[max_tokens:]
        keep[tokens.offsets[sentence] + dropped] = False
        markers[sentence] -= (dropped[:, None] < positions).sum(axis=0)
    return Ragged(tokens.values[keep], offsets_of(np.minimum(lengths, max_tokens))), markers


def _as_bytes(ids: Sequence[int]) -> bytes:
    return array("i", ids).tobytes()


def check_offsets(row: Any) -> None:
    """Offsets that cut a word were miscounted. Those of a dataset's row are as its makers meant them."""
    if not isinstance(row, Mapping) or "head_id" in row or not isinstance(row.get("sentences"), list | tuple):
        return
    for sentence in row["sentences"]:
        text, head_start, head_end, tail_start, tail_end = _checked(sentence)
        check_whole_words(text, head_start, head_end, "head")
        check_whole_words(text, tail_start, tail_end, "tail")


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
