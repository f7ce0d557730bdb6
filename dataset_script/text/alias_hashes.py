"""The hashes by which aliases and text are compared, at each degree of likeness."""

import enum
import functools

from ...modeling.stems import name_stem, word_stem
from .words import Hashes, SharedKeys, Words

LONGEST_ACRONYM = 4
LONGEST_PARTICLE = 3  # such a word has either case in a name: the Beatles, De Gaulle

_LONGEST_SYMBOL = 2


class Likeness(enum.IntEnum):
    """How text matches an alias. In one place, the first of these that finds anything decides."""

    SPELLING = 0
    NAME = 1  # a proper name in any case and form, where the text keeps its capitals
    WORD = 2  # a common noun in any case and form


def keeps_case(name: str) -> bool:
    """Whether another case or form of it is another word, as with US and "us", or CO and Co."""
    return len(name) <= _LONGEST_SYMBOL or (len(name) <= LONGEST_ACRONYM and name.isupper())


def hashes_of(words: Words, likeness: Likeness, language: str) -> Hashes:
    """Words that are alike to that degree get the same hash."""
    return words.hashes(None if likeness == Likeness.SPELLING else _shared_keys(likeness, language))


@functools.lru_cache(maxsize=2)
def _shared_keys(likeness: Likeness, language: str) -> SharedKeys:
    key_of = _name_key if likeness == Likeness.NAME else word_stem
    return SharedKeys(lambda word: key_of(word, language), int(likeness))


def _name_key(word: str, language: str) -> str:
    """A word in lower case never matches one with a capital, unless it is a particle."""
    stem = name_stem(word, language)
    is_lower_case = word[0].islower() and len(word) > LONGEST_PARTICLE
    return f"{stem} in lower case" if is_lower_case else stem
