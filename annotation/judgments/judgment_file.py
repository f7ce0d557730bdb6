"""What a file of judgments holds, whatever its format."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ...common.cells import plain

_MISSING = ("NaN", "nan", "#N/A")  # as programs write it


@dataclass
class JudgmentFile:
    path: Path
    triples: list[tuple[str, str, str]] = field(default_factory=list)  # (item, worker, answer), but no tainted one
    lines: list[int] = field(default_factory=list)  # of the triples
    golden: set[str] = field(default_factory=set)  # a report's test questions
    controls: dict[str, str] = field(default_factory=dict)  # and the answers to them that it gives away
    tainted: Counter[str] = field(default_factory=Counter)  # worker -> rows left out
    is_matrix: bool = False
    spellings: dict[str, str] = field(default_factory=dict)  # of the labels
    worker_spellings: dict[str, str] = field(default_factory=dict)

    def worker(self, cell: str) -> str:
        """The first spelling of a worker's name, which people type in any case or width."""
        name = plain(cell)
        return self.worker_spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)

    def label(self, cell: str) -> str:
        """The first spelling of a label, since spreadsheets turn `true` into `TRUE`."""
        cell = plain(cell)
        return "" if cell in _MISSING else self.spellings.setdefault(cell.casefold(), cell)
