"""Finding the two entities in a sentence, from their names or from offsets that a person typed."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from .errors import ModelInputError

Span = tuple[int, int]

UNLINKED = -1

_MOST_MENTIONS = 300
# Letters, digits and accents of the scripts that put spaces between words: not Thai, Lao, Chinese, Japanese or Korean.
_LETTER = r"(?:[^\W_\u0e00-\u0eff\u2e80-\ud7af]|[\u0300-\u036f])"
_INSIDE_WORD = re.compile(f"(?<={_LETTER}){_LETTER}")
_KATAKANA = "[ァ-ヺー]"
_CONTINUES_WORD = re.compile(f"{_INSIDE_WORD.pattern}|(?<={_KATAKANA}){_KATAKANA}")
_EXAMPLE = '{"text": "Ulm is in Germany.", "head": "Ulm", "tail": "Germany"}'


class Mention(NamedTuple):
    start: int
    end: int
    entity: int  # its number in the knowledge base, or UNLINKED


def continues_word(text: str, position: int) -> bool:
    """Whether no name starts or ends here. Japanese has no spaces, but writes a foreign word as one run of katakana."""
    return _CONTINUES_WORD.match(text, position) is not None


def closest(heads: Iterable[Span], tails: Iterable[Span]) -> tuple[Span, Span] | None:
    """The two closest mentions that stand apart speak for a pair, as in a dataset."""
    apart = [(head, tail) for head, tail in itertools.product(heads, tails) if _gap(head, tail) >= 0]
    return min(apart, key=lambda pair: (_gap(*pair), min(pair)), default=None)


def _gap(head: Span, tail: Span) -> int:
    return max(head[0], tail[0]) - min(head[1], tail[1])


def with_offsets(sentence: Mapping[str, Any]) -> dict[str, Any]:
    """The sentence with its `head` and `tail`, each a name or [start, end], as offsets."""
    text, head, tail = (sentence.get(key) for key in ("text", "head", "tail"))
    if not isinstance(text, str) or head is None or tail is None:
        raise ModelInputError(f"A sentence needs its text, its head and its tail: {_EXAMPLE}. Got {sentence!r:.300}")
    heads, tails = _mentions(text, head, "head"), _mentions(text, tail, "tail")
    if heads == tails:
        raise ModelInputError(
            f"The head and the tail are both {head!r}. Give each as [start, end], to tell two mentions apart."
        )
    if (pair := closest(heads, tails)) is None:
        raise ModelInputError(
            f"The head {text[slice(*heads[0])]!r} and the tail {text[slice(*tails[0])]!r} overlap in {text!r:.300}. "
            "A relation needs two separate mentions."
        )
    return {**sentence, "head": list(pair[0]), "tail": list(pair[1])}


def _mentions(text: str, entity: Any, role: str) -> list[Span]:
    if isinstance(entity, str):
        return _occurrences(text, entity, role)
    if not (isinstance(entity, Sequence) and len(entity) == 2 and all(isinstance(end, Integral) for end in entity)):
        raise ModelInputError(f"The {role} must be a name or [start, end], not {entity!r:.100}.")
    start, end = map(int, entity)
    check_whole_words(text, start, end, role)
    return [(start, end)]


def check_whole_words(text: str, start: int, end: int, role: str) -> None:
    name = text[start:end]
    if not 0 <= start < end <= len(text) or name != name.strip() or not is_whole(text, (start, end)):
        raise ModelInputError(
            f"The {role} [{start}, {end}] is {name!r}, which is not whole words of {text!r:.300}. Offsets count "
            f"characters, not tokens, and the end is exclusive. The pipeline also takes the {role}'s name."
        )


def _occurrences(text: str, name: str, role: str) -> list[Span]:
    """As whole words where there are any; else within a word, as in a compound."""
    spellings = {r"\s+".join(map(re.escape, unicodedata.normalize(form, name).split())) for form in ("NFC", "NFD")}
    found = [match.span() for match in re.finditer("|".join(spellings), text)] if name.strip() else []
    if not found:
        raise ModelInputError(f"The {role} {name!r} does not occur in {text!r:.300}. Names are case-sensitive.")
    found = [span for span in found if is_whole(text, span)] or found
    if len(found) > _MOST_MENTIONS:
        raise ModelInputError(
            f"The {role} {name!r} occurs {len(found):,} times in one text. Give a sentence at a time."
        )
    return found


def is_whole(text: str, span: Span) -> bool:
    return not any(_INSIDE_WORD.match(text, position) for position in span)
