"""Downloading a file once: cached, resumable and verified."""

import hashlib
import os
import re
import time
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from filelock import FileLock
from huggingface_hub import cached_assets_path, is_offline_mode
from huggingface_hub.utils import httpx

from .errors import UserError
from .files import fingerprint
from .progress import progress_bar

_PAUSES = (0.5, 1, 2)  # seconds between attempts that bring no new bytes
_LONGEST_PAUSE = 120
_TIMEOUT = 60
_BUSY = (408, 429, 500, 502, 503, 504)
_UNWELCOME = (403, 429)
_CONTACT = "DISREX_CONTACT"


class _Interrupted(Exception):
    """A fault that another attempt may get past."""

    def __init__(self, cause: str, pause: float = 0) -> None:
        super().__init__(cause)
        self.pause = pause


def is_url(source: str | Path) -> bool:
    return str(source).lower().startswith(("http://", "https://"))


def download(url: str, *, checksum: str | None = None, name: str | None = None) -> Path:
    """The cached copy of a file, named `name` or as in the URL. A checksum looks like `md5:…` or `sha256:…`.

    Without a checksum, the server is asked each time whether the file has changed, unless `HF_HUB_OFFLINE` is set.
    """
    checksum = checksum and checksum.lower()
    if checksum and not re.fullmatch("(md5|sha1|sha256|sha512):[0-9a-f]+", checksum):
        raise UserError(f"The checksum of {url} must be md5:, sha1:, sha256: or sha512: followed by hex digits.")
    folder = cached_assets_path("disrex", "downloads", fingerprint([url, checksum or ""]))
    with FileLock(folder / "lock"):
        copy = _Copy(url, checksum, folder, name)
        if copy.file.exists() and checksum and _checksum(copy.file, like=checksum) != checksum:
            copy.file.unlink()
        if not (copy.file.exists() and (checksum or is_offline_mode())):
            copy.update()
    return copy.file


class _Copy:
    """A URL's place in the cache. It holds a whole file, the part of a newer one, or both."""

    def __init__(self, url: str, checksum: str | None, folder: Path, name: str | None) -> None:
        try:
            last = re.split(r"[/\\:\0]", name or unquote(urlsplit(url).path))[-1]
        except ValueError as error:
            raise UserError(f"{url} is not a valid URL: {error}") from error
        self.url, self.checksum = url, checksum
        self.status: int | None = None  # of the server's last answer
        self.file = folder / "file" / (last.lstrip(".") or "download")
        self.part = folder / "part"
        self.file_stamp, self.part_stamp = folder / "stamp", folder / "part-stamp"  # which version each is

    def _discard_part(self) -> None:
        self.part.unlink(missing_ok=True)
        self.part_stamp.unlink(missing_ok=True)

    def update(self) -> None:
        if is_offline_mode():
            raise UserError(f"{self.url} has not been downloaded yet, and HF_HUB_OFFLINE is set.")
        pauses, furthest = list(_PAUSES), self._received()
        while True:
            try:
                return self._attempt()
            except (httpx.HTTPStatusError, httpx.InvalidURL, httpx.UnsupportedProtocol) as error:
                raise self._failure(error) from error
            except (httpx.HTTPError, _Interrupted) as error:
                if self._received() > furthest:
                    pauses, furthest = list(_PAUSES), self._received()
                if not pauses:
                    raise self._failure(error) from error
                time.sleep(max(pauses.pop(0), error.pause if isinstance(error, _Interrupted) else 0))

    def _received(self) -> int:
        return self.part.stat().st_size if self.part.exists() and self.part_stamp.exists() else 0

    def _attempt(self) -> None:
        start = self._received()
        headers = {"Accept-Encoding": "identity", "User-Agent": _user_agent()}
        headers |= {"Range": f"bytes={start}-"} if start else {}
        with httpx.stream("GET", self.url, headers=headers, follow_redirects=True, timeout=_TIMEOUT) as response:
            self.status = response.status_code
            if response.status_code in _BUSY:
                wait = response.headers.get("Retry-After", "")
                pause = min(int(wait), _LONGEST_PAUSE) if wait.isdecimal() else 0
                raise _Interrupted(f"the server answered {response.status_code} {response.reason_phrase}", pause)
            if response.headers.get("Content-Range") == f"bytes */{start}" and self.checksum:
                return self._finish(start)  # it had arrived whole, and was stopped while it was checked
            if response.status_code != 416:
                response.raise_for_status()
            first, size = _extent(response)
            stamp = _stamp(response, size, self.checksum)
            if _holds(self.file_stamp, stamp) and self.file.exists() and size in (None, self.file.stat().st_size):
                return self._discard_part()
            if first == 0:
                self._discard_part()
                if stamp:
                    self.part_stamp.write_text(stamp)
            elif not (_holds(self.part_stamp, stamp) and first == start):
                self._discard_part()
                raise _Interrupted("the file changed on the server")
            with self.part.open("ab") as part, progress_bar(self.file.name, size, "B", initial=part.tell()) as bar:
                bar.unit_scale = True
                for chunk in response.iter_raw():
                    bar.update(part.write(chunk))
        return self._finish(size)

    def _finish(self, size: int | None) -> None:
        received = self.part.stat().st_size
        if size not in (None, received):
            raise _Interrupted(f"it was cut off at {received:,} of {size:,} bytes")
        found = self.checksum and _checksum(self.part, like=self.checksum)
        if found != self.checksum:
            self._discard_part()
            raise UserError(f"{self.url} is damaged or has changed: its checksum is {found}, not {self.checksum}.")
        self.file.parent.mkdir(exist_ok=True)
        self.file_stamp.unlink(missing_ok=True)
        self.part.replace(self.file)
        if self.part_stamp.exists():
            self.part_stamp.replace(self.file_stamp)

    def _failure(self, error: Exception) -> UserError:
        cause = str(error).splitlines()[0].rstrip(".") if str(error) else type(error).__name__
        advice = " The same command resumes it." if self._received() else ""
        if self.status in _UNWELCOME and not os.environ.get(_CONTACT):
            advice += f" Some servers, such as Wikimedia's, ask who is downloading: set {_CONTACT} to your email."
        if self.file.exists():
            advice += f" An earlier copy is at {self.file}; HF_HUB_OFFLINE=1 uses it."
        return UserError(f"Could not download {self.url}: {cause}.{advice}")


def _user_agent() -> str:
    """With the user's contact as a comment. Whatever could end the comment or the header is percent-encoded."""
    agent = f"disrex/{version('disrex')}"
    contact = os.fsencode(os.environ.get(_CONTACT, "").strip())
    return f"{agent} ({quote(contact, safe=' !#$%&*+,/:;<=>?@')})" if contact else agent


def _extent(response: httpx.Response) -> tuple[int | None, int | None]:
    """Where in the file the body starts, and the file's size. Either may be unknown."""
    if response.status_code in (206, 416):
        span = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        return (int(span[1]), int(span[2])) if span else (None, None)
    length = response.headers.get("Content-Length")
    return 0, int(length) if length else None


def _stamp(response: httpx.Response, size: int | None, checksum: str | None) -> str | None:
    """What tells this version of the file from any other. Without it, a file is neither resumed nor reused."""
    tag, modified = response.headers.get("ETag", ""), response.headers.get("Last-Modified", "")
    if modified == response.headers.get("Date"):  # it could change again within the same second
        modified = ""
    return fingerprint([tag or modified, str(size)]) if tag or modified or checksum else None


def _holds(path: Path, stamp: str | None) -> bool:
    return path.exists() and path.read_text() == stamp


def _checksum(path: Path, like: str) -> str:
    algorithm = like.partition(":")[0]
    with path.open("rb") as file:
        return f"{algorithm}:{hashlib.file_digest(file, algorithm).hexdigest()}"
