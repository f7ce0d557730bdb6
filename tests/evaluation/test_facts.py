import json
import runpy

import pytest

from disrex.cli.main import main
from disrex.common.errors import UserError
from disrex.evaluation import evaluate_facts

ENTITIES = [["Ada Lovelace", "Lovelace"], ["London"], ["the United Kingdom", "UK"], ["Paris"]]
DOCUMENT = {
    "entities": [{"id": names[0], "names": names} for names in ENTITIES],
    "facts": [[0, "birthPlace", 1], [1, "country", 2], [0, "nationality", 2]],
}
TABLE = """head,relation,tail,head_aliases,tail_aliases
Ada Lovelace,birthPlace,London,Lovelace,
London,country,the United Kingdom,,UK
Ada Lovelace,nationality,the United Kingdom,,
"""
FOUND = [
    {"head": "Countess", "relation": "birth place", "tail": "LONDON", "score": 0.9}
    | {"evidence": [{"text": "Lovelace of London", "head": [0, 8], "tail": [12, 18]}]},
    {"head": "Ada Lovelace", "relation": "birthPlace", "tail": "London", "score": 0.8},
    {"head": "London", "relation": "country", "tail": "United Kingdom", "score": 0.7},
    {"head": "U.K.", "relation": "country", "tail": "London", "score": 0.6},
    {"head": "Lovelace", "relation": "country", "tail": "UK", "score": 0.5},
    {"head": "London", "relation": "country", "tail": "Lovelace", "score": 0.4},
    {"head": "April", "relation": "country", "tail": "UK", "score": 0.3},
]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("gold", ["documents.jsonl", "facts.csv"])
def test_each_fact_is_right_or_one_kind_of_mistake(tmp_path, gold):
    write(tmp_path / "documents.jsonl", [DOCUMENT, DOCUMENT])
    (tmp_path / "facts.csv").write_text(TABLE)
    results = evaluate_facts(write(tmp_path / "found.jsonl", FOUND[::-1]), tmp_path / gold)
    assert [results[key] for key in ("precision", "recall", "f1", "ap")] == pytest.approx([2 / 7, 2 / 3, 0.4, 5 / 9])
    assert {name: (row["gold"], row["facts"], row["recall"]) for name, row in results["relations"].items()} == {
        "birthPlace": (1, 2, 1), "country": (1, 5, 1), "nationality": (1, 0, 0),
    }  # fmt: skip
    assert {kind: [fact.get("score") for fact in found["examples"]] for kind, found in results["mistakes"].items()} == {
        "repeated": [0.8], "reversed": [0.6], "wrong_relation": [0.5], "unrelated": [0.4], "unknown_entity": [0.3],
        "missed": [None],
    }  # fmt: skip


def test_the_command_reads_what_extract_writes_in_either_format(reading, sample, tmp_path, capsys):
    printed = []
    for name in ("found.jsonl", "found.csv"):
        assert main(["extract", str(reading), "--text", sample["text"][0], "--out", str(tmp_path / name)]) == 0
        assert main(["evaluate", str(tmp_path / name), "--gold", str(sample["kb"][0]), "--json"]) == 0
        printed.append(json.loads(capsys.readouterr().out))
    assert printed[0]["f1"] == printed[1]["f1"] > 0.5
    assert main(["evaluate", str(tmp_path / "found.csv"), "--gold", str(sample["kb"][0])]) == 0
    assert f"F1 {printed[0]['f1']:.3f}" in capsys.readouterr().out.splitlines()[-1]


@pytest.mark.parametrize(
    ("found", "gold", "message"),
    [
        ([{"head": "Ulm"}], [DOCUMENT], "found.jsonl, line 1: expected head, relation, tail"),
        (FOUND, [DOCUMENT | {"facts": [[0, "country", 9]]}], "gold.jsonl, line 1: expected"),
        (FOUND, [{"text": "Ulm"}], "gold.jsonl, line 1: expected"),
        (FOUND, [{"entities": [{"id": "T1", "names": [name]}], "facts": []} for name in "ab"], "id T1 names another"),
        (FOUND, [DOCUMENT | {"facts": []}], "holds no facts"),
    ],
)
def test_a_faulty_file_is_named(tmp_path, found, gold, message):
    with pytest.raises(UserError, match=message):
        evaluate_facts(write(tmp_path / "found.jsonl", found), write(tmp_path / "gold.jsonl", gold))


def test_it_agrees_with_an_independent_scorer_on_real_documents(shared, tmp_path):
    from disrex.common.json_lines import read_json_lines

    gold = shared / "documents/news-ru/dev.jsonl.gz"
    documents = [document for _, document in read_json_lines(gold)]
    facts = [
        {"head": d["entities"][h]["names"][-1], "relation": relation, "tail": d["entities"][t - n % 2]["names"][0]}
        | {"score": (7 * n + len(d["text"])) % 100 / 100}
        for d in documents
        for n, (h, relation, t) in enumerate(d["facts"])
    ]
    theirs = runpy.run_path(shared.parent / "score_facts.py")["score"](documents, facts)
    ours = evaluate_facts(write(tmp_path / "found.jsonl", facts), gold)
    assert 0.2 < theirs["f1"] < 0.8 and {key: ours[key] for key in theirs} == pytest.approx(theirs, abs=2e-3)


@pytest.mark.parametrize(
    "content",
    [
        "country\t<e1>Ulm</e1> is in <e2>Germany</e2>.\nOther\t<e1>Ulm</e1> is far from <e2>Spain</e2>.\n",
        "text,relation,head_start,head_end,tail_start,tail_end\nUlm is in Germany,country,0,3,10,17\n",
        "head,relation,tail,sentence\nUlm,country,Germany,A note that names neither\n",
    ],
)
def test_labelled_sentences_are_true_facts_too(tmp_path, content):
    (tmp_path / "gold.tsv").write_text(content)
    found = write(tmp_path / "found.jsonl", [{"head": "Ulm", "relation": "country", "tail": "Germany"}])
    results = evaluate_facts(found, tmp_path / "gold.tsv")
    assert (results["gold"], results["f1"]) == (1, 1)
