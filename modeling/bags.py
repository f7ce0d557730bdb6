"""Tokenised bags, in flat arrays that can be memory-mapped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import ModelInputError
from .marking import SentenceMarker
from .ragged import Ragged, offsets_of, owners, ranges, ranks

Row = Mapping[str, Any]


@dataclass(frozen=True)
class TokenizedBags:
    tokens: Ragged  # for each sentence
    markers: np.ndarray  # [sentences, 4]: head start, head end, tail start, tail end
    languages: np.ndarray  # [sentences]: an index into the model's languages, or -1
    offsets: np.ndarray  # [bags + 1], into the sentences
    labels: Ragged  # for each bag; empty where the bags are only to be scored

    @classmethod
    def from_rows(
        cls, rows: Sequence[Row], marker: SentenceMarker, languages: Sequence[str], *, labelled: bool
    ) -> "TokenizedBags":
        for row in rows:
            bag = row.get("sentences") if isinstance(row, Mapping) else None
            if not isinstance(bag, Sequence | np.ndarray) or not len(bag):
                raise ModelInputError(f'A row needs a list of sentences: {{"sentences": [...]}}. Got {row!r:.300}')
        sentences = [sentence for row in rows for sentence in row["sentences"]]
        tokens, markers = marker(sentences)
        numbers = {language: number for number, language in enumerate(languages)}
        return cls(
            tokens=tokens,
            markers=markers.astype(np.int32),
            languages=np.array([numbers.get(sentence.get("language"), -1) for sentence in sentences], dtype=np.int16),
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

    def take(self, bags: np.ndarray) -> "TokenizedBags":
        """These bags, whole."""
        sizes, sentences = self._sentences_of(bags)
        return self._subset(bags, sizes, sentences)

    def sample(self, bags: np.ndarray, bag_size: int, rng: np.random.Generator) -> "TokenizedBags":
        """These bags, each cut to `bag_size` of its sentences at random. A smaller bag is not filled up."""
        sizes, sentences = self._sentences_of(bags)
        shuffled = sentences[np.lexsort((rng.random(len(sentences)), owners(sizes)))]
        return self._subset(bags, np.minimum(sizes, bag_size), shuffled[ranks(sizes) < bag_size])

    def _sentences_of(self, bags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sizes = self.offsets[bags + 1] - self.offsets[bags]
        return sizes, ranges(self.offsets[bags], sizes)

    def _subset(self, bags: np.ndarray, sizes: np.ndarray, sentences: np.ndarray) -> "TokenizedBags":
        return TokenizedBags(
            tokens=self.tokens.take(sentences),
            markers=self.markers[sentences],
            languages=self.languages[sentences],
            offsets=offsets_of(sizes),
            labels=self.labels.take(bags),
        )
