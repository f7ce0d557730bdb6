"""From a sentence's tokens to its text."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from ...common.errors import UserError
from ...modeling.word_breaks import UNSPACED_LETTER
from .marks import Mark, whole_number

_UNSPACED = re.compile(UNSPACED_LETTER)


class JoinedTokens:
    """Tokens with a space between them, except in the scripts that write none."""

    def __init__(self, tokens: Any) -> None:
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise UserError("the tokens must be a list of strings")
        self._tokens, self.text, self.is_unspaced = tokens, " ".join(tokens), False
        sizes = [len(token) + 1 for token in tokens]
        if not self.text.isascii() and _UNSPACED.search(self.text):
            self.is_unspaced, gaps = _gaps(tokens)
            pieces = [token + gap for token, gap in zip(tokens, gaps, strict=True)]
            self.text, sizes = "".join(pieces), list(map(len, pieces))
        self._starts = [0, *itertools.accumulate(sizes)]

    def mark(self, first: Any, stop: Any, name: str | None = None) -> Mark:
        """The characters of some tokens. Without a name, those tokens are the name."""
        first, stop = whole_number(first), whole_number(stop)
        if not 0 <= first < stop <= len(self._tokens):
            raise UserError(f"{first} to {stop}, with the end exclusive, is no span of {len(self._tokens):,} tokens")
        start, end = self._starts[first], self._starts[stop - 1] + len(self._tokens[stop - 1])
        if name is None and not self.text[start:end].strip():
            raise UserError(f"the tokens {first} to {stop} are nothing but white space")
        return Mark(start, end, self.text[start:end] if name is None else name)


def _gaps(tokens: Sequence[str]) -> tuple[bool, list[str]]:
    """Whether the sentence is mostly of such a script, and what follows each token.

    In such a sentence only foreign words stay apart. Digits, single letters and punctuation do not.
    """
    unspaced = [bool(_UNSPACED.search(token)) for token in tokens]
    foreign = [len(token) > 1 and token.isalpha() and not own for token, own in zip(tokens, unspaced, strict=True)]
    is_unspaced = sum(unspaced) >= sum(foreign)
    if is_unspaced:
        apart = [left and right for left, right in itertools.pairwise(foreign)]
    else:
        apart = [not (left and right) for left, right in itertools.pairwise(unspaced)]
    return is_unspaced, [" " if is_apart else "" for is_apart in apart] + [""]
