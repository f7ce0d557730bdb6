"""Finding and opening the user's files."""

import contextlib
import functools
import glob
import gzip
import hashlib
import io
import logging
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import indexed_bzip2

from .earlier import is_kept_copy
from .errors import UserError
from .formats import kind_at
from .pipes import rereadable

logger = logging.getLogger(__name__)

MAX_RECORD_BYTES = 2**26  # of a line, a record or a page in a dump

_BZ2_FOOTER = 32  # bytes, at most, that follow the last block
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".bz2": indexed_bzip2.open, ".gz": gzip.open, ".xz": lzma.open}
_SAVE_AS: dict[str, str] = dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "CSV UTF-8")
_SAVE_AS.update(dict.fromkeys((".docx", ".doc", ".odt", ".pdf"), "plain text"))
_NOT_DATA = re.compile(
    r"\..*|~\$.*|.*~|.*multistream-index.*|__MACOSX|disrex-cache|Thumbs\.db|desktop\.ini|(README|LICEN[CS]E)(\.\w+)?",
    re.IGNORECASE,
)


def find_files(patterns: Iterable[str | Path]) -> list[Path]:
    """The files that each file name, folder or glob stands for, sorted and each once. A pipe gives its copy."""
    found: list[Path] = []
    for pattern in patterns:
        files = [file for match in _matches(Path(pattern).expanduser()) for file in _files_under(match)]
        if not files:
            raise UserError(f"No files found at {pattern}.")
        found += files
    return distinct_files(found)


def distinct_files(found: Iterable[Path]) -> list[Path]:
    """Sorted, and each once however it was reached."""
    real_folder = functools.cache(os.path.realpath)  # resolving each of many small files costs more than reading it
    return list(
        {
            os.path.split(file.resolve()) if file.is_symlink() else (real_folder(file.parent), file.name): file
            for file in sorted(found, key=lambda file: file.parts)
        }.values()
    )


def _matches(path: Path) -> list[Path]:
    """The part of a path that exists is no pattern: `papers [2024]/*.txt`."""
    root = next((part for part in (path, *path.parents) if part.exists()), None)
    if root is None or root == path:
        return [root] if root else []
    pattern = path.relative_to(root)
    names = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207
    if ".earlier-" not in str(pattern):
        names = [name for name in names if not any(map(is_kept_copy, Path(name).parts))]
    return [root / name for name in names]


def _files_under(path: Path) -> list[Path]:
    """Without hidden files, notes, datasets, models, and the kept copies of earlier results."""
    if not path.is_dir():
        return [rereadable(path)]
    files: list[Path] = []
    with os.scandir(path) as entries:
        for entry in entries:
            if _NOT_DATA.fullmatch(entry.name) or is_kept_copy(entry.name):
                continue
            child = path / entry.name
            if entry.is_dir():
                files += [] if kind_at(child) else _files_under(child)
            elif entry.is_file() or not child.exists():  # a broken link is for its reader to name
                files.append(child)
            else:  # reading it might wait for ever
                logger.warning("Passed over %s, which is a pipe or a device. Name it to have it read.", child)
    return files


def plain_name(path: Path) -> str:
    """The file's name without its compression suffix."""
    return path.stem if path.suffix.lower() in _DECOMPRESSORS else path.name


def plain_suffix(path: Path) -> str:
    """The file's suffix in lower case: `.csv` for `Facts.CSV.gz`."""
    return Path(plain_name(path)).suffix.lower()


@contextlib.contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text, compressed or not. A fault in the file's bytes becomes an error that names it."""
    with open_bytes(path) as file, as_text(file, path) as text:
        yield text


@contextlib.contextmanager
def open_bytes(path: Path, threads: int = 1) -> Iterator[Any]:
    """The file's decompressed bytes. Only bz2 can use several threads."""
    suffix = path.suffix.lower()
    options = {"parallelization": threads} if suffix == ".bz2" else {"mode": "rb"}
    source = rereadable(path)
    try:
        if suffix in _DECOMPRESSORS and not source.stat().st_size:
            raise EOFError("it is empty")
        with _DECOMPRESSORS.get(suffix, open)(str(source), **options) as file:
            yield file
    except UserError:
        raise
    except IsADirectoryError:
        raise UserError(f"{path} is a folder, where a file is needed.") from None
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is damaged, cut off or unreadable: {error}") from error


@contextlib.contextmanager
def as_text(file: BinaryIO, path: Path, start: int = 0, end: int | None = None) -> Iterator[TextIO]:
    """An open file, which stands at the byte `start`, as text up to the byte `end`."""
    raw = _Bounded(file, path, None if end is None else end - start)
    try:
        yield io.TextIOWrapper(io.BufferedReader(raw), encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        form = _SAVE_AS.get(plain_suffix(path))
        if form:
            raise UserError(f"{path} is not UTF-8 text. Save it as {form}.") from error
        line = raw.line_breaks - error.object.count(b"\n", error.start) + 1
        raise UserError(f"{place(path, line, start)}: this is not UTF-8 text. Save the file as UTF-8.") from error


def place(path: Path, line: int, start: int = 0) -> str:
    """A line of a file, for a message. Lines count from the byte `start`."""
    return f"{path}, line {line}" + (f" after byte {start:,} of its text" if start else "")


def read_whole(text: TextIO, path: Path) -> str:
    """A file that is one document."""
    content = text.read(MAX_RECORD_BYTES + 1)
    if len(content) > MAX_RECORD_BYTES:
        raise too_large(path, "a document")
    return content


def too_large(path: Path, what: str) -> UserError:
    return UserError(f"{path} has {what} of more than {MAX_RECORD_BYTES >> 20} MiB, which is the limit. Divide it.")


class _Bounded(io.RawIOBase):
    """Ends after `size` bytes, and refuses an endless line before it fills the memory."""

    def __init__(self, file: BinaryIO, path: Path, size: int | None) -> None:
        self._file, self._path, self._left, self._line = file, path, sys.maxsize if size is None else size, 0
        self.line_breaks = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._left))
        if self._left and not data and self._path.suffix.lower() == ".bz2":
            self._check_bz2_end()
        self._left -= len(data)
        self.line_breaks += data.count(b"\n")
        self._line = 0 if b"\n" in data or b"\r" in data else self._line + len(data)
        if self._line > MAX_RECORD_BYTES:
            raise too_large(self._path, "a line")
        buffer[: len(data)] = data
        return len(data)

    def _check_bz2_end(self) -> None:
        """The decoder takes a stream with a damaged header for the end of the file."""
        decoder: Any = self._file
        stop = decoder.tell_compressed() // 8
        if stop < rereadable(self._path).stat().st_size - _BZ2_FOOTER:
            raise UserError(f"{self._path} is damaged: nothing after byte {stop:,} can be decoded.")


def file_digest(path: Path) -> str:
    with rereadable(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(parts: Iterable[str]) -> str:
    """A short, stable hash of some strings."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def fingerprint_inputs(files: Iterable[tuple[str | None, Path]]) -> str:
    """A hash of each file's role and content, whatever the files' names or order."""
    return fingerprint(sorted(f"{role} {file_digest(path)}" for role, path in files))
