"""From the tags that a model gives its tokens to names of whole words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import regex

from ...modeling.spans import Span
from .ner_download import OUTSIDE

_TAG = re.compile(r"(?:(?P<position>[BIESLU])[-_])?(?P<label>.*)")  # BIO, BIOES, BILOU, or a label alone
_OPENING, _CLOSING = ("B", "S", "U"), ("E", "L", "S", "U")
# Where spaces do not show a name's end, only the model's tags can. Korean joins its particles to names.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_INSIDE_WORD = regex.compile(rf"(?<={_LETTER}){_LETTER}|\p{{M}}", regex.VERSION1)


class TaggedToken(NamedTuple):
    start: int
    end: int
    tag: str


def names_in(text: str, tokens: Iterable[TaggedToken]) -> dict[Span, str]:
    names: list[TaggedToken] = []
    open_label = None
    for word in _words(text, tokens):
        position, label = _TAG.findall(word.tag)[0]
        if label == open_label and position not in _OPENING:
            names[-1] = names[-1]._replace(end=word.end)
        elif label != OUTSIDE:
            names.append(word._replace(tag=label))
        open_label = None if label == OUTSIDE or position in _CLOSING else label
    return {(start, end): label for start, end, label in names if start < end}


def _words(text: str, tokens: Iterable[TaggedToken]) -> list[TaggedToken]:
    """Each with the tag of its first token, since most models learn no other. That token may be a space alone."""
    words: list[TaggedToken] = []
    for start, end, tag in tokens:
        start = end - len(text[start:end].lstrip())
        last = words[-1] if words else None
        if last and (last.start == last.end or start < last.end or _INSIDE_WORD.match(text, start)):
            words[-1] = last._replace(end=end)
        else:
            words.append(TaggedToken(start, end, tag))
    return words
