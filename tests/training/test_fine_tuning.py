import numpy as np
import pytest
import torch
from tiny import RELATIONS

from disrex.common.errors import UserError
from disrex.dataset_script import BuildSettings, build
from disrex.modeling import BagRelationModel
from disrex.modeling.heads import HEADS
from disrex.training import TrainSettings, train


def test_a_trained_model_keeps_what_it_knows_of_shared_relations(trained, rows):
    before = BagRelationModel.from_pretrained(trained).predict(rows[:9])
    after = BagRelationModel.from_encoder(trained, ["NA", "spouse", "country"], head="spans").predict(rows[:9])
    for old, new in zip(before, after, strict=True):
        assert new["scores"]["country"] == pytest.approx(old["scores"]["country"], abs=1e-6)


@pytest.mark.parametrize("head", HEADS)
def test_every_head_is_inherited_by_name(rows, tmp_path, head):
    model = BagRelationModel.from_words(["in", "."], np.eye(2), RELATIONS, head=head, languages=["de", "en"])
    torch.manual_seed(0)
    for weight in model.head.parameters():  # a new head may score every relation alike
        torch.nn.init.normal_(weight, std=0.1)
    model.save_pretrained(tmp_path)
    shuffled = BagRelationModel.from_encoder(tmp_path, ["NA", *RELATIONS[:0:-1]], head=head, languages=["en", "de"])
    model.precision = shuffled.precision = torch.float32
    assert shuffled.predict(rows[:1])[0]["scores"] == pytest.approx(model.predict(rows[:1])[0]["scores"], rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("head", ["spans", "att"])
def test_it_trains_on_other_relations_with_any_head(trained, sample, tmp_path, head):
    build(BuildSettings(**sample, relations=["country", "birthPlace"], out=tmp_path / "data"))
    settings = {"dataset": tmp_path / "data", "encoder": trained, "head": head, "max_steps": 20, "threads": 1}
    record = train(TrainSettings(**settings, output_dir=tmp_path / "tuned"))
    assert record.best["metrics"]["auc"] > 0.8
    assert BagRelationModel.from_pretrained(tmp_path / "tuned").config.relations == ["NA", "birthPlace", "country"]
    with pytest.raises(UserError, match="training would replace"):
        train(TrainSettings(**settings, output_dir=trained, overwrite=True))
