import numpy as np
import pytest
from tiny import RELATIONS

from disrex.modeling import BagRelationModel
from disrex.training import TrainSettings
from disrex.training.schedule import Schedule


@pytest.fixture(scope="module")
def bags(encoders, rows):
    """Bag i has the label i and i + 1 different sentences."""
    sentences = [row["sentences"][0] for row in rows]
    numbered = [{"sentences": sentences[: i + 1], "relations": [i]} for i in range(10)]
    return BagRelationModel.from_encoder(encoders("bert"), RELATIONS).tokenize(numbered, labelled=True)


def test_every_step_is_full_and_every_epoch_sees_every_bag(bags):
    schedule = Schedule(bags, TrainSettings(output_dir="", batch_size=4, epochs=2))
    steps = np.array([schedule.bags(step).labels.values for step in range(schedule.steps)])
    assert steps.shape == (6, 4) and set(steps[:3].flat) == set(steps[3:].flat) == set(range(10))
    assert steps[:3].tolist() != steps[3:].tolist()


def test_a_large_bag_is_sampled_and_a_small_one_is_not_filled(bags):
    schedule, seen = Schedule(bags, TrainSettings(output_dir="", bag_size=3, max_steps=30)), set()
    for step in range(30):
        sample = schedule.bags(step)
        sentences = [tuple(ids) for ids in np.split(sample.tokens.values, sample.tokens.offsets[1:-1])]
        for label, start, stop in zip(sample.labels.values, sample.offsets, sample.offsets[1:], strict=False):
            assert stop - start == len(set(sentences[start:stop])) == min(3, label + 1)
        seen.update(sentences)
    assert len(seen) == 10


@pytest.mark.parametrize(
    ("steps", "warmup", "shares"), [(6, 2, [2, 4, 4, 3, 2, 1]), (4, 0, [4, 3, 2, 1]), (1, 0.1, [4])]
)
def test_the_learning_rate_rises_and_falls(bags, steps, warmup, shares):
    schedule = Schedule(bags, TrainSettings(output_dir="", max_steps=steps, warmup=warmup, learning_rate=4))
    assert [schedule.learning_rate(step) for step in range(steps)] == shares
