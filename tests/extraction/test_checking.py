"""`extract --check`."""

import shutil

import pytest
from teachers import Doubter

from disrex.common.errors import UserError
from disrex.common.statements import TEACHER
from disrex.evaluation.teacher import Question, Teacher
from disrex.extraction import Extractor
from disrex.extraction.calibration import _same_count
from disrex.extraction.checker import question_about
from disrex.modeling import ModelInputError
from disrex.modeling.facts import Finding

pytestmark = pytest.mark.slow

TEXTS = ["Ulm is a town in Germany.", "Karl Marx died in London."]


@pytest.fixture
def teacher(monkeypatch, tmp_path):
    return Doubter(monkeypatch, tmp_path / "teacher", "died")


def scores(extractor):
    facts = extractor(TEXTS)
    assert [fact["score"] for fact in facts] == sorted((fact["score"] for fact in facts), reverse=True)
    return {(fact["head"], fact["relation"], fact["tail"]): fact["score"] for fact in facts}


@pytest.mark.parametrize("kind", ["reading", "trained"])
def test_a_verdict_raises_or_lowers_a_score(request, kind, teacher, sample):
    model, options = request.getfixturevalue(kind), {"kb": sample["kb"], "ner": "none", "threshold": 1e-3}
    alone = scores(Extractor(model, "en", **options))
    checked = scores(Extractor(model, "en", **options, check=True, teacher=teacher.folder))
    believed, denied = ("Ulm", "country", "Germany"), ("Karl Marx", "deathPlace", "London")
    assert checked[believed] > alone[believed] and checked.get(denied, 0) < alone[denied]
    assert "Karl Marx died in London." in teacher.claims


@pytest.mark.parametrize("kind", ["reading", "trained"])
def test_the_threshold_is_set_on_validation_once(request, kind, teacher, sample, monkeypatch):
    model, options = request.getfixturevalue(kind), {"kb": sample["kb"], "ner": "none"}
    first = Extractor(model, "en", **options, check=True, teacher=teacher.folder)
    assert teacher.claims and first.threshold != Extractor(model, "en", **options).threshold
    monkeypatch.setattr("disrex.extraction.calibration._dataset_of", None)
    assert Extractor(model, "en", **options, check=True, teacher=teacher.folder).threshold == first.threshold


def test_a_model_without_its_dataset_keeps_its_threshold(reading, dataset, teacher, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("disrex.dataset_script.storage.dataset_places._note", lambda _: tmp_path / "nowhere")
    options = {"check": True, "teacher": teacher.folder}
    own = Extractor(reading, "en").threshold
    assert Extractor(reading, "en", **options).threshold == own and "--dataset" in caplog.text
    with pytest.raises(UserError, match="--dataset"):
        Extractor(reading, "en", **options, min_precision=0.5)
    moved = shutil.copytree(dataset, tmp_path / "moved")
    assert Extractor(reading, "en", **options, dataset=moved).threshold != own


def test_the_users_statement_is_the_one_checked(reading, teacher, tmp_path):
    (tmp_path / "words.toml").write_text('deathPlace = "The grave of {head} is in {tail}"')
    Extractor(reading, "en", check=True, teacher=teacher.folder, statements=tmp_path / "words.toml", threshold=0.1)(
        TEXTS
    )
    assert "The grave of Karl Marx is in London." in teacher.claims


def test_the_teacher_reads_only_the_sentences_with_the_two_names():
    text = "Ann was a painter. It rained a lot. Nobody came. She died in Ulm."
    evidence = {"text": text, "language": "en", "head": [0, 3], "tail": [61, 64]}
    assert question_about(evidence, "deathPlace") == ("Ann was a painter. She died in Ulm.", "Ann", "deathPlace", "Ulm")


def test_answers_are_cached_and_a_damaged_cache_is_redone(teacher):
    question, statements = (
        Question("Ann died in Ulm.", "Ann", "deathPlace", "Ulm"),
        {"deathPlace": "{head} died, {tail}"},
    )
    for _ in range(2):
        assert Teacher(teacher.folder, statements).margins([question, question]).tolist() == [-6, -6]
    assert len(teacher.claims) == 1
    Teacher(teacher.folder, statements)._answers.write_bytes(b"damaged" * 1000)
    assert Teacher(teacher.folder, statements).margins([question]).tolist() == [-6] and len(teacher.claims) == 2


def test_the_real_teacher_tells_a_statement_from_its_denial():
    texts = [
        "Anna wurde nicht in Ulm geboren, sondern weit weg am Meer.",
        "Anna wurde in Ulm geboren.",
        "Anna aime Ulm.",
    ]
    questions = [Question(text, "Anna", "birthPlace", "Ulm") for text in texts]
    denied, stated, brushed = Teacher(TEACHER, {"birthPlace": "{head} was born in {tail}"}).margins(questions)
    assert stated > 3 and denied < 0 and brushed < 0


def test_an_encoder_is_no_teacher(encoders):
    with pytest.raises(ModelInputError, match="not an entailment model"):
        Teacher(encoders("bert"), {}).load()


def test_the_default_threshold_keeps_as_many_validation_findings():
    def findings(*scores):
        return [Finding((-1, "a"), "r", (-1, "b"), score, []) for score in scores]

    assert _same_count(findings(0.9, 0.6, 0.2), findings(0.1, 0.8, 0.4), threshold=0.5) == 0.4
