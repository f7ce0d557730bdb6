"""The DuckDB database in which a build or an import does its joins and grouping."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb

from ...common.interrupts import cancelling
from ...common.machine import available_memory

Database = duckdb.DuckDBPyConnection

_BYTES_A_ROW = 128
_LEAST_BYTES = 2 * 10**9
_BYTES_A_THREAD = 500 * 10**6
_MACROS = """
-- md5, unlike DuckDB's own hash, is the same in every release.
CREATE MACRO pair_hash(salt, head_id, tail_id) AS md5_number_lower(concat_ws(chr(31), salt, head_id, tail_id));

-- By the unordered pair, and without the seed: a pair stays in its split in every language, direction and rebuild.
CREATE MACRO pair_split(head_id, tail_id) AS
    CASE pair_hash('split', least(head_id, tail_id), greatest(head_id, tail_id)) % 10
        WHEN 7 THEN 'validation' WHEN 8 THEN 'test' WHEN 9 THEN 'test' ELSE 'train'
    END;
"""


@contextlib.contextmanager
def open_database(folder: Path, threads: int) -> Iterator[Database]:
    """A database that spills to `folder` what its memory does not hold."""
    threads = max(1, min(threads, 2 * _most_memory() // _BYTES_A_THREAD))  # each can work with half its allowance
    # The limit is given at once, since DuckDB takes Slurm's --mem=0, which means all memory, for none.
    limits = {"threads": threads, "memory_limit": _memory_limit(threads, rows=0)}
    db = duckdb.connect(config={**limits, "temp_directory": str(folder.absolute() / "spilled")})
    file = str(folder.absolute() / "work.duckdb").replace("'", "''")
    # Nothing is ever recovered from it, so it needs no log. DuckDB would also misname one under a path with a `?`.
    db.execute(f"ATTACH '{file}' AS work (RECOVERY_MODE no_wal_writes); USE work")
    db.execute("SET enable_progress_bar = false; SET checkpoint_threshold = '1GB'")
    db.execute(_MACROS)
    with db, cancelling(db.interrupt):
        yield db


def allow_memory(db: Database, rows: int) -> None:
    """Not all of a join can spill, so many rows need more memory."""
    threads = scalar(db, "SELECT current_setting('threads')")
    db.execute(f"SET memory_limit = '{_memory_limit(threads, rows)}'")


def _memory_limit(threads: int, rows: int) -> str:
    wanted = max(_LEAST_BYTES, threads * _BYTES_A_THREAD, rows * _BYTES_A_ROW)
    return f"{min(wanted, _most_memory())}B"


def _most_memory() -> int:
    """DuckDB's own default of 80% would leave too little to the workers that run beside it."""
    return available_memory() // 2


def view_files(db: Database, name: str, files: Sequence[Path]) -> None:
    """Make Parquet files visible as the table `name`."""
    patterns = [re.sub(r"[\[*?]", r"[\g<0>]", str(file)) for file in files]
    db.read_parquet(patterns, hive_partitioning=False).create_view(name)


def scalar(db: Database, query: str, *parameters: Any) -> Any:
    return db.execute(query, parameters).fetchall()[0][0]
