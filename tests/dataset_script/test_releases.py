import shutil

import pytest
from releases import RELATIONS, SPLITS, lines, serve_zenodo, write, write_split_release

from disrex.cli.main import main
from disrex.common import download
from disrex.common.errors import UserError
from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset
from disrex.dataset_script.importers.archives import Unpacker
from disrex.dataset_script.importers.import_inputs import find_inputs
from disrex.dataset_script.importers.recognising import recognise
from disrex.dataset_script.storage.releases import RELEASES

pytestmark = pytest.mark.slow


@pytest.fixture
def small_releases(monkeypatch):
    for name, release in RELEASES.items():
        monkeypatch.setitem(RELEASES, name, release._replace(lines=range(100, 1_000)))


@pytest.fixture
def split_release(tmp_path):
    return write_split_release(tmp_path / "release")


@pytest.fixture
def zenodo(tmp_path, monkeypatch):
    with serve_zenodo(tmp_path) as server:
        monkeypatch.setenv("DISREX_ZENODO_URL", server.url)
        monkeypatch.setattr(download, "_PAUSES", (0,))
        yield server


def test_the_official_release_resumes_and_says_that_the_split_is_ours(zenodo, small_releases, tmp_path, capsys):
    command = ["import", "official", "--out", str(tmp_path / "disrex")]
    zenodo.cut_at = 1_000
    assert main(command) == 1 and "DiS-ReX.zip" in capsys.readouterr().err and not (tmp_path / "disrex").exists()
    zenodo.cut_at = None
    assert main(command) == 0 and zenodo.requests[-1] == (zenodo.archive, "bytes=1000-")
    assert "Recognised as the DiS-ReX release" in (printed := capsys.readouterr().out) and "drew the splits" in printed
    record = StoredDataset(tmp_path / "disrex").record
    assert (record.settings["release"], record.settings["license"]) == ("disrex", "cc-by-4.0")
    assert record.hashed_splits and record.text_form == "release" and record.languages == ["de", "en", "es", "fr"]
    assert "| DiS-ReX | Abhyuday Bhartiya" in (tmp_path / "disrex/README.md").read_text()


@pytest.mark.parametrize(
    ("path", "message"),
    [("", "did not answer with a list of files"), ("/files/DiS-ReX.zip/content", r"DiS-ReX\.zip.*checksum")],
)
def test_a_wrong_answer_from_zenodo_is_named(zenodo, tmp_path, path, message):
    zenodo.files[f"/api/records/4704084{path}"] = b"<html>Maintenance</html>"
    with pytest.raises(UserError, match=message):
        import_dataset(ImportSettings(source="official", out=tmp_path / "disrex"))


@pytest.mark.parametrize(
    ("inside", "release", "relations"),
    [("", "disrex", 36), ("/disrex_dataset/*/*.txt", "disrex", 36), ("/relx_distant", "relx-distant", 24)],
)
def test_the_split_release_keeps_its_split(split_release, small_releases, tmp_path, inside, release, relations):
    archive = shutil.make_archive(str(tmp_path / "test copy"), "zip", split_release)
    record = import_dataset(ImportSettings(source=archive + inside, out=tmp_path / "disrex"))
    assert record.settings["release"] == release and not record.hashed_splits
    assert record.funnel["lines"] == {"read": 12 * relations}
    size = {"bags": relations, "positive": relations, "sentences": 4 * relations}
    assert record.counts["all"] == dict.fromkeys(["train", "validation", "test"], size)


def test_the_languages_folders_stand_in_for_pooled_files_without_languages(split_release, tmp_path):
    for split in SPLITS:
        write(split_release / f"disrex_dataset/disrex_{split}.txt", lines(split, RELATIONS, language=0))
    files = find_inputs(ImportSettings(source=split_release), [split_release], Unpacker(tmp_path))
    assert len({(file.split, file.language) for file in files}) == len(files) == 12


def test_a_faulty_line_is_named_within_its_archive(split_release, tmp_path):
    write(split_release / "disrex_dataset/disrex_val.txt", '{"token": ["cut')
    archive = shutil.make_archive(str(tmp_path / "a"), "gztar", split_release)
    with pytest.raises(UserError, match=f"^{archive}/disrex_dataset/disrex_val.txt is in none"):
        import_dataset(ImportSettings(source=archive, out=tmp_path / "disrex"))


def test_a_url_is_downloaded(zenodo, tmp_path):
    zenodo.files["/german.txt?download=1"] = "".join(lines("Q", ["city"])).encode()
    record = import_dataset(ImportSettings(test=f"{zenodo.url}/german.txt?download=1", out=tmp_path / "disrex"))
    assert (record.languages, record.relations) == (["de"], ["NA", "city"])


def test_names_alone_make_no_release(tmp_path):
    files = {tmp_path / f"disrex_{word}.txt": word.replace("val", "validation") for word in SPLITS}
    real = {"files": files, "relations": RELATIONS, "languages": ["de", "en", "es", "fr"], "lines": 1_858_012}
    assert recognise(**real) == "disrex"
    swapped = dict(zip(files, reversed(files.values()), strict=True))
    for change in ({"lines": 50_000}, {"relations": [*RELATIONS[1:], "x"]}, {"languages": ["en"]}, {"files": swapped}):
        assert recognise(**real | change) is None


def test_the_relations_are_the_papers(shared):
    rows = (shared / "labelled/disrex-examples/paper_table9.tsv").read_text().splitlines()[1:]
    assert {row.split()[0] for row in rows} == {"NA", *RELATIONS}
