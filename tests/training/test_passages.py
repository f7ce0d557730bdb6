"""Training on passages: in our loop, with adapters, and in transformers' Trainer."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from corpus import build_from, labels, triple
from datasets import load_dataset
from safetensors.torch import load_file
from tiny import RELATIONS
from transformers import Trainer, TrainingArguments

from disrex.common.errors import UserError
from disrex.common.formats import MODEL
from disrex.dataset_script import StoredDataset
from disrex.dataset_script.alignment.reading import document_split
from disrex.evaluation import bag_metrics
from disrex.extraction import Extractor
from disrex.modeling import BagRelationConfig, BagRelationModel, ModelInputError, RelationCollator
from disrex.modeling.facts import Finding
from disrex.modeling.sentences import clean
from disrex.training import TrainSettings, train
from disrex.training.baseline import RoleBaseline
from disrex.training.learner import Learner
from disrex.training.passage_validation import PassageValidation
from disrex.training.record import is_to_keep
from disrex.training.schedule import Schedule

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_export")]


@pytest.fixture
def settings(dataset, encoders, tmp_path):
    return {"dataset": dataset, "encoder": encoders("bert"), "output_dir": tmp_path, "precision": "fp32", "threads": 1}


def test_the_threshold_and_the_score_are_those_of_extraction_from_validation_text(reading, dataset):
    best, stored = MODEL.read(reading)["best"]["documents"], StoredDataset(dataset)
    extractor, right, wrong, true = Extractor(reading, stored.languages), set(), set(), set()
    for row in stored.passages("validation"):
        ids = {row["text"][slice(*span)]: entity["id"] for entity in row["entities"] for span in entity["mentions"]}
        ends = [entity["id"] for entity in row["entities"]]
        own = {(ends[fact["head"]], RELATIONS[fact["relation"]], ends[fact["tail"]]) for fact in row["facts"]}
        true |= own
        for fact in extractor({row["language"]: row["text"]}) if not row["unlabelled"] else ():
            triple = ids.get(fact["head"], fact["head"]), fact["relation"], ids.get(fact["tail"], fact["tail"])
            (right if triple in own else wrong).add(triple)
    assert extractor.threshold == best["threshold"] and best["f1"] > 0.5 and 0 < best["baseline_f1"] <= 1
    assert best["recall"] == pytest.approx(len(right) / len(true), abs=0.07)
    assert best["precision"] == pytest.approx(len(right) / len(right | wrong), abs=0.07)


@pytest.mark.parametrize(("unlisted", "has_gaps"), [(1, False), (30, True), (1_000, False)])
def test_facts_about_unmarked_names_are_wrong_unless_many_are_and_never_promised(dataset, unlisted, has_gaps):
    rows = list(StoredDataset(dataset).passages("validation"))

    def finding(row, fact, spans, names):
        evidence = {"text": row["text"], "start": 0, "head": spans[0], "tail": spans[1], "weight": 1.0}
        return Finding((-1, names[0]), RELATIONS[fact["relation"]], (-1, names[1]), 0.9, [evidence])

    found = []
    for number, row in enumerate(rows):
        for fact in row["facts"]:
            spans = [row["entities"][fact[end]]["mentions"][0] for end in ("head", "tail")]
            found.append((number, finding(row, fact, spans, [row["text"][slice(*span)] for span in spans])))
    number, stop = found[0][0], [len(rows[found[0][0]]["text"]) - 1, len(rows[found[0][0]]["text"])]
    found += [(number, finding(rows[number], {"relation": 1}, [stop, stop], [f"a{n}", "b"])) for n in range(unlisted)]
    config = BagRelationConfig(finds_entities=True)
    learner = SimpleNamespace(find=lambda *_: found, model=SimpleNamespace(config=config))
    entry = PassageValidation(StoredDataset(dataset))(learner)
    assert entry["has_gaps"] == has_gaps and (entry["documents"]["precision"] == 1) == has_gaps
    assert config.raw_text_curve["least_precision"][0] < 1 - entry["documents"]["unlisted"]


def test_the_curve_leaves_out_the_facts_that_training_states(tmp_path, monkeypatch):
    monkeypatch.setattr("disrex.evaluation.passage_curve._FEWEST_NEW_FACTS", 1)

    def sentence(town, split):
        return next(text for n in range(99) if document_split(text := f"{town} is in Germany {n}.") == split)

    kb = [*labels("Ulm Bonn Germany"), triple("Ulm", "country", "Germany"), triple("Bonn", "country", "Germany")]
    dataset = build_from(tmp_path, kb, [sentence("Ulm", 0), sentence("Ulm", 1), sentence("Bonn", 1)], split="documents")
    found = []
    for number, row in enumerate(dataset.passages("validation")):
        town, land = row["entities"]
        evidence = {"text": row["text"], "start": 0, "head": town["mentions"][0], "tail": land["mentions"][0]}
        score = {"Ulm": 0.9, "Bonn": 0.4}[town["name"]]
        found.append(
            (number, Finding((-1, town["name"]), "country", (-1, "Germany"), score, [evidence | {"weight": 1}]))
        )
    config = BagRelationConfig(finds_entities=True)
    PassageValidation(dataset)(SimpleNamespace(find=lambda *_: found, model=SimpleNamespace(config=config)))
    assert config.raw_text_curve["threshold"][0] == 0.4 and set(config.raw_text_curve["recall"]) == {1}
    assert 0.15 < config.text_threshold < 0.3  # halfway to the lowest true fact, since nothing false scores less


def test_without_validation_documents_no_precision_is_promised(settings, sample, tmp_path):
    text = " ".join(Path(sample["text"][0].removeprefix("en=")).read_text(encoding="utf-8").split("\n"))
    book = next(f"{text}{'!' * n}" for n in range(50) if document_split(clean(f"{text}{'!' * n}")) == 0)
    dataset = build_from(tmp_path, sample["kb"][0].read_text(encoding="utf-8").splitlines(), [book])
    assert dataset.positives("validation") and not dataset.passage_count("validation")
    train(TrainSettings(**settings | {"dataset": dataset.folder, "output_dir": tmp_path / "model"}, max_steps=2))
    with pytest.raises(UserError, match="lacks validation documents"):
        Extractor(tmp_path / "model", "en", min_precision=0.01)


def test_the_baseline_finds_a_rule_about_kinds_of_entities():
    pairs = [
        ("aspirin", "ulcer", [1]),
        ("ulcer", "aspirin", [0]),
        ("lithium", "tremor", [1]),
        ("tremor", "lithium", []),
    ]
    asked = [("aspirin", "tremor", []), ("aspirin", "new", []), ("aspirin", "lithium", []), ("tremor", "aspirin", [])]
    assert (np.diff(RoleBaseline(pairs, 2).scores(asked)[:, 1]) < 0).all()


def test_a_later_model_is_kept_unless_it_is_clearly_worse_than_the_best():
    history = [{"documents": {"ap": ap}} for ap in (0.5, 0.48, 0.46, 0.6)]
    assert [is_to_keep(history[:length]) for length in (1, 2, 3, 4)] == [True, True, False, True]
    assert not is_to_keep([{"metrics": {"auc": auc}} for auc in (0.5, 0.48)])


def test_a_run_ends_an_epoch_after_validation_has_stopped_improving(settings, monkeypatch):
    monkeypatch.setattr("disrex.training.schedule._PATIENT_STEPS", 0)
    monkeypatch.setattr("disrex.training.schedule._PATIENT_SHARE", 0)
    scores = iter([0.1, 0.2, 0.5, 0.4, 0.45, 0.3, 0.9])
    monkeypatch.setattr(
        "disrex.training.passage_validation.PassageValidation.__call__",
        lambda *_: {
            "documents": dict.fromkeys(["ap", "f1", "precision", "recall", "baseline_f1", "threshold"], next(scores))
        },
    )
    rates, step = [], Learner.step
    monkeypatch.setattr(Learner, "step", lambda self, n: rates.append(self.schedule.rate_share(n)) or step(self, n))
    record = train(TrainSettings(**settings, batch_size=64))
    assert len(record.history) == 6 and record.best == record.history[2] and record.finished
    assert rates[-1] < 0.3 and rates[-6] > 0.8


def test_a_run_of_a_chosen_length_runs_to_its_end(encoders, rows):
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS)
    schedule = Schedule(model, model.tokenize(rows), TrainSettings(output_dir="", epochs=900, batch_size=len(rows)))
    schedule.follow([{"step": step, "metrics": {"auc": 1 / step}} for step in range(1, 800)])
    assert schedule.steps == 900


def test_adapters_train_few_weights_and_save_an_ordinary_model(settings, rows, tmp_path, monkeypatch):
    learners, start = [], Learner.__init__
    monkeypatch.setattr(Learner, "__init__", lambda self, *rest: learners.append(self) or start(self, *rest))
    train(TrainSettings(**settings, lora=2, max_steps=5, learning_rate=0.01))
    [learner], saved = learners, BagRelationModel.from_pretrained(tmp_path)
    saved.precision = torch.float32
    assert all(".lora_" in name for name, weight in learner.model.encoder.named_parameters() if weight.requires_grad)
    for ours, theirs in zip(saved.predict(rows[:5]), learner.model.predict(rows[:5]), strict=True):
        assert ours["scores"] == pytest.approx(theirs["scores"], rel=1e-3)

    name, weights = "encoder.layer.0.intermediate.dense.weight", load_file(tmp_path / "model.safetensors")
    change = weights[f"encoder.transformer.{name}"] - load_file(settings["encoder"] / "model.safetensors")[name]
    assert torch.linalg.matrix_rank(change, atol=1e-5) == 2 and not any("lora" in key for key in weights)


def test_names_can_be_hidden_in_a_share_of_the_passages(encoders, dataset):
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS, finds_entities=True)
    passages = model.processor.passages(list(StoredDataset(dataset).passages("train"))[:2])
    plain, hidden = (
        passages.windows.lists(),
        model.processor.without_names(passages, np.array([True, False])).windows.lists(),
    )
    assert ((hidden[0][:, 0] == model.processor.mask_id) == (plain[0][:, 2] > 0)).all()
    assert (hidden[0][:, 2] == -100).all() and (hidden[1] == plain[1]).all()


@pytest.mark.parametrize(("head", "config"), [("pairs", "passages"), ("pairs", "all"), ("att", "all")])
def test_transformers_trainer_trains_evaluates_and_predicts(encoders, dataset, tmp_path, head, config):
    def metrics(prediction):
        logits, labels = (array.reshape(-1, len(RELATIONS)) for array in prediction)
        return bag_metrics(logits[labels[:, 0] >= 0], labels[labels[:, 0] >= 0], threshold=0)

    splits = load_dataset(str(dataset), config)
    torch.manual_seed(0)
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS, head=head, finds_entities=config == "passages")
    options = {"learning_rate": 3e-3, "num_train_epochs": 6, "per_device_eval_batch_size": 7, "use_cpu": True}
    arguments = TrainingArguments(tmp_path, remove_unused_columns=False, **options)
    trainer = Trainer(
        model, arguments, RelationCollator(model), splits["train"], splits["validation"], compute_metrics=metrics
    )
    before = trainer.evaluate()
    trainer.train()
    after = trainer.evaluate()
    assert after["eval_loss"] < before["eval_loss"] and after["eval_auc"] > max(0.6, before["eval_auc"])

    logits, labels, _ = trainer.predict(splits["test"])
    assert len(logits) == len(splits["test"]) and logits.shape == labels.shape
    trainer.save_model(tmp_path / "saved")
    if config == "all":
        expected = BagRelationModel.from_pretrained(tmp_path / "saved").predict(splits["test"])
        np.testing.assert_allclose(1 / (1 + np.exp(-logits)), [[*p["scores"].values()] for p in expected], atol=0.02)


def test_the_collator_says_why_its_columns_are_gone(encoders):
    with pytest.raises(ModelInputError, match="remove_unused_columns=False"):
        RelationCollator(BagRelationModel.from_encoder(encoders("bert"), RELATIONS))([{"entities": []}])
