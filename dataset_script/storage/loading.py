"""Opening a dataset that disrex wrote, from a folder or from the Hub."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ...common.errors import UserError
from ...common.formats import DATASET, kind_at
from ...common.hub import locate
from ...common.languages import language_code
from .record import ALL_LANGUAGES, PASSAGES, DatasetRecord

_PASSAGES_AT_ONCE = 256


class StoredDataset:
    """One config of a dataset. It reads the Parquet files in place, so it makes no copy in a cache.

    Args:
        name: the dataset's folder, or its id on the Hub.
        language: the language whose sentences are read, or `all`.

    Example:
        >>> sorted((bag["head_name"], bag["tail_name"]) for bag in StoredDataset("disrex").rows("train"))
        [('Germany', 'Ulm'), ('Ulm', 'Germany')]
    """

    def __init__(self, name: str | Path, language: str = ALL_LANGUAGES) -> None:
        self.name = str(name)
        self.folder = locate(name, DATASET)
        if not kind_at(self.folder):
            raise UserError(f"{name} is not a disrex dataset. `disrex import` and `disrex build` make one.")
        self.record = DatasetRecord(**DATASET.read(self.folder))
        self.config = language if language == ALL_LANGUAGES else language_code(language)
        if self.config not in self.record.files:
            raise UserError(f"{name} has no config {self.config!r}. It has: {', '.join(self.record.counts)}.")

    @property
    def splits(self) -> list[str]:
        return list(self.record.files[self.config])

    @property
    def languages(self) -> list[str]:
        return self.record.languages if self.config == ALL_LANGUAGES else [self.config]

    def size(self, split: str) -> int:
        """The number of bags in a split, which must exist."""
        if split not in self.splits:
            raise UserError(f"{self.name} has no {split} split in {self.config!r}. It has: {', '.join(self.splits)}.")
        return self.record.counts[self.config][split]["bags"]

    def positives(self, split: str) -> int:
        """The number of bags that are not NA; 0 where there is no such split."""
        return self.record.counts[self.config].get(split, {}).get("positive", 0)

    def rows(self, split: str) -> Iterator[dict[str, Any]]:
        return (row for batch in self.batches(split) for row in batch)

    def batches(self, split: str, bags: int = 4_096) -> Iterator[list[dict[str, Any]]]:
        """A split's rows, so many at a time."""
        return (batch.to_pylist() for batch in self.arrow_batches(split, bags))

    def arrow_batches(
        self, split: str, bags: int = 4_096, columns: Sequence[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        if split in self.splits or not self.passage_count(split):
            self.size(split)
        return self._read(self.record.files[self.config].get(split, []), bags, columns)

    def passage_count(self, split: str) -> int:
        """The number of passages in this config's languages; 0 where the dataset has none."""
        return self._passage_total(split, "passages")

    def passage_facts(self, split: str) -> int:
        return self._passage_total(split, "facts")

    def passages(self, split: str) -> Iterator[dict[str, Any]]:
        """The rows of the config `passages` in this config's languages. Their order favours none."""
        batches = self._read(self.record.files.get(PASSAGES, {}).get(split, []), _PASSAGES_AT_ONCE)
        return (row for batch in batches for row in batch.to_pylist() if self._has(row["language"]))

    def _has(self, language: str) -> bool:
        return self.config in (ALL_LANGUAGES, language)

    def _passage_total(self, split: str, what: str) -> int:
        by_language = self.record.passage_counts.get(split, {})
        return sum(counts[what] for language, counts in by_language.items() if self._has(language))

    def _read(self, names: Sequence[str], rows: int, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        for name in names:
            try:
                with pq.ParquetFile(self.folder / name) as file:
                    yield from file.iter_batches(rows, columns=columns)
            except (OSError, ValueError) as error:
                raise UserError(f"{self.folder / name} is missing or damaged: {error}") from error
