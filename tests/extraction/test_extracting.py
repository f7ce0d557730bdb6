import csv
import json

import pytest
from tiny import sentence

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.dataset_script import StoredDataset
from disrex.dataset_script.kb.iris import entity_iri, resource_of
from disrex.extraction import Extractor, ExtractSettings, extract, extract_to_file
from disrex.modeling import BagRelationModel

pytestmark = pytest.mark.slow

ENGLISH = ["Ulm is a city in Germany. Ulm is a city in Germany.", "In May, =SUM(A1) left Atlantis."]
GERMAN = "Ulm liegt in Deutschland."
KB = "head,relation,tail,tail_aliases\nUlm,country,Germany,Deutschland\nBonn,country,Germany,\n"


@pytest.fixture
def options(trained, ruler, tmp_path):
    """Every cell is a fact at this threshold."""
    (tmp_path / "en.txt").write_text("\n".join(ENGLISH))
    (tmp_path / "de.jsonl").write_text(json.dumps({"text": GERMAN, "title": "Ulm"}))
    (tmp_path / "kb.csv").write_text(KB)
    text = [f"en={tmp_path / 'en.txt'}", f"de={tmp_path / 'de.jsonl'}"]
    ner = [f"en={ruler}", f"de={ruler}"]
    return {"model": trained, "text": text, "kb": [tmp_path / "kb.csv"], "ner": ner, "threshold": 0.0, "workers": 1}


def by_triple(facts):
    return {(fact["head"], fact["relation"], fact["tail"]): fact for fact in facts}


def test_pairs_are_pooled_across_languages_and_scored_both_ways(options, trained):
    facts = by_triple(extract(ExtractSettings(**options)))
    pairs = {("Ulm", "Germany"), ("Germany", "Ulm"), ("=SUM(A1)", "Atlantis"), ("Atlantis", "=SUM(A1)")}
    assert {(head, tail) for head, _, tail in facts} == pairs and len(facts) == 16
    assert [triple for triple, fact in facts.items() if fact["known"]] == [("Ulm", "country", "Germany")]
    assert facts["Atlantis", "country", "=SUM(A1)"]["head_id"] is None

    bag = [sentence(GERMAN, "Deutschland", "Ulm", "de"), sentence("Ulm is a city in Germany.", "Germany", "Ulm")]
    [expected], fact = (
        BagRelationModel.from_pretrained(trained).predict([{"sentences": bag}]),
        facts["Germany", "capital", "Ulm"],
    )
    assert fact["score"] == pytest.approx(expected["scores"]["capital"], abs=5e-3)
    german, english = sorted(fact["evidence"], key=lambda found: found["language"])
    assert german == bag[0] | {"source": "Ulm", "weight": pytest.approx(1 - english["weight"])}
    assert english["source"] == "en.txt"


def test_strings_give_the_facts_of_files(options):
    extractor = Extractor(
        options["model"], ["EN", "german"], **{key: options[key] for key in ("kb", "ner", "threshold")}
    )
    facts, from_files = extractor({"en": ENGLISH, "de": GERMAN}), by_triple(extract(ExtractSettings(**options)))
    assert [fact["score"] for fact in facts] == sorted((fact["score"] for fact in from_files.values()), reverse=True)
    assert by_triple(facts).keys() == from_files.keys() and extractor({"en": "Nothing here."}) == []
    with pytest.raises(UserError, match="Name the language"):
        extractor(GERMAN)


def test_without_a_kb_names_stand_for_themselves(options):
    facts = by_triple(extract(ExtractSettings(**options | {"kb": ()})))
    assert len(facts) == 24 and {fact["known"] for fact in facts.values()} == {None}
    assert len(list(extract(ExtractSettings(**options, linked_only=True)))) == 8


def test_the_default_finds_the_samples_facts_in_their_direction(trained, sample, dataset, capsys):
    assert (
        main(["extract", str(trained), "--text", *sample["text"], "--kb", str(sample["kb"][0]), "--ner", "none"]) == 0
    )
    facts = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert sum(fact["known"] for fact in facts) > max(0.7 * len(facts), 0.6 * StoredDataset(dataset).positives("train"))


@pytest.mark.parametrize("name", ["Q5", "Siemens https://www.siemens.de", "100% <b>", "urn:x"])
def test_a_new_entitys_name_is_never_taken_for_an_id(name):
    iri = entity_iri(None, name).value
    assert iri.startswith("urn:disrex:new:") and resource_of(iri) not in ("Q5", "urn:x")
    assert resource_of(entity_iri(name, "its name").value) == name


def test_csv_is_safe_in_a_spreadsheet(options, tmp_path):
    extract_to_file(ExtractSettings(**options, out=tmp_path / "facts.csv"))
    with (tmp_path / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 16 and "'=SUM(A1)" in {row["head"] for row in rows}
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())


@pytest.mark.parametrize("suffix", ["csv", "nt"])
def test_kb_reads_the_output_back_beside_the_first_kb(options, tmp_path, suffix):
    out = tmp_path / f"facts.{suffix}"
    extract_to_file(ExtractSettings(**options, out=out))
    again = list(extract(ExtractSettings(**options | {"kb": [*options["kb"], out]})))
    assert len(again) == 16 and all(fact["known"] for fact in again)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "nt"])
def test_an_input_is_refused_and_another_file_is_kept(options, tmp_path, suffix):
    settings = ExtractSettings(**options, out=(out := tmp_path / f"facts.{suffix}"))
    extract_to_file(settings)
    first = out.read_bytes()
    extract_to_file(settings)
    assert out.read_bytes() == first
    with pytest.raises(UserError, match="is also an input"):
        extract_to_file(ExtractSettings(**options | {"kb": [out]}, out=out))
    out.write_text("head,relation,tail\n")
    extract_to_file(settings)
    assert [path.read_text() for path in tmp_path.glob("facts.earlier-*")] == ["head,relation,tail\n"]


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "nt", "graphml", "html"])
def test_an_extraction_can_stand_among_its_text(options, tmp_path, suffix):
    (folder := tmp_path / "news").mkdir()
    (tmp_path / "en.txt").rename(folder / "en.txt")
    out = folder / f"found.{suffix}"
    settings = ExtractSettings(**options | {"text": [f"en={folder}", options["text"][1]]}, out=out)
    extract_to_file(settings)
    extract_to_file(settings)
    assert sorted(path.name for path in folder.iterdir()) == ["en.txt", out.name]


@pytest.mark.parametrize("source", ["news", "news/b.jsonl"])
def test_a_file_of_the_text_is_no_output(options, tmp_path, source):
    (folder := tmp_path / "news").mkdir()
    for name in ("a.jsonl", "b.jsonl"):
        (folder / name).write_text('{"text": "Ulm is in Germany."}\n')
    with pytest.raises(UserError, match="is also an input"):
        extract_to_file(
            ExtractSettings(
                **options | {"text": [f"en={tmp_path / source}", options["text"][1]]}, out=folder / "b.jsonl"
            )
        )
    assert [path.read_text() for path in folder.iterdir()] == ['{"text": "Ulm is in Germany."}\n'] * 2


def test_a_fact_is_known_however_the_kb_spells_its_relation(options, tmp_path):
    (tmp_path / "kb.csv").write_text(KB.replace("country", "Country"))
    assert by_triple(extract(ExtractSettings(**options)))["Ulm", "country", "Germany"]["known"]


def test_a_stopped_extraction_resumes_to_the_same_file(options, tmp_path, monkeypatch):
    monkeypatch.setattr("disrex.extraction.scoring._SENTENCES_AT_ONCE", 1)
    predict, calls = BagRelationModel.predict, []

    def counted(*arguments, **options):
        calls.append(None)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return predict(*arguments, **options)

    extract_to_file(ExtractSettings(**options, out=tmp_path / "whole.csv"))
    before = set(tmp_path.iterdir())
    monkeypatch.setattr(BagRelationModel, "predict", counted)
    settings = ExtractSettings(**options, out=(out := tmp_path / "resumed.csv"))
    with pytest.raises(KeyboardInterrupt):
        extract_to_file(settings)
    assert not out.exists()
    extract_to_file(settings)
    assert len(calls) == 3 and out.read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert set(tmp_path.iterdir()) == before | {out}


def test_a_file_is_ranked_and_another_runs_is_kept(options, tmp_path):
    extract_to_file(ExtractSettings(**options, out=(out := tmp_path / "facts.jsonl")))
    first = out.read_text()
    scores = [json.loads(line)["score"] for line in first.splitlines()]
    assert scores == sorted((fact["score"] for fact in extract(ExtractSettings(**options))), reverse=True)
    extract_to_file(ExtractSettings(**options, out=out, linked_only=True))
    assert (tmp_path / "facts.earlier-1.jsonl").read_text() == first != out.read_text()


def test_python_takes_what_people_would_pass_or_says_why_not(options, tmp_path):
    by_language = dict(source.split("=") for source in options["text"])
    assert len(list(extract(ExtractSettings(**options | {"text": by_language})))) == 16
    with pytest.raises(UserError, match="extract_to_file"):
        extract(ExtractSettings(**options, out="facts.csv"))
    extractor = Extractor(options["model"], "en", ner=options["ner"][0])
    for mistake in (tmp_path, [None], b"Ulm"):
        with pytest.raises(UserError, match="A document is a string"):
            extractor(mistake)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kb": (), "ner": ["none"]}, "needs a --kb"),
        ({"min_precision": 0.9}, "not both"),
        ({"threshold": 90}, "from 0 to 1"),
        ({"out": "facts.xlsx"}, "must end in"),
        ({"text": ["en=nowhere"]}, "No files found"),
    ],
)
def test_a_mistake_gets_a_message(options, change, message):
    with pytest.raises(UserError, match=message):
        extract_to_file(ExtractSettings(**options | change))
