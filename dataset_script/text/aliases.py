"""Finding a knowledge base's aliases in text, across case and inflection.

An automaton over millions of aliases would take gigabytes in every worker. Here they are one sorted array of hashes
that all workers map from disk, and a batch of sentences is matched against it in a few array operations.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...common.files import file_digest
from ...modeling.ragged import offsets_of
from ...modeling.spans import Mention
from .alias_hashes import LONGEST_ACRONYM, LONGEST_PARTICLE, Likeness, hashes_of, keeps_case
from .alias_tables import PREFIX, Aliases, AliasTables, Related, packed, tabulate
from .words import Hashes, Words

FIRST_SHARED = 2**31  # from here on, a number stands for a name that several entities share


class Matches(NamedTuple):
    """One value for each match, from left to right and the longer first. `text` is a place in the batch."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray
    entity: np.ndarray
    likeness: np.ndarray

    def by_text(self, texts: int) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for _ in range(texts)]
        for text, start, end, entity in zip(*(column.tolist() for column in self[:4]), strict=True):
            found[text].append(Mention(start, end, entity))
        return found


class _Runs(NamedTuple):
    """One value for each run of words that matches an alias."""

    first: np.ndarray  # its first word
    stop: np.ndarray  # the word after its last
    entity: np.ndarray
    likeness: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["_Runs"]) -> "_Runs":
        none = cls(*np.empty((4, 0), np.int64))
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def take(self, chosen: np.ndarray) -> "_Runs":
        return _Runs(*(column[chosen] for column in self))


@dataclass(frozen=True)
class AliasIndex:
    """One language's aliases, which match whole words."""

    path: Path  # the arrays of `AliasTables`, end to end
    starts: tuple[int, ...]  # of each but the first
    language: str
    digest: str
    size: int
    has_common_nouns: bool

    @classmethod
    def write(cls, batches: Iterable[Aliases], related: Related, language: str, path: Path) -> "AliasIndex":
        tables, size, has_common_nouns = tabulate(batches, related, language)
        with path.open("wb") as file:  # np.save would not say that the disk is full
            file.writelines(array.data for array in tables)
        starts = tuple(itertools.accumulate(map(len, tables[:-1])))
        return cls(path.absolute(), starts, language, file_digest(path), size, has_common_nouns)

    def find(self, texts: Sequence[str]) -> Matches:
        """Every match, nested and overlapping ones too: NER decides which are mentions."""
        words = Words(texts)
        likenesses = list(Likeness) if self.has_common_nouns else [Likeness.SPELLING, Likeness.NAME]
        runs = _Runs.joined(self._search(words, likeness) for likeness in likenesses)
        runs = _best_in_each_place(runs, words)

        start = words.starts[runs.first]
        end = words.ends[runs.stop - 1]
        stands = _stand_in_text(words, start, end, runs.likeness)
        text = words.text_at(start)
        offset = words.offsets[text]
        matches = Matches(text, start - offset, end - offset, runs.entity, runs.likeness)
        return Matches(*(column[stands] for column in matches))

    def entities_of(self, shared: int) -> np.ndarray:
        """Those that share a name."""
        tables = self._tables()
        first = shared - FIRST_SHARED
        stop = tables.keys.searchsorted(tables.keys[first], "right")
        return tables.entities[first:stop]

    def are_related(self, entities: np.ndarray, others: np.ndarray) -> np.ndarray:
        """[entities, others], where `entities` share a name."""
        return _are_in(self._tables().related, packed(entities[:, None], others))

    def is_impersonal(self, entity: int) -> bool:
        return bool(_are_in(self._tables().impersonal, entity))

    def _search(self, words: Words, likeness: Likeness) -> _Runs:
        hashes = hashes_of(words, likeness, self.language)
        if likeness != Likeness.NAME:
            return _Runs.joined(self._extend(hashes, np.arange(len(words)), len(words), likeness))
        # A name starts in lower case only with a particle, and then it needs a capital further on.
        cases = words.cases()
        is_lower_case = cases < 0
        is_particle = words.ends - words.starts <= LONGEST_PARTICLE
        first = np.flatnonzero(~is_lower_case | is_particle)
        runs = _Runs.joined(self._extend(hashes, first, len(words), likeness))
        capitals_before = offsets_of(cases > 0)
        has_capital = capitals_before[runs.stop] > capitals_before[runs.first]
        return runs.take(~is_lower_case[runs.first] | has_capital)

    def _extend(self, hashes: Hashes, first: np.ndarray, words: int, likeness: Likeness) -> Iterator[_Runs]:
        """The matches that start at the words `first`: those of one word, then those of two, and so on."""
        for length in itertools.count(1):
            first = first[first + length <= words]
            if not len(first):
                return
            is_known, entity = self._look_up(hashes.of(first, first + length))
            first = first[is_known]  # only these runs can grow into a longer alias
            runs = _Runs(first, first + length, entity, np.full(len(first), likeness))
            yield runs.take(entity != PREFIX)

    def _look_up(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Whether each hash is in the table. For each one that is: its entity, `PREFIX`, or its shared name."""
        keys, entities, *_ = self._tables()
        last = len(keys) - 1
        distinct, which = np.unique(hashes, return_inverse=True)  # a sorted search stays in the processor's cache
        places = keys.searchsorted(distinct).clip(max=last)
        is_known = (keys[places] == distinct)[which]
        places = places[which[is_known]]
        is_shared = (places < last) & (keys.take(places + 1, mode="clip") == keys[places])
        return is_known, np.where(is_shared, FIRST_SHARED + places, entities[places])

    def _tables(self) -> AliasTables:
        return _mapped(self.path, self.digest, self.starts)


def _best_in_each_place(runs: _Runs, words: Words) -> _Runs:
    """Of the runs over the same words, the one with the closest likeness. From left to right, and the longer first."""
    # "seizure" and "seizures" are one word, even where the knowledge base has an entity for each.
    is_lower_case = words.cases()[runs.first] < 0
    is_shared_word = (runs.likeness == Likeness.WORD) & (runs.entity >= FIRST_SHARED) & is_lower_case
    runs = runs.take(np.lexsort([runs.likeness, ~is_shared_word, -runs.stop, runs.first]))
    is_new_place = np.diff(packed(runs.first, runs.stop), prepend=-1) != 0
    return runs.take(is_new_place)


def _stand_in_text(words: Words, start: np.ndarray, end: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """Whether each match is whole words, and is no acronym that matched in another spelling."""
    is_whole = words.are_boundaries(np.stack([start, end])).all(axis=0)
    stands = is_whole & ~words.continue_korean(start)
    may_be_acronym = (likeness != Likeness.SPELLING) & (end - start <= LONGEST_ACRONYM)
    for match in np.flatnonzero(may_be_acronym):
        if keeps_case(words.spelled(start[match], end[match])):
            stands[match] = False
    return stands


def _are_in(sorted_values: np.ndarray, wanted: np.ndarray | int) -> np.ndarray:
    return np.greater(sorted_values.searchsorted(wanted, "right"), sorted_values.searchsorted(wanted))


@functools.lru_cache(maxsize=1)
def _mapped(path: Path, digest: str, starts: tuple[int, ...]) -> AliasTables:
    values = np.asarray(np.memmap(path, np.int64, "r"))
    return AliasTables(*np.split(values, starts))
