"""Cutting large files between records, so that one file keeps every worker busy."""

import contextlib
import itertools
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TextIO, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from ...common.errors import UserError
from ...common.files import (
    MAX_RECORD_BYTES,
    as_text,
    file_digest,
    open_bytes,
    open_text,
    place,
    plain_name,
    plain_suffix,
)
from ...common.machine import available_cores
from ...common.progress import progress_bar
from ..jobs.cache import Cache, kept_json

Record = TypeVar("Record")

LINES = re.compile(rb"[\r\n]")
ROW_GROUPS = "row groups"

SHARD_BYTES = 2**21  # on disk: smaller files are put together, and larger ones are cut
_PIECES = 2_000  # of one file, at most
_ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".zst", ".rar")


class ChangedFileError(UserError):
    """A file is no longer the one whose digest was taken."""


class InputFile(NamedTuple):
    path: Path
    name: str  # the source of documents that give none
    digest: str = ""
    stamp: tuple[int, int] | None = None  # its size and time when the digest was taken
    format: str | None = None  # the name that the user gave it, if any
    is_optional: bool = False  # it is one of a folder's, so a fault in it does not stop the work

    @classmethod
    def at(cls, path: Path, name: str = "") -> "InputFile":
        stamp = _stamp(path)
        return cls(path.absolute(), name or plain_name(path), file_digest(path), stamp)

    def check_unchanged(self) -> None:
        """Otherwise its new content would be cached under its old digest."""
        if self.stamp not in (None, _stamp(self.path)):
            raise ChangedFileError(f"{self.path} changed during the build. Run it again.")


class Piece(NamedTuple):
    """Whole records of a file, which a reader gets by calling `open`.

    Args:
        file: the file, whose `name` serves as the source of its documents.
        start: where the piece starts, in decompressed bytes or in Parquet's row groups.
        end: where it ends, or None in the file's last piece.
        plan: a file that says where the blocks of a bz2 file start.

    Example:
        >>> with Piece.whole(Path("notes.txt")).open() as lines:
        ...     list(lines)
        ['Ulm is in Germany.\\n']
    """

    file: InputFile
    start: int = 0
    end: int | None = None
    plan: Path | None = None

    @classmethod
    def whole(cls, path: Path) -> "Piece":
        return cls(InputFile(path, plain_name(path)))

    @property
    def path(self) -> Path:
        return self.file.path

    @contextlib.contextmanager
    def open(self) -> Iterator[TextIO]:
        with open_bytes(self.path) as file:
            if self.start:
                blocks = json.loads(self.plan.read_bytes())["blocks"] if self.plan else []
                if blocks:
                    file.set_block_offsets(dict(blocks))
                file.seek(self.start)
            with as_text(file, self.path, self.start, self.end) as text:
                yield text
        self.file.check_unchanged()

    def at(self, line: int) -> str:
        return place(self.path, line, self.start)


@dataclass(frozen=True)
class Format(Generic[Record]):
    """How files of one kind are read. `register` shows one in use.

    Args:
        read: yields the records of a piece, and adds what it skips to the counter, under its reason.
        boundary: a pattern after which a large file may be cut, so that several workers share it. `ROW_GROUPS` cuts
            Parquet, and with None a file is read whole.
    """

    read: Callable[[Piece, Counter[str]], Iterator[Record]]
    boundary: re.Pattern[bytes] | str | None


def refuse_archive(path: Path) -> None:
    if plain_suffix(path) in _ARCHIVES:
        raise UserError(f"{path} is an archive. Unpack it first; only .gz, .bz2 and .xz files are read as they are.")


def first_line(path: Path) -> str:
    """The start of the first line that is not blank."""
    refuse_archive(path)
    with open_text(path) as text:
        return text.read(2**12).lstrip().partition("\n")[0]


@contextlib.contextmanager
def open_parquet(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is damaged, cut off or not Parquet: {error}") from error


def plan_shards(
    files: Sequence[InputFile], format_of: Callable[[Path], Format], cache: Cache
) -> list[tuple[object, list[Piece]]]:
    """Shards of a worthwhile size, each after the key of its content. They do not depend on the number of workers."""
    shards: list[list[Piece]] = []
    filled = SHARD_BYTES
    for file in files:
        size = file.path.stat().st_size
        if size > SHARD_BYTES:
            try:
                shards += [[piece] for piece in _cut(file, format_of(file.path).boundary, cache)]
            except UserError:
                if not file.is_optional:
                    raise
                shards.append([Piece(file)])  # its reader meets the fault again, and notes it
        elif filled < SHARD_BYTES:
            shards[-1].append(Piece(file))
        else:
            shards.append([Piece(file)])
            filled = 0
        filled += size
    return [(list(map(_key, pieces)), pieces) for pieces in shards]


def _key(piece: Piece) -> object:
    file = piece.file
    return file.digest, file.path.name, file.name, file.format, file.is_optional, piece.start, piece.end


def _cut(file: InputFile, boundary: re.Pattern[bytes] | str | None, cache: Cache) -> list[Piece]:
    plan, cuts = None, []
    if boundary == ROW_GROUPS:
        with open_parquet(file.path) as parquet:
            groups = parquet.num_row_groups
        step = max(1, groups * 4 * SHARD_BYTES // file.path.stat().st_size)
        cuts = range(step, groups, step)
    elif isinstance(boundary, re.Pattern) and file.path.suffix.lower() not in (".gz", ".xz"):  # they cannot seek
        plan = cache.path(file.digest, boundary.pattern, SHARD_BYTES, suffix=".json")
        cuts = kept_json(plan, lambda: _plan(file, boundary))["cuts"]
    return [Piece(file, start or 0, end, plan) for start, end in itertools.pairwise([None, *cuts, None])]


def _plan(source: InputFile, boundary: re.Pattern[bytes]) -> dict[str, Any]:
    """A bz2 file, multistream or not, is decoded once on all cores to find its blocks. That also shows any damage."""
    path, blocks = source.path, {}
    if path.suffix.lower() == ".bz2":
        with open_bytes(path, available_cores()) as file, progress_bar(f"Indexing {path.name}", None, "MiB") as bar:
            while file.read(2**20):
                bar.update()
            blocks = file.block_offsets()
    with open_bytes(path) as file:
        if blocks:
            file.set_block_offsets(blocks)
        size = max(blocks.values()) if blocks else path.stat().st_size
        step, cuts = max(2 * SHARD_BYTES, size // _PIECES), [0]
        while (cut := _next_boundary(file, cuts[-1] + step, boundary, size)) < size:
            cuts.append(cut)
    source.check_unchanged()
    return {"blocks": list(blocks.items()), "cuts": cuts[1:]}


def _next_boundary(file: Any, position: int, boundary: re.Pattern[bytes], size: int) -> int:
    """Or the file's end, where no record starts within reach or only a closing line would be left."""
    window = 2**14
    while position < size and window <= MAX_RECORD_BYTES:
        file.seek(position)
        found = boundary.search(file.read(window))
        if found:
            cut = position + found.end()
            return cut if cut < size - 2**10 else size
        window *= 8
    return size


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
