"""A project is one SQLite file. It is whole at every moment, and a committed change has reached the disk."""

import contextlib
import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from ...common.errors import UserError
from ..items import Item
from ..settings import Rules
from .instructions import Instructions
from .schema import FORMAT_1, FORMAT_VERSION, TO_FORMAT_2
from .twins import fold_twins

_APPLICATION_ID = int.from_bytes(b"dsrx")


class Project:
    """An open project. Threads may share it, and other processes may use the file at the same time."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise UserError(f"There is no project at {path}. Start one with `disrex annotate create`.")
        self._lock = threading.RLock()
        self._db = _connect(self.path)
        try:
            self._check_format()
            self._db.executescript("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")
            self.kind: str = self.get("kind")
            self.languages: list[str] = self.get("languages")
            self.rules = Rules(**self.get("rules"))
            if self._format() < FORMAT_VERSION:
                self._upgrade()
        except BaseException:
            self._db.close()
            raise

    @classmethod
    def create(cls, path: Path, meta: dict[str, Any]) -> Self:
        path.touch(mode=0o600, exist_ok=False)  # it holds the gold answers and everybody's links
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.executescript(f"BEGIN; PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = 1; {FORMAT_1}")
            meta = meta | {"id": secrets.token_hex(8), "organiser_token": new_token()}
            db.executemany("INSERT INTO meta VALUES (?, ?)", [(name, json.dumps(v)) for name, v in meta.items()])
            db.commit()
        project = cls(path)
        project.run("PRAGMA journal_mode = MEMORY")  # for this connection: a project that is cut short is thrown away
        return project

    @property
    def instructions(self) -> Instructions:
        """Read anew, since they can be replaced while the server runs."""
        return Instructions(self.get("instructions"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and one at a time."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._db.rollback()

    def detach(self) -> None:
        """Go on with a copy in memory, so that long reading sees one moment and keeps no annotator waiting."""
        copy = _connect(":memory:")
        with self._lock, contextlib.closing(self._db) as original:
            original.backup(copy)
            self._db = copy

    def run(self, query: str, *values: Any, **named: Any) -> list[sqlite3.Row]:
        with self._lock:
            try:
                return self._db.execute(query, named or values).fetchall()
            except sqlite3.DatabaseError as error:
                if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
                    raise
                raise UserError(f"Cannot use {self.path} as a project: {error}.") from error

    def column(self, query: str, *values: Any, **named: Any) -> list[Any]:
        return [row[0] for row in self.run(query, *values, **named)]

    def get(self, name: str) -> Any:
        return next(map(json.loads, self.column("SELECT value FROM meta WHERE name = ?", name)), None)

    def set(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO meta VALUES (?, ?)", name, json.dumps(value))

    def add_items(self, items: Iterable[Item]) -> None:
        """The sample. It is numbered from 0, like the rows of a matrix of judgments."""
        for number, item in enumerate(items):
            values = number, item.key, item.language, item.to_json(), self.rules.judgments_per_item
            self.run(
                "INSERT INTO items (id, key, language, data, missing, sampled, role) VALUES (?, ?, ?, ?, ?, 1, 'task')",
                *values,
            )
        fold_twins(self)

    def recount(self) -> None:
        """Work out anew what the triggers keep. They count a gold item's answers even in a quiz that then fails."""
        self.run("UPDATE items SET missing = ?, lean = 0", self.rules.judgments_per_item)
        self.run(
            """
            UPDATE items SET missing = missing - votes.judgments, lean = votes.lean FROM (
                SELECT item, count(*) AS judgments, sum(iif(answer, 1, -1)) AS lean FROM answers
                WHERE trusted GROUP BY item
            ) AS votes WHERE item = id
            """
        )

    def annotator(self, name: str) -> int:
        """The id of the annotator of this name, who is added if new."""
        self.run(
            "INSERT INTO annotators (name, folded_name) VALUES (?, ?) ON CONFLICT DO NOTHING", name, name.casefold()
        )
        return self.column("SELECT id FROM annotators WHERE folded_name = ?", name.casefold())[0]

    def _check_format(self) -> None:
        if self.column("PRAGMA application_id") != [_APPLICATION_ID]:
            raise UserError(f"{self.path} is not a disrex annotation project.")
        if self._format() > FORMAT_VERSION:
            raise UserError(f"{self.path} has project format {self._format()}, from a newer disrex. Upgrade disrex.")

    def _format(self) -> int:
        return self.column("PRAGMA user_version")[0]

    def _upgrade(self) -> None:
        """In place. A file that may not be written is upgraded in a copy, which may not be written either."""
        is_read_only = not os.access(self.path, os.W_OK)
        if is_read_only:
            self.detach()
        with self.transaction():
            if self._format() == 1:  # unless another process came first
                for statement in (*TO_FORMAT_2, "PRAGMA user_version = 2"):
                    self.run(statement)
                self.recount()
                fold_twins(self)
        self.run(f"PRAGMA query_only = {is_read_only}")


def _connect(path: str | Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


def new_token() -> str:
    return secrets.token_hex(16)
