"""`train --teach`."""

import json

import numpy as np
import pytest
from teachers import Doubter
from tiny import sentence

from disrex.common.errors import UserError
from disrex.dataset_script import StoredDataset
from disrex.extraction import Extractor
from disrex.modeling import BagRelationModel
from disrex.modeling.inputs import UNKNOWN
from disrex.training import TrainSettings, train
from disrex.training.passage_validation import PassageValidation
from disrex.training.teaching.lessons import stated_passages, taught_bags, taught_passages, taught_types
from disrex.training.teaching.pool import Pool
from disrex.training.teaching.search import search
from disrex.training.teaching.sentences import NamePair, PairedSentence, sentences_of_bag, sentences_of_passage
from disrex.training.teaching.verdicts import Scale, Verdict, Verdicts

BORN, DIED = 1, 2
TEXT = "Ann was born in Ulm. Ann and Bob left Bonn. Rome is far."
ANN, ULM, BOB, BONN, ROME = range(5)


def entity(name, kind, linked=True):
    starts = [start for start in range(len(TEXT)) if TEXT.startswith(name, start)]
    return {"id": name if linked else None, "type": kind, "mentions": [[s, s + len(name)] for s in starts]}


PASSAGE = {
    "text": TEXT,
    "language": "en",
    "sentences": [[0, 20], [21, 43], [44, 56]],
    "entities": [
        entity("Ann", "PER"),
        entity("Ulm", "CITY"),
        entity("Bob", "PER", linked=False),
        entity("Bonn", "TOWN"),
        entity("Rome", "CITY"),
    ],
    "facts": [{"head": ANN, "tail": tail, "relation": BORN} for tail in (ULM, BONN, ROME)],
    "unlabelled": [],
    "unsure": [],
}


def verdicts_of(said, noisy):
    verdicts = Verdicts(noisy=noisy)
    for own in sentences_of_passage(PASSAGE):
        for pair in own.pairs:
            for (*entities, relation), verdict in said.items():
                if tuple(entities) == pair.entities:
                    verdicts.add(own, pair, relation, verdict)
    return Verdicts(**json.loads(verdicts.to_json()))


def lessons(said, noisy):
    passage, *_ = taught_passages([PASSAGE], verdicts_of(said, noisy))
    return {tuple(cell): label for *cell, label in passage["lessons"]}


def test_a_noisy_relation_keeps_only_the_facts_that_are_stated():
    said = {(ANN, ULM, BORN): Verdict.STATED, (ANN, BONN, BORN): Verdict.UNSTATED}
    assert lessons(said, [BORN]) == {(ANN, ULM, BORN): 1, (ANN, BONN, BORN): 0, (ANN, ROME, BORN): UNKNOWN}
    [held_out] = stated_passages([PASSAGE], verdicts_of(said, [BORN]))
    assert [fact["tail"] for fact in held_out["facts"]] == [ULM] and held_out["unlabelled"] == []
    [unchecked] = stated_passages([PASSAGE], verdicts_of({}, [BORN]))
    assert unchecked["facts"] == [] and unchecked["unlabelled"] == [[ANN, ULM], [ANN, BONN]]


def test_a_relation_that_is_usually_stated_loses_only_what_is_clearly_not():
    said = {(ANN, ULM, BORN): Verdict.UNSTATED, (ANN, BONN, BORN): Verdict.CLEARLY_UNSTATED}
    assert lessons(said, []) == {(ANN, ULM, BORN): 1, (ANN, BONN, BORN): UNKNOWN, (ANN, ROME, BORN): 1}


def test_a_stated_fact_that_the_kb_lacks_is_no_longer_na():
    said = {(ANN, BONN, DIED): Verdict.STATED, (BOB, BONN, DIED): Verdict.STATED, (BONN, BOB, DIED): Verdict.UNSTATED}
    found = {cell: label for cell, label in lessons(said, []).items() if cell[2] == DIED}
    assert found == {(ANN, BONN, DIED): UNKNOWN, (BOB, BONN, DIED): 1, (BONN, BOB, DIED): 0}
    assert taught_types([PASSAGE], verdicts_of(said, [])) == {DIED: [{"PER"}, {"TOWN"}]}


def test_lessons_reach_the_labels_of_a_passage_and_of_its_checked_sentence(encoders):
    verdicts = verdicts_of({(BOB, BONN, DIED): Verdict.STATED, (ANN, BONN, BORN): Verdict.UNSTATED}, [BORN])
    rows = list(taught_passages([PASSAGE], verdicts))
    assert {row["text"] for row in rows} == {TEXT, "Ann and Bob left Bonn."}
    model = BagRelationModel.from_encoder(encoders("bert"), ["NA", "born", "died"], finds_entities=True)
    labels = model.processor.passages(rows).inputs(3, by_passage=True).labels.reshape(len(rows), 5, 5, 3)
    for own in labels:
        assert own[BOB, BONN].tolist() == [UNKNOWN, UNKNOWN, 1] and own[ANN, BONN].tolist() == [UNKNOWN, 0, 0]
        assert own[BONN, ANN].tolist() == [1, 0, 0]


def test_a_bag_loses_the_sentences_that_do_not_bear_out_its_label():
    born, left, unread = (sentence(f"Ann {verb} Ulm.", "Ann", "Ulm") for verb in ("was born in", "left", "saw"))
    verdicts = Verdicts(noisy=[BORN])
    said = Verdict.STATED, Verdict.UNSTATED
    for own, verdict in zip(sentences_of_bag({"relations": [], "sentences": [born, left]}), said, strict=True):
        verdicts.add(own, own.pairs[0], BORN, verdict)
    bags = [([BORN], [born, left, unread]), ([BORN], [left]), ([BORN, DIED], [left]), ([0], [born, left])]
    rows = taught_bags(({"relations": relations, "sentences": own} for relations, own in bags), verdicts)
    expected = [([BORN], [born, unread]), ([DIED], [left]), ([0], [left])]
    assert [(row["relations"], row["sentences"]) for row in rows] == expected


def test_a_yes_is_read_against_the_surest_of_its_relation():
    sure, hesitant = Scale.of([-5, 5.5, 5.5], [-5, -5, 5]), Scale.of([-5, 3, 3], [1, 3, -5])
    assert (sure.verdict(2.5), hesitant.verdict(2.5)) == (Verdict.DOUBTFUL, Verdict.STATED)
    assert sure.is_noisy and not hesitant.is_noisy
    assert Scale.of([-6, -5], [-6]).verdict(-5) == Verdict.CLEARLY_UNSTATED


def test_the_search_finds_stated_pairs_far_more_often_than_chance_within_its_budget():
    rng, size = np.random.default_rng(0), 4_000
    vectors = rng.normal(size=(size, 1550)).astype(np.float32) / 20
    fits, is_stated = np.arange(size) < 2_000, np.arange(size) % 10 == 0
    vectors[fits, 0] += 1
    vectors[fits, 384] += 1
    vectors[is_stated, 800] += 1
    pair = NamePair((0, 1), (2, 3), ())
    pool = Pool([PairedSentence("", "en", [pair])] * size, [pair] * size, np.arange(size + 1), np.arange(size), vectors)
    answers = search(pool, np.arange(200), lambda pairs: np.where(is_stated[pairs], 5.0, -5.0), 160, rng)
    searched = list(answers.margins)[len(answers.of_facts) :]
    assert len(answers.margins) <= 160 and fits[searched].all() and is_stated[searched].mean() > 0.5


@pytest.mark.slow
def test_a_model_does_not_learn_what_the_teacher_denies(dataset, encoders, reading, tmp_path, monkeypatch):
    teacher = Doubter(monkeypatch, tmp_path / "teacher", "passed away")
    (tmp_path / "words.toml").write_text('deathPlace = "{head} passed away in {tail}"')
    stored = StoredDataset(dataset).record
    options = {"teach": True, "teacher": teacher.folder, "teacher_budget": 400, "statements": tmp_path / "words.toml"}
    options |= {"dataset": dataset, "encoder": encoders("bert"), "batch_size": 16, "learning_rate": 3e-3, "threads": 1}
    record = train(TrainSettings(output_dir=tmp_path / "model", epochs=6, **options))
    assert 100 < len(teacher.claims) <= 400 and StoredDataset(dataset).record == stored
    assert str(tmp_path) not in json.dumps(vars(record))

    def relations(model):
        return {fact["relation"] for fact in Extractor(model, "en", threshold=0.2)("Karl Marx died in London.")}

    assert "deathPlace" in relations(reading) - relations(tmp_path / "model")
    assert Extractor(tmp_path / "model", "en").config.statements["deathPlace"] == "{head} passed away in {tail}"

    teacher.claims.clear()
    train(TrainSettings(output_dir=tmp_path / "again", max_steps=1, **options))
    assert not teacher.claims


@pytest.mark.slow
def test_bags_are_taught_too(dataset, encoders, tmp_path, monkeypatch, caplog):
    teacher = Doubter(monkeypatch, tmp_path / "teacher", "died")
    options = {"dataset": dataset, "encoder": encoders("bert"), "head": "att", "max_steps": 1}
    with caplog.at_level("INFO", "disrex"):
        train(TrainSettings(output_dir=tmp_path / "model", teach=True, teacher=teacher.folder, **options))
    [bags] = [int(line.split()[1]) for line in caplog.messages if line.startswith("Training:")]
    assert 0 < bags < StoredDataset(dataset).size("train") and "deathPlace: 0%" in caplog.text


@pytest.mark.parametrize("options", [{"teacher_budget": 500}, {"teach": True, "encoder": "pcnn"}])
def test_options_that_cannot_teach_are_refused(options):
    with pytest.raises(UserError, match="--teach"):
        TrainSettings(output_dir="model", **options)


def test_validation_keeps_its_distant_labels_if_the_teacher_upholds_none(dataset):
    stored = StoredDataset(dataset)
    validation = PassageValidation(stored, Verdicts(noisy=list(range(len(stored.record.relations)))))
    assert sum(len(row["facts"]) for row in validation._rows) == stored.passage_facts("validation") > 0
