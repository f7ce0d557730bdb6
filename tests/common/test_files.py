import bz2
import gzip
import lzma
import random

import pytest

from disrex.common.errors import UserError
from disrex.common.files import find_files, open_text

COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def read(path):
    with open_text(path) as file:
        return file.read()


@pytest.mark.parametrize("suffix", ["", *COMPRESSORS])
@pytest.mark.parametrize("text", ["Köln\nUlm\n", ""])
def test_text_reads_the_same_however_it_was_saved(tmp_path, suffix, text):
    path = tmp_path / f"text{suffix}"
    path.write_bytes(
        COMPRESSORS.get(suffix, bytes)(text.replace("\n", "\r\n").encode("utf-8-sig" if text else "utf-8"))
    )
    assert read(path) == text


@pytest.mark.slow
@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("kept", [0.001, 0.5, 0.9, 0.99999])
def test_a_cut_off_archive_is_an_error_that_names_it(tmp_path, suffix, kept):
    whole = COMPRESSORS[suffix](random.Random(0).randbytes(500_000).hex().encode())
    path = tmp_path / f"cut{suffix}"
    path.write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(UserError, match=f"cut{suffix}"):
        read(path)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "text").write_text("Köln", encoding=encoding)
    with pytest.raises(UserError, match="not UTF-8"):
        read(tmp_path / "text")


@pytest.mark.parametrize("line", [1, 3, 5_000])
def test_the_line_that_is_not_utf_8_is_named(tmp_path, line):
    (tmp_path / "text").write_bytes("Köln\r\n".encode() * (line - 1) + "Köln\r\nUlm\r\n".encode("latin-1"))
    with pytest.raises(UserError, match=f"text, line {line}: "), open_text(tmp_path / "text") as lines:
        list(lines)


def test_a_workbook_is_to_be_saved_as_csv(tmp_path):
    (tmp_path / "facts.xlsx").write_bytes(b"PK\3\4\xff")
    with pytest.raises(UserError, match="Save it as CSV UTF-8"):
        read(tmp_path / "facts.xlsx")


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"a" * 2**20) * 1_000)
    with pytest.raises(UserError, match=r"a\.gz has a line of more than 64 MiB"):
        read(tmp_path / "a.gz")


def test_files_folders_and_globs_give_each_data_file_once(tmp_path):
    for name in ("a [1].txt", "deep/b.txt", ".DS_Store", "README.md", ".git/config"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_files([tmp_path, tmp_path / "a [1].txt", f"{tmp_path}/*/*.txt"])
    assert [path.name for path in found] == ["a [1].txt", "b.txt"]
    with pytest.raises(UserError, match="No files found"):
        find_files([tmp_path / "*.jsonl"])


def test_a_kept_copy_is_read_only_when_asked_for(tmp_path):
    (tmp_path / "old.earlier-2").mkdir()
    for name in ("a.txt", "a.earlier-1.txt", "old.earlier-2/b.txt"):
        (tmp_path / name).touch()
    for pattern in ("", "*", "**/*.txt"):
        assert find_files([tmp_path / pattern]) == [tmp_path / "a.txt"]
    for pattern in ("a.earlier-1.txt", "*.earlier-*.txt"):
        assert find_files([tmp_path / pattern]) == [tmp_path / "a.earlier-1.txt"]


def test_a_glob_may_start_in_a_folder_whose_name_looks_like_one(tmp_path):
    (tmp_path / "papers [2024]").mkdir()
    (tmp_path / "papers [2024]/a.txt").touch()
    assert find_files([tmp_path / "papers [2024]/*.txt"]) == [tmp_path / "papers [2024]/a.txt"]
