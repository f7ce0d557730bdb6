"""Finding files in folders and archives alike."""

import contextlib
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ...common.errors import UserError
from ...common.files import find_files

MAX_BYTES = 20 * 10**9  # unpacked, over all the archives of an import
MAX_MEMBERS = 100_000
MAX_DEPTH = 2  # an archive in an archive

_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz))$", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


class _Member(NamedTuple):
    name: str
    size: int
    is_folder: bool
    is_file: bool
    open: Callable[[], Any]


class Unpacker:
    """Unpacks each archive once, under `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._unpacked: dict[Path, Path] = {}
        self._bytes = self._members = 0

    def find(self, pattern: str | Path, depth: int = 1) -> list[Path]:
        """The files of a file name, folder or glob. A path may go on into an archive: `release.zip/relx_distant`."""
        path = Path(pattern).expanduser()
        for archive in path.parents:
            if _ARCHIVE.search(archive.name) and archive.is_file():
                return self.find(self._unpack(archive, depth) / path.relative_to(archive), depth + 1)
        files = []
        for found in find_files([path]):
            if _ARCHIVE.search(found.name):
                files += self.find(self._unpack(found, depth), depth + 1)
            else:
                files.append(found)
        return files

    def shown(self, text: str | Path) -> str:
        """The text with each archive's path in place of its unpacked copy's."""
        text = str(text)
        for archive, folder in reversed(self._unpacked.items()):
            text = text.replace(str(folder), str(archive))
        return text

    @contextlib.contextmanager
    def naming_archives(self) -> Iterator[None]:
        try:
            yield
        except UserError as error:
            raise UserError(self.shown(str(error))) from error.__cause__

    def _unpack(self, archive: Path, depth: int) -> Path:
        for known, folder in self._unpacked.items():
            if known.samefile(archive):
                return folder
        if depth > MAX_DEPTH:
            raise UserError(f"{archive} is nested in {MAX_DEPTH} other archives. Unpack it yourself.")
        # The archive's name stays in the path, since it may give a split or a language.
        folder = self._folder / str(len(self._unpacked)) / (_ARCHIVE.sub("", archive.name).strip(".") or "archive")
        folder.mkdir(parents=True)
        self._unpacked[archive] = folder
        members_of = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
        try:
            for member in members_of(archive):
                self._write(archive, member, folder)
        except (*_DAMAGE, UnicodeDecodeError) as error:
            cause = " ".join(str(error).split())
            raise UserError(f"{archive} is damaged, cut off or unreadable: {cause}") from error
        return folder

    def _write(self, archive: Path, member: _Member, folder: Path) -> None:
        self._bytes += member.size
        self._members += 1
        if self._bytes > MAX_BYTES or self._members > MAX_MEMBERS:
            limits = f"{MAX_BYTES / 10**9:g} GB or {MAX_MEMBERS:,} files"
            raise UserError(f"{archive} unpacks to more than {limits}. Unpack it yourself, and import the folder.")
        if member.is_folder:
            return
        name = PureWindowsPath(member.name)  # it knows both kinds of slash, and drives
        if name.anchor or ".." in name.parts or any(PureWindowsPath(part).drive for part in name.parts):
            raise UserError(f"{archive} is refused: its member {member.name!r} points outside the archive.")
        if not member.is_file:
            raise UserError(f"{archive} is refused: its member {member.name!r} is a link or a device.")
        if member.size > shutil.disk_usage(folder).free:
            raise UserError(f"The output folder's disk has no room to unpack {archive}.")
        target = folder.joinpath(*name.parts)
        if target.exists():
            raise UserError(f"{archive} holds {member.name!r} twice.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with member.open() as source, target.open("wb") as file:
            shutil.copyfileobj(source, file)


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            is_folder, is_link = info.filename.endswith(("/", "\\")), stat.S_ISLNK(info.external_attr >> 16)
            yield _Member(info.filename, info.file_size, is_folder, not is_link, partial(archive.open, info))


def _tar_members(path: Path) -> Iterator[_Member]:
    with tarfile.open(path) as archive:
        for info in archive:
            yield _Member(info.name, info.size, info.isdir(), info.isfile(), partial(archive.extractfile, info))
        # tarfile takes a missing or damaged header for the end, and stops short of the compression's checksum.
        stream: Any = archive.fileobj
        stream.seek(archive.offset)
        padding = stream.read(2**24)
        if len(padding) < tarfile.BLOCKSIZE or padding.strip(b"\0"):
            raise tarfile.ReadError("its last member is not followed by the end of the archive")
