"""Finding a knowledge base's aliases in text."""

from collections.abc import Sequence
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick


class Mention(NamedTuple):
    start: int
    end: int
    entity: int


class AliasMatcher:
    """Matches whole words, case-sensitively. `entities[i]` is the entity that `aliases[i]` names."""

    def __init__(self, aliases: Sequence[str], entities: Sequence[int]) -> None:
        self._automaton = AhoCorasick(aliases, store_patterns=False)
        self._entities = entities

    def find(self, text: str) -> list[Mention]:
        """Every match, nested and overlapping ones too: NER decides which of them are mentions."""
        return [
            Mention(start, end, self._entities[alias])
            for alias, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True)
            if not _inside_word(text, end) and not _inside_word(text, start)
        ]


def could_give_pair(matches: Sequence[Mention]) -> bool:
    """Whether the matches name two entities, and two of them stand apart."""
    if len(matches) < 2:
        return False
    starts, ends, entities = zip(*matches, strict=True)
    return min(ends) <= max(starts) and len(set(entities)) > 1


def longest_matches(matches: Sequence[Mention]) -> list[Mention]:
    """Resolve overlaps from left to right, in favour of the longer match."""
    kept: list[Mention] = []
    for match in sorted(matches, key=lambda match: (match.start, -match.end)):
        if not kept or kept[-1].end <= match.start:
            kept.append(match)
    return kept


def _inside_word(text: str, position: int) -> bool:
    around = text[position - 1 : position + 1] if position else ""
    return len(around) == 2 and around.isalnum() and (around.isascii() or not any(map(_is_unspaced, around)))


def _is_unspaced(character: str) -> bool:
    """Thai, Lao, Chinese, Japanese and Korean put no space after a name."""
    return "\u0e00" <= character <= "\u0eff" or "\u2e80" <= character <= "\ud7af"
