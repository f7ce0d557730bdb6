"""Turning a language's aliases into the sorted arrays in which they are looked up."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...modeling.stems import affixed
from .alias_hashes import Likeness, hashes_of, keeps_case
from .words import Words

PREFIX = -1  # stands in place of an entity where some alias only starts like this

# Gives the pairs [n, 2] in which one of some entities stands first, and has a fact either way.
Related = Callable[[np.ndarray], np.ndarray]


class Aliases(NamedTuple):
    names: Sequence[str]
    entities: np.ndarray
    are_common: np.ndarray  # whether each is a common noun, which text may write in lower case and in the plural
    are_impersonal: np.ndarray  # whether each one's type is of things without a surname


class AliasTables(NamedTuple):
    keys: np.ndarray  # the sorted hashes of the aliases and of their leading words
    entities: np.ndarray  # of each key
    related: np.ndarray  # sorted pairs, of which the first entity shares a name
    impersonal: np.ndarray  # sorted entities


class Tabulated(NamedTuple):
    tables: AliasTables
    size: int  # the number of aliases
    has_common_nouns: bool


def tabulate(batches: Iterable[Aliases], related: Related, language: str) -> Tabulated:
    rows = [np.array([[0], [PREFIX]], np.int64)]  # an empty file could not be mapped
    impersonal = [np.empty(0, np.int64)]
    size = 0
    has_common_nouns = False
    for aliases in batches:
        rows += _rows(aliases, language, list(Likeness))
        rows += _rows(_affixed(aliases, language), language, [Likeness.NAME])
        impersonal.append(aliases.entities[aliases.are_impersonal])
        size += len(aliases.names)
        has_common_nouns |= bool(aliases.are_common.any())
    table = np.concatenate(rows, axis=1)
    rows.clear()  # sorting needs the memory
    table = _sorted(table)
    keys, entities = table

    pairs = related(_namesakes(keys, entities)).astype(np.int64)
    related_pairs = np.unique(packed(pairs[:, 0], pairs[:, 1]))
    tables = AliasTables(keys, entities, related_pairs, np.unique(np.concatenate(impersonal)))
    return Tabulated(tables, size, has_common_nouns)


def packed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two numbers as one, which sorts by the first and then by the second."""
    return first << 32 | second


def _affixed(aliases: Aliases, language: str) -> Aliases:
    """The forms that the names take with their language's prefixes and endings."""
    forms = [affixed(name, language) for name in aliases.names]
    counts = list(map(len, forms))
    columns = (np.repeat(column, counts) for column in aliases[1:])
    return Aliases(list(itertools.chain.from_iterable(forms)), *columns)


def _rows(aliases: Aliases, language: str, likenesses: Sequence[Likeness]) -> Iterator[np.ndarray]:
    """2 x n: the hash of each alias with its entity, and of each run of its leading words with `PREFIX`."""
    words = Words(aliases.names)
    # Each word ends one run, which starts with its alias.
    alias = words.text_at(words.starts)
    first = np.searchsorted(alias, alias)
    stop = np.arange(1, len(words) + 1)
    alias_end = words.offsets[alias + 1] - 1
    entities = np.where(words.ends == alias_end, aliases.entities[alias], PREFIX)

    is_word = words.ends <= alias_end  # and not the line break after an alias
    is_fixed = np.array([keeps_case(name) for name in aliases.names], bool)
    varies = is_word & ~is_fixed[alias]
    runs = {Likeness.SPELLING: is_word, Likeness.NAME: varies, Likeness.WORD: varies & aliases.are_common[alias]}
    for likeness in likenesses:
        chosen = runs[likeness]
        if chosen.any():
            keys = hashes_of(words, likeness, language).of(first[chosen], stop[chosen])
            yield np.stack([keys, entities[chosen]])


def _sorted(table: np.ndarray) -> np.ndarray:
    """By hash, with each row once. A hash that has an entity needs no row as a prefix."""
    table = table[:, np.lexsort(table[::-1])]
    keys, entities = table
    key_follows = keys[:-1] == keys[1:]
    entity_follows = entities[:-1] == entities[1:]
    is_needless = key_follows & (entity_follows | (entities[:-1] == PREFIX))
    return np.ascontiguousarray(table[:, np.append(~is_needless, True)])


def _namesakes(keys: np.ndarray, entities: np.ndarray) -> np.ndarray:
    """The entities that share a name with another."""
    key_follows = keys[:-1] == keys[1:]
    return np.union1d(entities[:-1][key_follows], entities[1:][key_follows])
