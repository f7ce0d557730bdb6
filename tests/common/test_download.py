import hashlib
import shutil
from importlib.metadata import version

import pytest
from file_server import serve_files
from huggingface_hub import cached_assets_path, constants

from disrex.common import download as downloading
from disrex.common.download import download
from disrex.common.errors import UserError

OLD, NEW = b"old " * 100, b"new " * 100
MD5 = f"md5:{hashlib.md5(OLD).hexdigest()}"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(downloading, "_PAUSES", (0, 0))
    with serve_files({"/a b.txt": OLD}) as server:
        server.file = f"{server.url}/a%20b.txt"
        yield server
    shutil.rmtree(cached_assets_path("disrex", "downloads"))  # the next server may get the same port


def interrupt(server, **options):
    server.cut_at = 150
    with pytest.raises(UserError, match=r"Could not download .*a%20b\.txt"):
        download(server.file, **options)
    server.cut_at = None


def test_a_file_keeps_its_name_and_comes_once(server):
    path = download(server.file)
    assert (path.name, path.read_bytes()) == ("a b.txt", OLD) and "HF_ASSETS_CACHE" in path.parts
    server.cut_at = 0
    assert download(server.file) == path


@pytest.mark.parametrize("ranges", [True, False])
def test_a_cut_download_resumes(server, ranges):
    server.ranges = ranges
    interrupt(server)
    assert download(server.file).read_bytes() == OLD
    assert server.requests[-1][1] == "bytes=150-"


@pytest.mark.parametrize("tags", [True, False])
@pytest.mark.parametrize("new", [NEW, b"short"])
@pytest.mark.parametrize("earlier", [interrupt, lambda server: download(server.file)])
def test_a_changed_file_is_neither_spliced_nor_stale(server, earlier, new, tags):
    server.tags = tags
    earlier(server)
    server.files["/a b.txt"] = new
    assert download(server.file).read_bytes() == new


def test_the_old_copy_stays_until_the_new_one_has_arrived(server):
    path = download(server.file)
    server.files["/a b.txt"] = NEW
    interrupt(server)
    assert path.read_bytes() == OLD
    assert download(server.file).read_bytes() == NEW and server.requests[-1][1] == "bytes=150-"


def test_a_checksum_is_verified_and_then_spares_the_request(server):
    server.tags = False
    interrupt(server, checksum=MD5)
    download(server.file, checksum=MD5).write_bytes(NEW)
    assert server.requests[-1][1] == "bytes=150-"
    assert download(server.file, checksum=MD5).read_bytes() == OLD
    server.requests.clear()
    assert download(server.file, checksum=MD5).read_bytes() == OLD and not server.requests
    with pytest.raises(UserError, match=f"its checksum is {MD5}, not md5:00"):
        download(server.file, checksum="md5:00")


def test_a_busy_server_is_asked_again(server):
    server.errors = [429, 503]
    assert download(server.file).read_bytes() == OLD


def test_a_copy_that_cannot_be_checked_is_used_only_on_request(server, monkeypatch):
    path = download(server.file)
    server.files.clear()
    with pytest.raises(UserError, match=r"404.*HF_HUB_OFFLINE=1 uses it"):
        download(server.file)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert download(server.file) == path


def test_a_name_stays_in_the_cache(server):
    assert download(server.file, name="../../x.txt").parent == download(server.file).parent


@pytest.mark.parametrize(
    ("contact", "comment"),
    [
        ("", ""),
        (" https://example.org/~me; me@example.org\n", " (https://example.org/~me; me@example.org)"),
        ("é)\r\nCookie: a", " (%C3%A9%29%0D%0ACookie: a)"),
    ],
)
def test_the_contact_is_a_comment_in_the_user_agent(server, monkeypatch, contact, comment):
    monkeypatch.setenv("DISREX_CONTACT", contact)
    download(server.file)
    assert server.agent == f"disrex/{version('disrex')}{comment}"


def test_a_server_that_turns_us_away_may_want_a_contact(server, monkeypatch):
    monkeypatch.delenv("DISREX_CONTACT", raising=False)
    server.errors = [403]
    with pytest.raises(UserError, match="set DISREX_CONTACT"):
        download(server.file)
