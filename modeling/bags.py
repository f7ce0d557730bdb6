"""Tokenised bags, in flat arrays that can be memory-mapped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import ModelInputError
from .ragged import Ragged, offsets_of, owners, ranges, ranks
from .stems import language_code

Row = Mapping[str, Any]
Tokenize = Callable[[Sequence[Row]], tuple[Ragged, np.ndarray]]  # from sentences to their tokens and markers


@dataclass(frozen=True)
class TokenizedBags:
    tokens: Ragged  # for each sentence
    markers: np.ndarray  # [sentences, 4]: head start, head end, tail start, tail end; in marked text, the markers
    languages: np.ndarray  # [sentences]: an index into the model's languages, or -1
    offsets: np.ndarray  # [bags + 1], into the sentences
    labels: Ragged  # for each bag; empty where the bags are only to be scored

    @classmethod
    def from_rows(
        cls, rows: Sequence[Row], tokenize: Tokenize, languages: Sequence[str], *, labelled: bool
    ) -> "TokenizedBags":
        for row in rows:
            bag = row.get("sentences") if isinstance(row, Mapping) else None
            if not isinstance(bag, Sequence | np.ndarray) or not len(bag):
                raise ModelInputError(f'A row needs a list of sentences: {{"sentences": [...]}}. Got {row!r:.300}')
        sentences = [sentence for row in rows for sentence in row["sentences"]]
        tokens, markers = tokenize(sentences)
        named = [str(sentence.get("language")) for sentence in sentences]
        numbers = {name: _language_number(name, languages) for name in set(named)}
        return cls(
            tokens=tokens,
            markers=markers.astype(np.int32),
            languages=np.array([numbers[name] for name in named], dtype=np.int16),
            offsets=offsets_of([len(row["sentences"]) for row in rows]),
            labels=Ragged.from_lists([row["relations"] if labelled else () for row in rows]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def sizes(self) -> np.ndarray:
        """The sentences in each bag."""
        return np.diff(self.offsets)

    def token_counts(self) -> np.ndarray:
        """The tokens in each bag."""
        return np.diff(self.tokens.offsets[self.offsets])

    def loss_terms(self) -> int:
        """What the model's loss is the mean of."""
        return len(self)

    def label_cells(self, relations: int) -> np.ndarray:
        """The labels as bags x relations."""
        cells = np.zeros((len(self), relations), dtype=bool)
        cells[owners(self.labels.lengths()), self.labels.values] = True
        return cells

    def take(self, bags: np.ndarray) -> "TokenizedBags":
        """These bags, whole."""
        sizes, sentences = self._sentences_of(bags)
        return self.regroup(bags, Ragged(sentences, offsets_of(sizes)))

    def draw(self, bags: np.ndarray, bag_size: int, rng: np.random.Generator, by_language: bool = False) -> Ragged:
        """For each of these bags, `bag_size` of its sentences at random, or so many a language. None is repeated."""
        sizes, sentences = self._sentences_of(bags)
        bag = owners(sizes)
        part = bag * 2**16 + self.languages[sentences] if by_language else bag
        shuffled = np.lexsort((rng.random(len(sentences)), part))
        kept = shuffled[ranks(np.unique_counts(part).counts) < bag_size]
        return Ragged(sentences[kept], offsets_of(np.bincount(bag[kept], minlength=len(bags))))

    def regroup(self, bags: np.ndarray, sentences: Ragged) -> "TokenizedBags":
        """These bags, each with only its list of `sentences`."""
        return TokenizedBags(
            tokens=self.tokens.take(sentences.values),
            markers=self.markers[sentences.values],
            languages=self.languages[sentences.values],
            offsets=sentences.offsets,
            labels=self.labels.take(bags),
        )

    def _sentences_of(self, bags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sizes = self.offsets[bags + 1] - self.offsets[bags]
        return sizes, ranges(self.offsets[bags], sizes)


def check_languages(rows: Sequence[Row]) -> None:
    """Where languages matter, `german` must not pass for one that the model has never seen."""
    for name in {sentence.get("language") for row in rows for sentence in row["sentences"]} - {None, ""}:
        if len(language_code(name)) not in (2, 3):
            raise ModelInputError(f'The language of a sentence is a code, such as "de", and not {name!r:.100}.')


def _language_number(name: str, languages: Sequence[str]) -> int:
    code = language_code(name)
    return languages.index(code) if code in languages else -1
