import random
import signal
from pathlib import Path

import pytest
from corpus import all_rows, build_from, labels, mentions, triple, write_lines
from datasets import load_dataset
from faults import attempt

from disrex.common.errors import UserError
from disrex.dataset_script import (
    BuildSettings,
    ExportSettings,
    ImportSettings,
    StoredDataset,
    build,
    export_dataset,
    import_dataset,
)

KB = [*labels("Ulm Germany"), triple("Ulm", "country", "Germany")]


def texts(splits):
    return {sentence["text"] for split in splits.values() for row in split for sentence in row["sentences"]}


def test_load_dataset_opens_every_config(dataset, monkeypatch):
    monkeypatch.chdir(dataset.parent)
    everything = load_dataset("disrex")
    assert list(everything) == ["train", "validation", "test"]
    assert everything["test"].column_names == ["head_id", "tail_id", "head_name", "tail_name", "relations", "sentences"]
    assert everything["test"].features["relations"].feature.names == [
        "NA",
        "birthPlace",
        "capital",
        "country",
        "deathPlace",
    ]
    german = load_dataset("disrex", "de", split="test")
    expected = [
        row | {"sentences": kept}
        for row in everything["test"]
        if (kept := [sentence for sentence in row["sentences"] if sentence["language"] == "de"])
    ]
    assert list(german) == list(load_dataset("disrex", "de", split="test", streaming=True)) == expected


def test_a_rebuild_gives_the_new_rows_and_keeps_the_users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build_from(tmp_path, KB, ["Ulm is in Germany."])
    assert texts(load_dataset("disrex")) == {"Ulm is in Germany."}  # though two of its splits are empty
    Path("disrex/data/notes.txt").write_text("mine")
    build_from(tmp_path, KB, ["Ulm is of Germany."])
    assert texts(load_dataset("disrex")) == {"Ulm is of Germany."}
    assert Path("disrex/data/notes.txt").read_text() == "mine"
    assert len(list(Path("disrex").rglob("*.parquet"))) == 3


def test_a_dataset_that_differs_is_kept_and_the_same_one_is_not(tmp_path):
    both = ["Ulm is in Germany.", "Ulm is a part of Germany."]
    build_from(tmp_path, KB, ["Ulm is of Germany."]).folder.chmod(0o700)
    build_from(tmp_path, KB, both)
    build_from(tmp_path, KB, both)
    assert len(texts(load_dataset(str(build_from(tmp_path, KB, both, max_sentences=1).folder)))) == 1
    first, second = sorted(tmp_path.glob("disrex.*"))
    assert (first.name, first.stat().st_mode & 0o777) == ("disrex.earlier-1", 0o700)
    assert texts(load_dataset(str(first))) == texts({"all": all_rows(StoredDataset(first))}) == {"Ulm is of Germany."}
    assert texts(load_dataset(str(second))) == set(both)


@pytest.mark.slow
@pytest.mark.parametrize("moves", range(4))
def test_a_rebuild_stopped_at_any_move_leaves_a_whole_dataset(tmp_path, monkeypatch, moves):
    old, new, out = "Ulm is in Germany.", "Ulm is of Germany.", tmp_path / "disrex"
    build_from(tmp_path, KB, [old])
    replace, allowed = Path.replace, iter(range(moves))

    def stop(source, target):
        if ".disrex-partial" not in target.parts and next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", stop)
    with pytest.raises(KeyboardInterrupt):
        build_from(tmp_path, KB, [new])
    assert texts(load_dataset(str(out))) in ({old}, {new})
    assert texts({"all": all_rows(StoredDataset(out))}) == {old}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["build", "import"])
def test_a_kill_or_a_full_disk_leaves_a_whole_dataset_and_a_rerun_finishes(command, sample, dataset, tmp_path):
    export_dataset(ExportSettings(dataset, out=tmp_path / "lines"))
    words = ["import", tmp_path / "lines"]
    if command == "build":
        words = ["build", "--text", *sample["text"], "--kb", *sample["kb"], "--ner", "none", "--min-bags", 2]
    words += ["--out", tmp_path / "out"]
    assert attempt(*words).code == 0
    expected = all_rows(StoredDataset(tmp_path / "out"))

    changes = attempt(*words, watched=tmp_path).changes
    for change in (changes - 3, changes // 2):  # a run after a kill may make a change or two fewer
        assert attempt(*words, watched=tmp_path, kill_at=change).code == -signal.SIGKILL
        assert all_rows(StoredDataset(tmp_path / "out")) == expected
    full = attempt(*words, room=5_000)
    assert full.code == 1 and "The disk is full" in full.output and "Traceback" not in full.output
    assert all_rows(StoredDataset(tmp_path / "out")) == expected
    assert attempt(*words).code == 0 and all_rows(StoredDataset(tmp_path / "out")) == expected


def test_additions_to_the_card_carry_over_and_changes_are_in_the_kept_copy(tmp_path):
    card = build_from(tmp_path, KB, ["Ulm is in Germany."], license="mit").folder / "README.md"
    edited = card.read_text().replace("language:", "pretty_name: Towns\nlanguage:").replace("# A relation", "# My")
    card.write_text(edited + "\n## Contact\n\nWrite to us.\n", newline="\r\n")
    for _ in range(2):
        build_from(tmp_path, KB, {"de": ["Ulm ist in Germany."]})
        text = card.read_text()
        assert [text.count(own) for own in ("pretty_name: Towns", "Write to us.", "# A relation")] == [1] * 3
        assert "| de |" in text and "| en |" not in text and "license: mit" not in text
    [kept] = tmp_path.glob("disrex.*")
    assert "# My extraction" in (kept / "README.md").read_text()
    assert texts(load_dataset(str(card.parent))) == {"Ulm ist in Germany."}
    card.write_text("---\nlicense: [\n---\n")
    with pytest.raises(UserError, match="not valid YAML"):
        build_from(tmp_path, KB, ["Ulm is in Germany."])


def test_a_built_dataset_is_kept_when_an_import_takes_its_place(tmp_path):
    lines = write_lines(tmp_path / "train.txt", ["<e1>Bonn</e1> is in <e2>Germany</e2>.", "country"])
    built = build_from(tmp_path, KB, ["Ulm is in Germany."])
    import_dataset(ImportSettings(source=lines, out=built.folder))
    assert texts(load_dataset(str(built.folder))) == {"Bonn is in Germany."}
    assert StoredDataset(tmp_path / "disrex.earlier-1").record == built.record


def test_a_folder_that_is_no_dataset_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a disrex dataset"):
        build_from(tmp_path, KB, ["Ulm is in Germany."], out=tmp_path)


@pytest.mark.slow
def test_rows_do_not_depend_on_workers_or_order_but_on_the_seed(sample, dataset, tmp_path):
    def shuffled(path):
        lines = Path(path).read_text(encoding="utf-8").splitlines()
        return write_lines(tmp_path / Path(path).name, random.Random(0).sample(lines, len(lines)))

    text = [f"{source[:2].upper()}={shuffled(source[3:])}" for source in reversed(sample["text"])]
    again = sample | {"text": text, "kb": [shuffled(sample["kb"][0])], "workers": 2, "out": tmp_path / "it's [1]?"}
    assert build(BuildSettings(**again)).content_hash == StoredDataset(dataset).record.content_hash
    assert build(BuildSettings(**again, seed=1)).content_hash != StoredDataset(dataset).record.content_hash


def test_real_text_and_dbpedia_with_spacy(shared, spacy_models, tmp_path):
    names = {"en": "wiki_03.bz2", "de": "wiki_03.bz2", "es": "wikineural.txt.gz", "fr": "piaf.jsonl.gz"}
    text = [f"{language}={shared / 'corpus/text' / language / name}" for language, name in names.items()]
    record = build(BuildSettings(text=text, kb=shared / "corpus/kb", min_bags=2, out=tmp_path / "disrex"))
    assert record.languages == ["de", "en", "es", "fr"] and {"capital", "country"} <= set(record.relations)
    assert record.funnel["kb"]["entities"] == pytest.approx(64_385, rel=0.001)
    for sizes in record.counts.values():
        positive, bags = (sum(size[key] for size in sizes.values()) for key in ("positive", "bags"))
        assert positive / bags == pytest.approx(0.3, abs=0.02)
    rows = all_rows(StoredDataset(tmp_path / "disrex"))
    spellings = {(row["head_id"], head) for row in rows for head, _ in mentions(row)}
    assert len(spellings) > len(dict(spellings)) + 10  # fused entities go by other names in other languages
