import bz2
import errno
import json
from collections import Counter

import pytest
from corpus import dump, labels, page, triple, write_lines
from file_server import serve_files
from typeset import pdf

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, ExportSettings, StoredDataset, build, export_dataset
from disrex.dataset_script.documents import BY_SUFFIX, read_sentences, register
from disrex.dataset_script.jobs.text_inputs import text_files
from disrex.dataset_script.readers import formats, pieces
from disrex.dataset_script.readers.document import Document
from disrex.dataset_script.readers.faults import faults_in
from disrex.dataset_script.readers.pieces import Format, Piece
from disrex.dataset_script.tallies import Skipped

KB = [*labels("Ulm Germany"), triple("Ulm", "country", "Germany")]
FACT = "Ulm is in Germany."
STRAYS = {"mail.msg": b"\xd0\xcf\x11\xe0\0", "photo.png": b"\x89PNG\0"}
FAULTY = {
    "budget.csv": b"item,cost\n",
    "cut.docx": b"PK\x03\x04",
    "cut.json": b'{"text": "Cut o',
    "cut.pdf": b"%PDF\xff",
    "cut.txt.gz": b"\x1f\x8b",
    "latin.txt": b"caf\xe9 noir",
    "a.out": b"\x7fELF\0",
    "scan.pdf": pdf([]),
    "settings.json": b'{\n "a": 1\n}',
    "sitemap.xml": b'<?xml version="1.0"?>\n<urlset/>',
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def sources(*given, **options):
    files = text_files(given, "en", **options)
    return [sentence.source for file in files for sentence in read_sentences(Piece(file), "en")]


def build_in(folder, text, **settings):
    kb = write_lines(folder / "kb.nt", KB)
    usual = {"ner": "none", "min_bags": 1, "workers": 1, "out": folder / "disrex", "cache": folder}
    return build(BuildSettings(text=f"en={text}", kb=kb, **usual | settings))


def test_a_folders_other_files_are_counted_and_named_again_from_the_cache(tmp_path, caplog):
    folder = write(tmp_path / "text", STRAYS | FAULTY | {"a.txt": FACT.encode()})
    (folder / "link.txt").symlink_to("nowhere")
    for _ in range(2):
        caplog.clear()
        record = build_in(tmp_path, folder)
        funnel = record.funnel["en"]
        assert (funnel["files"], funnel[Skipped.STRAY_FILE], funnel[Skipped.FAULTY_FILE], funnel["documents"]) == (
            14,
            3,
            10,
            1,
        )
        assert all(caplog.text.count(name) == 1 for name in [*STRAYS, *FAULTY, "link.txt"])
        assert "scan.pdf has no text" in caplog.text and "latin.txt, line 1: this is not UTF-8" in caplog.text
        assert str(tmp_path) not in repr(record)


@pytest.mark.parametrize("name", STRAYS | FAULTY)
def test_a_file_that_was_named_is_never_passed_over(tmp_path, name):
    write(tmp_path, STRAYS | FAULTY | {"a.txt": b"One."})
    with pytest.raises(UserError, match=name):
        sources(tmp_path, tmp_path / name)


@pytest.mark.parametrize(("files", "cause"), [(STRAYS, "no text .* mail.msg"), (FAULTY, "(?s)No file could .*scan")])
def test_a_folder_without_a_readable_file_is_an_error(tmp_path, files, cause):
    with pytest.raises(UserError, match=cause):
        build_in(tmp_path, write(tmp_path / "text", files))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sitemap.xml", b"<urlset><loc>https://example.org/</loc></urlset>"),
        ("paper.nxml", b'<!DOCTYPE article PUBLIC "JATS">\n<article><p>One.</p></article>'),
        ("cut.txt", b"12|a|One.\n12\t0\t3\tOne\tNumber\tN1\n"),
    ],
)
def test_markup_is_never_read_as_prose(tmp_path, name, content):
    with pytest.raises(UserError, match=name):
        sources(write(tmp_path, {name: content}) / name)


@pytest.mark.parametrize("start", ['<?xml version="1.0"?>\n<!DOCTYPE html>', "<!-- saved from\nthe web -->\n"])
def test_a_web_page_is_known_behind_a_comment_or_a_declaration(tmp_path, start):
    write(tmp_path, {"page.php": f"{start}<html><p>Ulm is in <b>Germany</b>.".encode()})
    assert [sentence.text for sentence in read_sentences(tmp_path / "page.php", "en")] == [FACT]


def test_a_downloaded_table_without_a_suffix_is_not_read_as_prose():
    with serve_files({"/export?format=csv": b"id,text\n7,One.\n"}) as server:
        with pytest.raises(UserError, match="--text-format csv"):
            sources(f"{server.url}/export?format=csv")
        assert sources(f"{server.url}/export?format=csv", format="csv") == ["7"]


def test_a_large_file_that_cannot_be_cut_is_passed_over_too(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "SHARD_BYTES", 100)
    files = {"a.txt": FACT.encode(), "b.xml.bz2": bz2.compress(dump([page("A", FACT)]).encode())[:-30]}
    files["c.parquet"] = bytes(200)
    assert build_in(tmp_path, write(tmp_path / "text", files)).funnel["en"][Skipped.FAULTY_FILE] == 2


def test_the_records_before_a_fault_are_kept(tmp_path):
    write(tmp_path, {"a.jsonl": b'{"text": "One."}\n{"text": "Tw', "b.txt": b""})
    file, tally = text_files([tmp_path], "en")[0], Counter()
    assert [sentence.text for sentence in read_sentences(Piece(file), "en", tally)] == ["One."]
    assert "a.jsonl, line 2" in faults_in(tally)["a.jsonl"]


def test_neither_a_changed_file_nor_a_failing_disk_is_passed_over(tmp_path, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.EIO, "Input/output error")

    first, second = text_files([write(tmp_path, {"a.txt": b"One.", "b.txt": b"Two."})], "en")
    first.path.write_text("Another.")
    with pytest.raises(UserError, match="changed"):
        list(read_sentences(Piece(first), "en"))
    monkeypatch.setattr(pieces, "as_text", fail)
    with pytest.raises(UserError, match="Input/output"):
        list(read_sentences(Piece(second), "en"))


@pytest.mark.slow
@pytest.mark.parametrize("model", ["trained", "reading"])
def test_an_extraction_passes_over_them_and_takes_a_format(model, request, sample, tmp_path, capsys):
    english = next(source for source in sample["text"] if source.startswith("en="))
    text = "\n".join(s.text for file in text_files([english[3:]], "en") for s in read_sentences(Piece(file), "en"))
    write(tmp_path, STRAYS | FAULTY | {"a.csv": text.encode()})
    command = ["extract", request.getfixturevalue(model), "--text", f"en={tmp_path}", "--kb", sample["kb"][0]]
    command = [*map(str, command), "--ner", "none", "--workers", "1", "--threshold", "0"]
    assert main(command) == 1 and "No file could be read" in capsys.readouterr().err
    assert main([*command, "--text-format", "text"]) == 0
    printed = capsys.readouterr()
    assert "latin.txt, line 1" in printed.err and '"source": "a.csv"' in printed.out


@pytest.mark.parametrize("option", ["--format", "--text-format"])
def test_a_named_format_overrides_the_suffix_and_the_cache(tmp_path, monkeypatch, capsys, option):
    monkeypatch.chdir(write(tmp_path, {"a.txt": b"<p>Ulm is in <b>Germany</b>.", "kb.nt": "\n".join(KB).encode()}))
    command = ["build", "--text", "en=a.txt", "--kb", "kb.nt", "--ner", "none", "--min-bags", "1", "--workers", "1"]
    assert main(command) == 0 and main([*command, option, "html"]) == 0
    dataset = StoredDataset("disrex")
    assert next(dataset.batches(dataset.splits[0]))[0]["sentences"][0]["text"] == FACT
    assert main([*command, option, "word"]) == 1 and "docx" in capsys.readouterr().err


def test_a_registered_format_is_known_by_name_suffix_and_first_line(tmp_path, monkeypatch):
    for table in ("BY_NAME", "BY_SUFFIX", "_BY_FIRST_LINE"):
        monkeypatch.setattr(formats, table, getattr(formats, table).copy())
    reader = Format(lambda piece, tally: iter([Document("One.", "https://ana:s3cret@example.org/a?b")]), None)
    register("captions", reader, suffixes=["VTT"], first_line="WEBVTT")
    write(tmp_path, {"a.vtt": b"A.", "b": b"WEBVTT", "c.txt": b"C."})
    assert sources(tmp_path) == ["https://example.org/a", "https://example.org/a", "c.txt"]
    assert sources(tmp_path / "c.txt", format="captions") == ["https://example.org/a"]


def test_a_reader_can_be_added_as_in_the_first_release(tmp_path, monkeypatch):
    monkeypatch.setitem(BY_SUFFIX, ".vtt", Format(lambda piece, tally: iter([Document("One.", "film")]), None))
    assert sources(write(tmp_path, {"a.vtt": b"A."})) == ["film"]


def test_no_secret_of_an_address_is_stored_or_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write(tmp_path, {"text/page.html?key=s3cret": f"<html>{FACT}".encode()}))
    record = json.dumps({"text": f"Today {FACT}", "url": "https://ana:s3cret@example.org/a?key=s3cret"})
    files = {"/a.txt;id=s3cret?key=s3cret": f"Old {FACT}", "/b?key=s3cret": record, "/kb.nt?key=s3cret": "\n".join(KB)}
    with serve_files({name: content.encode() for name, content in files.items()}) as server:
        url = server.url.replace("//", "//ana:s3cret@")
        first, second, kb = (url + name for name in files)
        command = ["build", "--ner", "none", "--min-bags", "1", "--workers", "1", "--kb", kb, "--text"]
        assert main([*command, f"en={first}", f"en={second}", "en=text"]) == 0
        for wrong in (f"en={url}/lost?key=s3cret x", f"{url}/a?key=s3cret", f"en={first.replace('http', 'ftp')}"):
            assert main([*command, wrong]) == 1
        assert main(["import", f"{url}/lost?key=s3cret", "--out", "other"]) == 1
    printed = capsys.readouterr()
    assert f"{server.url}/lost" in printed.err and "s3cret" not in printed.out + printed.err
    dataset = StoredDataset("disrex")
    rows = [row for split in dataset.splits for batch in dataset.batches(split) for row in batch]
    assert {s["source"] for row in rows for s in row["sentences"]} == {"a.txt", "https://example.org/a", "page.html"}
    assert not any(b"s3cret" in file.read_bytes() for file in (tmp_path / "disrex").glob("*.*"))


def test_a_source_has_only_the_folders_that_tell_it_apart(tmp_path):
    write(tmp_path, dict.fromkeys(["2023/may/notes.txt", "2024/may/notes.txt", "june/notes.txt", "x/plan.txt"], b"A."))
    expected = ["2023/may/notes.txt", "2024/may/notes.txt", "june/notes.txt", "plan.txt"]
    assert sources(tmp_path) == sources(*sorted(tmp_path.iterdir(), reverse=True)) == expected


def test_a_file_can_be_one_record_and_its_path_stays_private(tmp_path):
    doc = b'<doc url="file:///home/me/c">\nThree.\n</doc>'
    write(tmp_path, {"a.json": b'{\n "id": "../me/a.txt",\n "text": "One."\n}\n', "c": doc})
    assert sources(tmp_path) == ["a.txt", "c"]


def test_an_export_in_the_folder_is_not_text(dataset, tmp_path):
    export_dataset(ExportSettings(dataset, out=tmp_path / "lines"))
    write(tmp_path, {"facts.html": b'<!doctype html>\n<meta name="generator" content="disrex extract"><p>Three.'})
    assert sources(write(tmp_path, {"a.txt": b"One.", "train": b"Two."})) == ["a.txt", "train"]
