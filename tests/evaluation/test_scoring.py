import pytest

from disrex.common.errors import UserError
from disrex.common.formats import MODEL
from disrex.dataset_script import BuildSettings, StoredDataset, build
from disrex.evaluation import EvaluateSettings, bag_metrics, evaluate_model
from disrex.modeling import BagRelationModel


def test_validation_gives_what_training_recorded(trained, dataset):
    results, best = evaluate_model(EvaluateSettings(trained, dataset, "validation")), MODEL.read(trained)["best"]
    assert results["threshold"] == best["threshold"]
    assert {name: results[name] for name in best["metrics"]} == pytest.approx(best["metrics"])


def test_relations_are_matched_by_name_in_a_languages_config(trained, sample, tmp_path):
    names = build(BuildSettings(**sample, relations=["country", "deathPlace"], out=tmp_path)).relations
    model, rows = BagRelationModel.from_pretrained(trained), next(StoredDataset(tmp_path, "de").batches("test"))
    scores = [[prediction["scores"][name] for name in names] for prediction in model.predict(rows)]
    gold = [[label in row["relations"] for label in range(3)] for row in rows]
    results = evaluate_model(EvaluateSettings(trained, tmp_path, language="german"))
    expected = bag_metrics(scores, gold, model.config.threshold)
    assert results["bags"] == len(rows) and {name: results[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"), [({"split": "dev"}, "no dev split"), ({"language": "it"}, "no config 'it'")]
)
def test_what_the_dataset_lacks_is_named(trained, dataset, change, message):
    with pytest.raises(UserError, match=message):
        evaluate_model(EvaluateSettings(trained, dataset, **change))
