import json
import random

import pytest
from corpus import all_rows, facts, mentions

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.dataset_script import ImportSettings, StoredDataset, import_dataset
from disrex.dataset_script.importers import brat, document_passages, records
from disrex.evaluation import evaluate_facts

TEXT = "Ana Brel lives in Bath . Bath is old ."
TOKENS = TEXT.split()
ANN = "T1\tPER 0 8\tAna Brel\nT2\tLOC 18 22\tBath\nT3\tLOC 25 29\tBath\nR1\tlivesIn Arg1:T1 Arg2:T2\t\n"
SPANS = [{"start": a, "end": b, "label": kind} for a, b, kind in ((0, 8, "PER"), (18, 22, "LOC"), (25, 29, "LOC"))]
PRODIGY = {
    "text": TEXT,
    "spans": SPANS,
    "relations": [{"head_span": SPANS[0], "child_span": SPANS[1], "label": "livesIn"}],
    "answer": "accept",
}
DOCRED = {
    "sents": [TOKENS[:6], TOKENS[6:]],
    "vertexSet": [
        [{"name": "Ana Brel", "sent_id": 0, "pos": [0, 2], "type": "PER"}],
        [{"name": "Bath", "sent_id": n, "pos": pos, "type": "LOC"} for n, pos in ((0, [4, 5]), (1, [0, 1]))],
    ],
    "labels": [{"h": 0, "t": 1, "r": "livesIn"}],
}
SPERT = {
    "tokens": TOKENS,
    "entities": [{"start": a, "end": b, "type": kind} for a, b, kind in ((0, 2, "PER"), (4, 5, "LOC"), (6, 7, "LOC"))],
    "relations": [{"type": "livesIn", "head": 0, "tail": 1}],
}
OWN = {
    "text": TEXT,
    "entities": [{"type": "PER", "mentions": [[0, 8]]}, {"type": "LOC", "mentions": [[18, 22], [25, 29]]}],
    "facts": [[0, "livesIn", 1]],
}
PUBTATOR = (
    "7|t|Ana Brel lives in Bath .\n7|a|Bath is old .\n7\t0\t8\tAna Brel\tPER\tP1\n7\t18\t22\tBath\tLOC\tL1\n"
    "7\t25\t29\tBath\tLOC\tL1\n7\tlivesIn\tP1\tL1\n"
)
FILES = {
    "brat": {"a.txt": TEXT, "a.ann": ANN, "annotation.conf": "[entities]", "later.txt": "Not yet."},
    "prodigy": {"a.jsonl": json.dumps(PRODIGY | {"answer": "reject"}) + "\n" + json.dumps(PRODIGY)},
    "docred": {"a.json": json.dumps([DOCRED]), "rel_info.json": "{}"},
    "spert": {"a.json": json.dumps([SPERT], indent=1), "a_types.json": "{}"},
    "documents": {"a.jsonl": json.dumps(OWN)},
    "pubtator": {"a.txt": PUBTATOR},
}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())
    return folder


def imported(folder, files, split="train", **settings):
    source = {split: write(folder / "in", files)}
    import_dataset(ImportSettings(**source, **settings, language="en", out=folder / "disrex"))
    return StoredDataset(folder / "disrex")


def marked(passage):
    return [[passage["text"][start:end] for start, end in entity["mentions"]] for entity in passage["entities"]]


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_passage_bags_and_true_facts(tmp_path, name):
    dataset = imported(tmp_path, FILES[name])
    [passage] = dataset.passages("train")
    assert passage["text"].split() == TOKENS and marked(passage) == [["Ana Brel"], ["Bath", "Bath"]]
    assert passage["facts"] == [{"head": 0, "relation": 1, "tail": 1}] and all(e["id"] for e in passage["entities"])
    assert facts(dataset) == {("Ana Brel", "Bath"): ["livesIn"], ("Bath", "Ana Brel"): ["NA"]}
    assert mentions(all_rows(dataset)[0]) == [("Ana Brel", "Bath")]
    assert dataset.record.relation_types == {"livesIn": [["PER"], ["LOC"]]}

    found = write(tmp_path, {"found.csv": "head,relation,tail\nAna Brel,livesIn,Bath\nBath,livesIn,Ana Brel\n"})
    scores = evaluate_facts(found / "found.csv", tmp_path / "in")
    assert (scores["precision"], scores["recall"], scores["mistakes"]["reversed"]["count"]) == (0.5, 1, 1)


@pytest.mark.parametrize(
    ("text", "start"),
    [("Zoé\r\nin Bath", 8), ("Zoé\r\nin Bath", 7), ("Zoe\u0301\nin Bath", 7), ("Zoé \xa0\u200bin Bath", 9)],
    ids=["counted with CR", "saved with CR", "decomposed", "invisible"],
)
def test_mentions_survive_saving_and_cleaning(tmp_path, text, start):
    files = {"a.txt": f"{text}, York", "a.ann": "T1\tPER 0 3\tZoé\r\n"}
    files["a.ann"] += f"T2\tLOC {start} {start + 4}\tBath\r\nT3\tLOC {start + 6} {start + 10}\tYork\r\n"
    assert marked(next(imported(tmp_path, files).passages("train"))) == [["Zoé"], ["Bath"], ["York"]]


def test_a_brat_relation_starts_at_arg1_wherever_that_stands(tmp_path):
    files = {"a.txt": TEXT, "a.ann": ANN.replace("Arg1:T1 Arg2:T2", "Arg2:T2 Arg1:T1")}
    assert facts(imported(tmp_path, files)) == {("Ana Brel", "Bath"): ["livesIn"], ("Bath", "Ana Brel"): ["NA"]}


def test_an_unknown_answer_is_not_taken_for_a_rejection(tmp_path):
    with pytest.raises(UserError, match="must be accept, reject or ignore"):
        imported(tmp_path, {"a.jsonl": json.dumps(PRODIGY | {"answer": "Accept"})})


def test_prodigys_no_rel_is_na(tmp_path):
    unrelated = {"head_span": SPANS[1], "child_span": SPANS[0], "label": "No-rel"}
    task = PRODIGY | {"relations": [*PRODIGY["relations"], unrelated]}
    assert imported(tmp_path, {"a.jsonl": json.dumps(task)}).record.relations == ["NA", "livesIn"]


def test_brats_other_lines(tmp_path):
    annotations = (
        "T1\tORG 0 4;13 20\tBath College\nT2\tORG 9 20\tUlm College\nT3\tORG 22 24\tUC\nT4\tMerge 26 32\tmerged\n"
        "*\tPartner T1 T2\nN1\tReference T2 Wikidata:Q7\tx\nN2\tReference T3 Wikidata:Q7\tx\n"
        "N3\tReference T1 Wikidata:NULL\t\nE1\tMerge:T4 Org:T1\nR1\tCause Arg1:E1 Arg2:T1\n"
        "A1\tSure E1\n#1\tNote T1\tx\n"
    )
    dataset = imported(tmp_path, {"a.txt": "Bath and Ulm College (UC) merged.", "a.ann": annotations})
    [passage] = dataset.passages("train")
    assert marked(passage) == [["Bath and Ulm College"], ["Ulm College", "UC"], ["merged"]]
    assert [entity["id"] for entity in passage["entities"][:2]] == ["Bath and Ulm College", "Wikidata:Q7"]
    assert [(fact["head"], fact["tail"]) for fact in passage["facts"]] == [(0, 1), (1, 0)]
    assert dataset.record.funnel["lines"]["skipped: events and their relations"] == 2


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": f"A {TEXT}", "a.ann": ANN}, r"a\.ann: 3 of its 3 mentions .* not its name 'Ana Brel'"),
        ({"a.txt": TEXT, "a.ann": ANN.replace("Arg2:T2", "Arg2:T9")}, "'T9', which the document lacks"),
        ({"a.txt": TEXT, "a.ann": ANN + "R2 broken"}, "line 5"),
        ({"a.ann": ANN}, r"beside them in NAME\.txt"),
        ({"a.txt": PUBTATOR.replace("Ana Brel lives", "Dr Ana Brel lives")}, "line 1: 3 of its 3 mentions"),
        ({"a.json": json.dumps([DOCRED | {"labels": [{"h": 0, "t": -1, "r": "r"}]}])}, "a fact has -1"),
        ({"a.json": json.dumps([{key: DOCRED[key] for key in ("sents", "vertexSet")}])}, 'no "labels"'),
        ({"a.json": json.dumps([SPERT | {"tokens": TOKENS[:5]}])}, "no span of 5 tokens"),
        ({"a.jsonl": json.dumps(PRODIGY | {"text": f"Dr {TEXT}"})}, "not whole words"),
        ({"a.jsonl": json.dumps({"entities": [{"names": ["Ulm"]}], "facts": []})}, 'needs its "text"'),
        ({"a.jsonl": json.dumps(OWN | {"entities": OWN["entities"][:1], "facts": []})}, "give no bag"),
    ],
)
def test_a_faulty_document_says_why(tmp_path, files, message):
    with pytest.raises(UserError, match=message):
        imported(tmp_path, files)


def test_one_slip_among_many_mentions_is_left_out_and_counted(tmp_path):
    dataset = imported(tmp_path, {"a.txt": TEXT, "a.ann": ANN + "T4\tAGE 30 32\told\n"})
    [passage] = dataset.passages("train")
    assert (marked(passage), passage["unsure"]) == ([["Ana Brel"], ["Bath", "Bath"]], [[30, 32]])
    assert dataset.record.funnel["lines"]["skipped: mentions that are not at their offsets"] == 1


def test_a_bag_has_the_mentions_between_which_its_relation_was_drawn(tmp_path):
    spert = SPERT | {"relations": [{"type": "likes", "head": 0, "tail": 2}]}
    assert all_rows(imported(tmp_path, {"a.json": json.dumps([spert])}))[0]["sentences"][0]["tail"] == [25, 29]


def test_a_relation_across_sentences_is_in_the_passage_and_in_no_bag(tmp_path):
    annotations = ANN + "T4\tAGE 33 36\told\nR2\tage Arg1:T1 Arg2:T4\n"
    dataset = imported(tmp_path, {"a.txt": TEXT, "a.ann": annotations})
    assert dataset.record.relations == ["NA", "age", "livesIn"] and ("Ana Brel", "old") not in facts(dataset)
    assert {"head": 0, "relation": 1, "tail": 2} in next(dataset.passages("train"))["facts"]


def test_a_long_document_becomes_several_passages(tmp_path):
    starts = range(0, 300 * 39, 39)
    entities = [{"mentions": [[start + a, start + b] for start in starts]} for a, b in ((0, 8), (18, 22))]
    document = OWN | {"text": " ".join([TEXT] * 300), "entities": entities}
    passages = list(imported(tmp_path, {"a.jsonl": json.dumps(document)}).passages("train"))
    assert len(passages) == 3 and all(len(passage["facts"]) == 1 for passage in passages)
    assert [name for passage in passages for name in marked(passage)[0]] == ["Ana Brel"] * 300


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (records, "MAX_RECORD", "longer than"),
        (document_passages, "MAX_SENTENCE_MENTIONS", "more than 0 mentions"),
        (brat, "MAX_ANNOTATIONS", "annotations are longer"),
        (brat, "MAX_LINKS", "more than 0 relations"),
    ],
)
def test_limits(tmp_path, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 0)
    with pytest.raises(UserError, match=message):
        imported(tmp_path, FILES["brat"])


def annotated(count, rng):
    """brat's files for made-up documents, and their facts."""
    people, towns = ["Ana", "Bo", "Cy", "Dee", "Eli", "Fay"], ["Bath", "Ulm", "York", "Graz", "Lyon", "Bern"]
    files, stated = {}, set()
    for number in range(count):
        person, (home, other) = rng.choice(people), rng.sample(towns, 2)
        verb, relation = rng.choice([("lives in", "livesIn"), ("works in", "worksIn")])
        text = f"{person} {verb} {home}. {other} is {number} miles away."
        names = enumerate([(person, "PER"), (home, "LOC"), (other, "LOC")])
        lines = [f"T{n}\t{kind} {text.index(name)} {text.index(name) + len(name)}\t{name}" for n, (name, kind) in names]
        files |= {f"test_{number}.txt": text, f"test_{number}.ann": "\n".join([*lines, f"R1\t{relation} A:T0 B:T1"])}
        stated.add((person, relation, home))
    return files, stated


@pytest.mark.slow
def test_a_model_learns_from_annotations_and_then_reads_raw_text(no_export, tmp_path, capsys):
    from tiny import write_encoder

    from disrex.training import TrainSettings, train

    files, _ = annotated(150, random.Random(0))
    dataset = imported(tmp_path, files, split="source")
    assert list(dataset.record.passage_counts) == ["train", "validation", "test"]
    splits = {(frozenset([row["head_id"], row["tail_id"]]), row["split"]) for row in all_rows(dataset)}
    assert len(splits) == len(dict(splits))

    texts = [text for name, text in files.items() if name.endswith(".txt")]
    encoder = write_encoder("bert", texts, write(tmp_path / "encoder", {}))
    settings = {"epochs": 30, "batch_size": 16, "learning_rate": 3e-3, "threads": 1}
    train(TrainSettings(dataset=dataset.folder, encoder=encoder, output_dir=tmp_path / "model", **settings))

    files, stated = annotated(8, random.Random(1))
    new, found = write(tmp_path / "new", files), str(tmp_path / "found.jsonl")
    extract = ["extract", str(tmp_path / "model"), "--text", f"en={new}/*.txt", "--precision", "fp32", "--out", found]
    assert main(extract) == 0
    capsys.readouterr()
    assert main(["evaluate", found, "--gold", str(new), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["gold"] == len(stated) and scores["f1"] > 0.7


def test_re_docred_has_its_independent_counts(shared, tmp_path):
    record = import_dataset(
        ImportSettings(source=shared / "labelled/re-docred/dev_revised.json.gz", out=tmp_path / "d")
    )
    assert record.counts["all"]["validation"]["positive"] == 6_352
    assert record.passage_counts == {"validation": {"und": {"passages": 500, "facts": 17_284}}}
