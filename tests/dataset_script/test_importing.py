import json

import pytest
from corpus import all_rows, facts, mentions, write_lines
from datasets import load_dataset
from huggingface_hub import DatasetCard

from disrex.common.errors import UserError
from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset
from disrex.dataset_script.importers import import_bags
from disrex.dataset_script.importers.archives import Unpacker
from disrex.dataset_script.importers.import_inputs import find_inputs
from disrex.dataset_script.storage.releases import RELX_DISTANT_RELATIONS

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


def test_a_label_is_one_however_it_is_typed(tmp_path):
    dataset = imported(tmp_path, [TOKENS | {"relation": name} for name in ("Né\xa0à", "né à", "ne\u0301 à")])
    assert dataset.record.relations == ["NA", "né à"]


def test_sentences_without_ids_are_bags_of_one(tmp_path):
    line = CHARACTERS | {"h": {"pos": [0, 3]}, "t": {"pos": [10, 17]}}
    rows = all_rows(imported(tmp_path, [line, line | {"text": "Ulm is of Germany !", "relation": "no_relation"}]))
    assert [(row["head_name"], row["relations"]) for row in rows] == [("Ulm", [1]), ("Ulm", [0])]


def test_an_unknown_format_lists_the_known_ones_and_the_option_names_one(tmp_path):
    lines = ["3\t<e1>Ulm</e1> is in <e2>Germany</e2>."]
    with pytest.raises(UserError, match=r"a\.txt is in none of .*brat.*tacred.*--format") as raised:
        imported(tmp_path, ['{"words": ["Ulm"]}'])
    assert "--skip-invalid" not in str(raised.value)
    assert facts(imported(tmp_path, lines, format="label-first")) == {("Ulm", "Germany"): ["3"]}


def test_a_list_of_labels_is_passed_over_but_not_data_under_its_name(tmp_path):
    write_lines(tmp_path / "label.txt", ["country", "Other"])
    write_lines(tmp_path / "labels.txt", [json.dumps(TOKENS)])
    assert imported(tmp_path, train=tmp_path / "*.txt").record.funnel == {"lines": {"read": 1}}


def test_an_item_of_an_array_on_one_line_is_named(tmp_path):
    with pytest.raises(UserError, match="line 1, item 3: the tail"):
        imported(tmp_path, [[CHARACTERS, CHARACTERS, CHARACTERS | {"t": TOKENS["t"]}]])


def test_a_dataset_needs_no_import(tmp_path, dataset):
    with pytest.raises(UserError, match="a disrex dataset already"):
        imported(tmp_path, source=dataset)


def test_a_line_is_never_run(tmp_path):
    with pytest.raises(UserError, match="line 1"):
        imported(tmp_path, [f"{{'text': open({str(tmp_path / 'ran')!r}, 'w')}}"], format="opennre")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"t": TOKENS["t"]}, "not its name 'Germany'"),
        ({"t": GERMANY | {"pos": [10, 16]}}, "marks 'German'"),
        ({"t": GERMANY | {"pos": [10, 99]}}, "no span of 19 characters"),
        ({"text": "Ulm is 𝐢n Germany . ", "t": GERMANY | {"pos": [11, 18]}}, "bytes or UTF-16"),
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


def test_a_file_without_a_valid_line_is_skipped_on_request_unless_all_are(tmp_path):
    source = tmp_path / "data"
    source.mkdir()
    write_lines(source / "notes.txt", ["[to do]"])
    (source / "empty.txt").touch()
    with pytest.raises(UserError, match="no valid line"):
        imported(tmp_path, source=source, skip_invalid=True)
    write_lines(source / "a.txt", [json.dumps(TOKENS)])
    with pytest.raises(UserError, match=r"empty\.txt holds no sentence|notes\.txt is in none"):
        imported(tmp_path, source=source)
    assert imported(tmp_path, source=source, skip_invalid=True).record.funnel["lines"] == {
        "read": 1,
        "skipped: files without a valid line": 2,
    }


@pytest.mark.parametrize(
    ("names", "option", "languages"),
    [
        (["RELX_de.txt", "a.fr.jsonl", "es/a.txt", "my_data.txt", "part_2.txt"], None, "de fr es und und"),
        (["a.txt", "RELX_de.txt"], "English", "en de"),
        (["Deutsch.txt", "franc\u0327ais_2.txt", "espanol.txt"], "en", "de fr es"),
        (["a_it.txt", "b_it.txt"], "en", "en en"),
    ],
)
def test_names_give_languages(tmp_path, names, option, languages):
    (tmp_path / "es").mkdir()
    paths = [write_lines(tmp_path / name, ["{}"]) for name in names]
    files = find_inputs(ImportSettings(source=tmp_path, language=option), paths, Unpacker(tmp_path))
    assert [file.language for file in files] == languages.split()


@pytest.mark.parametrize(("limit", "message"), [("MAX_BAG_SENTENCES", "2 sentences"), ("MAX_RELATIONS", "2 distinct")])
def test_limits(tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(import_bags, limit, 1)
    with pytest.raises(UserError, match=message):
        imported(tmp_path, [CHARACTERS, CHARACTERS | {"text": "Ulm is of Germany !", "relation": "area"}])
    assert not (tmp_path / "disrex").exists()


def test_tagged_rows_are_never_merged(tmp_path):
    record = ['1\t"<e1>Ulm</e1> is in <e2>Germany</e2>."', "has(e2,e1)", ""]
    dataset = imported(tmp_path, [*record, *record, record[0], "has(e1,e2)", record[0], "Other"])
    assert dataset.record.relations == ["NA", "has(e1,e2)", "has(e2,e1)"]
    assert [(row["head_name"], row["relations"]) for row in all_rows(dataset)] == [("Ulm", [n]) for n in (2, 2, 1, 0)]
    assert dataset.record.inverse_relations == [["has(e1,e2)", "has(e2,e1)"]]


def test_the_card_has_features_licence_and_credit(tmp_path):
    line = TOKENS | {"relation": "http://dbpedia.org/ontology/country"}
    folder = imported(tmp_path, [line], language="no", license="mit", credit="<b>Our lab</b>").folder
    card = DatasetCard.load(folder / "README.md")
    assert card.data.license == "mit" and [info["config_name"] for info in card.data.dataset_info] == ["all", "no"]
    assert r"Credit: \<b\>Our lab" in card.text and "| DBpedia |" in card.text and "Wikipedia" not in card.text
    assert "| country | 1 | 1 |" in card.text
    assert load_dataset(str(folder), "no")["train"].features["relations"].feature.names == ["NA", "country"]


def test_kbp37_and_relx_keep_every_row(shared, tmp_path):
    labelled = shared / "labelled"
    record = imported(tmp_path, validation=labelled / "kbp37/dev.txt.gz", test=labelled / "relx", language="en").record
    assert record.counts["all"]["validation"] == {"bags": 1_724, "positive": 1_514, "sentences": 1_724}
    assert {language: record.counts[language]["test"]["bags"] for language in record.languages} == dict.fromkeys(
        ["de", "en", "es", "fr", "tr"], 502
    )
    assert len(record.relations) == 37 and "org:founded_by(e1,e2)" in record.relations


def test_relx_distants_sample(shared, tmp_path):
    dataset = imported(tmp_path, source=shared / "labelled/relx-distant-sample")
    record, rows = dataset.record, all_rows(dataset)
    assert len(rows) == 522 and all(0 not in row["relations"] for row in rows)
    assert record.relations[0] == "NA" and set(record.relations[1:]) == RELX_DISTANT_RELATIONS
    assert facts(dataset)["Maggi", "Nestlé"] == ["P127"] and "release" not in record.settings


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


def test_gids_has_its_published_counts(shared, tmp_path):
    record = imported(tmp_path, source=shared / "labelled/gids/dev.tsv.gz").record
    assert record.counts["all"] == {"validation": {"bags": 1_082, "positive": 816, "sentences": 1_864}}
