"""Finding and opening the user's files."""

import contextlib
import glob
import gzip
import hashlib
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import indexed_bzip2

from .errors import UserError
from .formats import kind_at

_DECOMPRESSORS: dict[str, Callable[[str], Any]] = {
    ".bz2": lambda path: indexed_bzip2.open(path, parallelization=1),
    ".gz": gzip.open,
    ".xz": lzma.open,
}
_NOT_DATA = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini|(README|LICEN[CS]E)(\.\w+)?", re.IGNORECASE)


def find_files(patterns: Iterable[str | Path]) -> list[Path]:
    """The files that each file name, folder or glob stands for, sorted and each once."""
    found: set[Path] = set()
    for pattern in patterns:
        path = Path(pattern).expanduser()
        matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
        files = [file for match in matches for file in _files_under(match)]
        if not files:
            raise UserError(f"No files found at {pattern}.")
        found.update(files)
    return sorted({file.resolve(): file for file in sorted(found)}.values())


def _files_under(path: Path) -> list[Path]:
    """Without hidden files, notes, and what disrex itself wrote there."""
    if not path.is_dir():
        return [path]
    children = (child for child in path.iterdir() if not _NOT_DATA.fullmatch(child.name) and not kind_at(child))
    return [file for child in children for file in _files_under(child)]


def plain_name(path: Path) -> str:
    """The file's name without its compression suffix."""
    return path.stem if path.suffix.lower() in _DECOMPRESSORS else path.name


@contextlib.contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open UTF-8 text, compressed or not. A fault in the file's bytes becomes an error that names it."""
    decompress = _DECOMPRESSORS.get(path.suffix.lower())
    try:
        with io.TextIOWrapper(decompress(str(path)) if decompress else path.open("rb"), encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    except UserError:
        raise
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is damaged, cut off or unreadable: {error}") from error


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(parts: Iterable[str]) -> str:
    """A short, stable hash of some strings."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def fingerprint_inputs(files: Iterable[tuple[str | None, Path]]) -> str:
    """A hash of each file's role and content, whatever the files' names or order."""
    return fingerprint(sorted(f"{role} {file_digest(path)}" for role, path in files))
