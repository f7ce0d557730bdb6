import json

import pytest
from corpus import all_rows, mentions, write_lines

from disrex.cli.main import main
from disrex.dataset_script import ExportSettings, ImportSettings, StoredDataset, export_dataset, import_dataset


def imported(source, out):
    import_dataset(ImportSettings(source=source, out=out))
    return StoredDataset(out)


def test_a_built_dataset_comes_back_unchanged(dataset, tmp_path):
    assert main(["export", str(dataset), "--out", str(tmp_path / "lines")]) == 0
    before, after = StoredDataset(dataset), imported(tmp_path / "lines", tmp_path / "again")
    assert all_rows(after) == all_rows(before) and after.record.relation_iris == before.record.relation_iris
    labels = json.loads((tmp_path / "lines/rel2id.json").read_text())
    assert list(labels) == ["NA", *before.record.relation_iris.values()] and labels["NA"] == 0


@pytest.mark.parametrize("tokens", [False, True])
def test_rows_without_ids_stay_apart_and_keep_their_mentions(tmp_path, tokens):
    sentences = ["<e2>japan</e2>ische <e1>Nikon D1</e1>, neu"] * 2 + ["<e1> </e1> left <e2>Ulm</e2>."]
    source = write_lines(tmp_path / "test.txt", [line for sentence in sentences for line in (sentence, "r")])
    export_dataset(ExportSettings(imported(source, tmp_path / "first").folder, tmp_path / "lines", tokens=tokens))
    assert ('"token": ["japan", "ische", "Nikon"' in (tmp_path / "lines/test.txt").read_text()) == tokens
    rows = all_rows(imported(tmp_path / "lines", tmp_path / "again"))
    assert [mentions(row) for row in rows] == [[("Nikon D1", "japan")]] * 2 + [[(" ", "Ulm")]]


@pytest.mark.parametrize("overwrite", [False, True])
def test_files_in_the_way_are_kept_and_not_imported(tmp_path, overwrite):
    source = write_lines(tmp_path / "test.txt", ["<e1>Ulm</e1> is in <e2>Germany</e2>.", "country"])
    dataset, out = imported(source, tmp_path / "first"), tmp_path / "lines"
    out.mkdir()
    for name in ("train", "test"):
        (out / f"{name}.txt").write_text(name)
    for _ in range(2):
        export_dataset(ExportSettings(dataset.folder, out, overwrite=overwrite))
    kept = {path.name: path.read_text() for path in out.glob("*earlier*")}
    assert kept == {"train.earlier-1.txt": "train", "test.earlier-1.txt": "test"}
    assert all_rows(imported(out, tmp_path / "again")) == all_rows(dataset)
