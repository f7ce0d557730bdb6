"""Asking an entailment model whether texts state facts. Its answers are kept, so that none is worked out twice."""

import contextlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import xxhash
from huggingface_hub import cached_assets_path

from ..common.files import file_digest, find_files, fingerprint
from ..common.hub import split_revision
from ..common.statements import as_claim

if TYPE_CHECKING:
    from ..modeling.entailment import EntailmentModel

logger = logging.getLogger(__name__)

_AT_ONCE = 512
_WAIT_SECONDS = 60  # for another job that is writing answers


class Question(NamedTuple):
    """Does the text state that the relation holds between these two names?"""

    text: str
    head: str
    relation: str
    tail: str

    @classmethod
    def about(cls, sentence: Mapping[str, Any], relation: str) -> "Question":
        """For a bag's sentence, or a fact's evidence."""
        text = sentence["text"]
        return cls(text, text[slice(*sentence["head"])], relation, text[slice(*sentence["tail"])])


class Teacher:
    def __init__(self, name: str | Path, statements: Mapping[str, str]) -> None:
        self._name, self.statements = name, statements
        self._model: EntailmentModel | None = None
        is_folder = Path(name).is_dir()
        identity = fingerprint(map(file_digest, find_files([name])) if is_folder else [str(name)])
        self._answers = cached_assets_path("disrex", "entailment") / f"{identity}.db"
        self.fingerprint = fingerprint([identity, str(sorted(statements.items()))])

    def load(self) -> "EntailmentModel":
        """The model, which is not loaded until it is needed."""
        from ..modeling.entailment import EntailmentModel

        self._model = self._model or EntailmentModel(*split_revision(self._name))
        return self._model

    def margins(self, questions: Sequence[Question]) -> np.ndarray:
        """The log-odds of a yes to each question."""
        pairs = [(q.text, as_claim(self.statements[q.relation], q.head, q.tail)) for q in questions]
        keys = [xxhash.xxh3_128_digest(repr(pair).encode()) for pair in pairs]
        known = self._recall(keys)
        unknown = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        waiting = sorted(unknown, key=lambda key: len(unknown[key][0]))
        for start in range(0, len(waiting), _AT_ONCE):
            batch = waiting[start : start + _AT_ONCE]
            texts, claims = zip(*(unknown[key] for key in batch), strict=True)
            answers = dict(zip(batch, self.load().margins(texts, claims).tolist(), strict=True))
            with self._database() as database:
                database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", answers.items())
            known |= answers
        return np.array([known[key] for key in keys])

    def _recall(self, keys: Sequence[bytes]) -> dict[bytes, float]:
        try:
            with self._database() as database:
                rows = (database.execute("SELECT * FROM answers WHERE key = ?", [key]).fetchone() for key in keys)
                return dict(filter(None, rows))
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            logger.warning("The entailment model's cached answers are damaged, so they are worked out again.")
            self._answers.unlink()
            return {}

    @contextlib.contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """It holds hashes and numbers, and none of the user's text."""
        with contextlib.closing(sqlite3.connect(self._answers, timeout=_WAIT_SECONDS)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, margin REAL) WITHOUT ROWID")
            yield database
