import json

import pytest
from corpus import all_rows, facts, mentions, write_lines

from disrex.common.errors import UserError
from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset

ULM, GERMANY = {"id": "Q3012", "name": "Ulm"}, {"id": "Q183", "name": "Germany"}
CHARACTERS = {
    "text": "Ulm is in Germany .",
    "h": ULM | {"pos": [0, 3]},
    "t": GERMANY | {"pos": [10, 17]},
    "relation": "country",
}
TOKENS = {
    "token": CHARACTERS["text"].split(),
    "h": ULM | {"pos": [0, 1]},
    "t": GERMANY | {"pos": [3, 4]},
    "relation": "country",
}


def imported(folder, lines=None, **settings):
    if lines:
        settings["train"] = write_lines(folder / "a.txt", [x if isinstance(x, str) else json.dumps(x) for x in lines])
    import_dataset(ImportSettings(out=folder / "disrex", **settings))
    return StoredDataset(folder / "disrex")


@pytest.mark.parametrize("line", [CHARACTERS, TOKENS, repr(TOKENS), TOKENS | {"h": ULM | {"pos": [0.0, 1.0]}}])
def test_token_and_character_offsets_agree(tmp_path, line):
    dataset = imported(tmp_path, [line], language="English")
    [row] = all_rows(dataset)
    assert row["sentences"] == [
        {"text": "Ulm is in Germany .", "language": "en", "head": [0, 3], "tail": [10, 17], "source": "a.txt"}
    ]
    assert (row["head_id"], row["split"], dataset.record.text_form) == ("Q3012", "train", "original")


def test_repeated_lines_become_one_multi_label_bag(tmp_path):
    dataset = imported(tmp_path, [TOKENS | {"relation": name} for name in ("country", "http://a.org/area", "NA")])
    assert facts(dataset) == {("Ulm", "Germany"): ["area", "country"]}
    assert len(all_rows(dataset)[0]["sentences"]) == 1
    assert dataset.record.relation_iris == {"area": "http://a.org/area"}


def test_sentences_without_ids_are_bags_of_one(tmp_path):
    line = CHARACTERS | {"h": {"pos": [0, 3]}, "t": {"pos": [10, 17]}}
    rows = all_rows(imported(tmp_path, [line, line | {"text": "Ulm is of Germany !", "relation": "no_relation"}]))
    assert [(row["head_name"], row["relations"]) for row in rows] == [("Ulm", [1]), ("Ulm", [0])]


def test_a_line_is_never_run(tmp_path):
    with pytest.raises(UserError, match="line 1"):
        imported(tmp_path, [f"{{'text': open({str(tmp_path / 'ran')!r}, 'w')}}"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"t": TOKENS["t"]}, "counts tokens"),
        ({"t": GERMANY | {"pos": [10, 16]}}, "must be exclusive"),
        ({"t": GERMANY | {"pos": [10, 99]}}, "no span of 19 characters"),
        ({"text": "Ulm is i\u0308n Germany ."}, "decomposed accents"),
        ({"text": "Ulm is in Germany \ud83d"}, "half of a character"),
        ({"h": None}, '"h" must be'),
        ({"relation": 3}, '"relation" must be'),
        ({"language": "???"}, "not a language"),
    ],
)
def test_an_invalid_line_is_named_or_on_request_skipped(tmp_path, change, message):
    lines = [CHARACTERS, "", CHARACTERS | change]
    with pytest.raises(UserError, match=f"a.txt, line 3: .*{message}"):
        imported(tmp_path, lines)
    assert imported(tmp_path, lines, skip_invalid=True).record.funnel == {"lines": {"read": 1, "skipped: invalid": 1}}


def test_an_unsplit_source_is_split_by_pair_and_takes_its_language_from_its_name(tmp_path):
    lines = [json.dumps(TOKENS | {"h": TOKENS["h"] | {"id": f"Q{i}"}}) for i in range(60)]
    (tmp_path / "release").mkdir()
    for name in ("english.txt", "german.txt"):
        write_lines(tmp_path / "release" / name, lines)
    dataset = imported(tmp_path, source=tmp_path / "release")
    assert dataset.splits == ["train", "validation", "test"] and dataset.record.hashed_splits
    assert [[s["language"] for s in row["sentences"]] for row in all_rows(dataset)] == [["de", "en"]] * 60


def test_folders_name_splits_and_no_file_goes_to_two(tmp_path):
    source = tmp_path / "data"
    for split in ("train", "test"):
        (source / split).mkdir(parents=True)
        part = write_lines(source / split / "part0.jsonl", [json.dumps(TOKENS | {"h": TOKENS["h"] | {"id": split}})])
    assert [(row["head_id"], row["split"]) for row in all_rows(imported(tmp_path, source=source))] == [
        ("train", "train"),
        ("test", "test"),
    ]
    assert imported(tmp_path, source=source, validation=source / "train/../test").splits == ["train", "validation"]
    with pytest.raises(UserError, match="two splits"):
        imported(tmp_path, train=part, test=source / "train/../test")
    with pytest.raises(UserError, match="could be test or train"):
        imported(tmp_path, source=part.rename(source / "train_and_test.txt"))


def test_the_releases_own_lines(shared, tmp_path):
    dataset = imported(tmp_path, test=shared / "labelled/disrex-examples/readme_examples.txt", language="en")
    assert dataset.record.text_form == "release"
    assert facts(dataset)["joseph stalin", "the soviet union"] == ["country", "deathPlace"]
    assert mentions(all_rows(dataset)[0]) == [("steuart smith", "eagles")]


def test_wiki4_has_its_published_counts(shared, tmp_path):
    record = imported(tmp_path, source=shared / "wiki4").record
    assert len(record.relations) == 28 and not record.hashed_splits
    assert record.counts["all"] == {
        "train": {"bags": 13_164, "positive": 3_487, "sentences": 32_987},
        "validation": {"bags": 1_865, "positive": 476, "sentences": 4_677},
        "test": {"bags": 3_813, "positive": 1_055, "sentences": 9_470},
    }
