import sys

import pytest
from processes import run

from disrex.common.errors import UserError
from disrex.evaluation import EvaluateSettings, evaluate_model


def test_saved_predictions_score_as_the_model_does(trained, dataset, tmp_path):
    path = tmp_path / "saved.jsonl"
    model = evaluate_model(EvaluateSettings(trained, dataset, save_predictions=path))
    file = evaluate_model(EvaluateSettings(path, dataset))
    for key in ("auc", "micro_f1", "threshold", "languages", "relations", "intervals", "mistakes"):
        assert file[key] == model[key]
    german = evaluate_model(EvaluateSettings(path, dataset, language="de"))
    assert german["auc"] == model["languages"]["de"]["metrics"]["auc"]
    with pytest.raises(UserError, match="is also an input"):
        evaluate_model(EvaluateSettings(path, dataset, save_predictions=path))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "p.csv",
            "head_id,tail_id,relation,score\na,X,born,0.9\nb,X,http://dbpedia.org/ontology/died,0.4\nq,X,born,1\n",
        ),
        ("p.csv", "\ufeffMy system\r\nHead;Tail;Relation;Score\r\na;X;born;0,9\r\n\r\nb;X;died;0,4\r\n"),
        (
            "p.json",
            '{"head_id": "a", "tail_id": "X", "relation": "born", "score": 7}\n\n'
            '{"head_id": "b", "tail_id": "X", "scores": {"died": -2}}',
        ),
    ],
)
def test_cells_that_another_system_leaves_out_earn_no_area(small, tmp_path, name, text, caplog):
    (tmp_path / name).write_bytes(text.encode())
    results = evaluate_model(EvaluateSettings(tmp_path / name, small[1]))
    assert (results["auc"], results["precision"], results["recall"]) == (0.4, 1.0, 0.2)
    assert "no scores for 4 bags" in caplog.text
    assert evaluate_model(EvaluateSettings(tmp_path / name, small[1], threshold=-5))["recall"] == 0.4


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("p.csv", "head,tail,relation,score\na,X,born,high", "line 2: .* not 'high'"),
        ("p.csv", "head,tail,relation,score\na,X,born,nan", "line 2: .* finite number"),
        ("p.csv", "head,tail,relation,score\na,X,born,1\na,X,born,0", "line 3: a -> X already has a score"),
        ("p.csv", "head,tail,relation,score\nUlm,X,born,1", "scores no cell"),
        ("p.csv", "a,X,born,1", "needs a header row"),
        ("p.csv", "head,tail,relation,score,language\na,X,born,1,German", "Pass --language de"),
        ("p.jsonl", '{"head_id": "a", "tail_id": "X", "scores": {}, "threshold": NaN}', "line 1: .* not nan"),
        ("p.jsonl", '{"head_id": "a"}', "line 1: expected"),
    ],
)
def test_a_faulty_file_is_named(small, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        evaluate_model(EvaluateSettings(tmp_path / name, small[1]))


@pytest.mark.parametrize("option", ["report", "save_predictions"])
def test_a_file_in_the_way_is_kept(small, tmp_path, option):
    settings = EvaluateSettings(*small, **{option: tmp_path / "file"})
    for _ in range(2):
        evaluate_model(settings)
    (tmp_path / "file").write_text('{"text": "mine"}')
    evaluate_model(settings)
    assert [path.read_text() for path in tmp_path.glob("file.*")] == ['{"text": "mine"}']


def test_predictions_are_not_saved_under_another_formats_name(small, tmp_path):
    with pytest.raises(UserError, match="writes JSON Lines"):
        evaluate_model(EvaluateSettings(*small, save_predictions=tmp_path / "scores.csv"))


def test_a_file_is_scored_without_torch(small):
    code = "import sys, disrex.evaluation as e; e.evaluate_model(e.EvaluateSettings(*sys.argv[1:])); "
    code += "print('torch' in sys.modules)"
    assert run(sys.executable, "-c", code, *small).stdout.strip() == "False"
