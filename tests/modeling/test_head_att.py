import pytest
import torch
from tiny import RELATIONS

from disrex.modeling import BagRelationModel, head_att


@pytest.mark.parametrize("cells_at_once", [2**24, 1])
def test_scores_and_loss_follow_the_papers_equations(encoders, rows, monkeypatch, cells_at_once):
    monkeypatch.setattr(head_att, "_CELLS_AT_ONCE", cells_at_once)
    model = BagRelationModel.from_encoder(encoders("bert"), RELATIONS)
    gold = [[0], [1, 4], [2], [1, 2, 3]]
    bags = [{"sentences": (rows[i]["sentences"] * 3)[: i + 1], "relations": labels} for i, labels in enumerate(gold)]
    batch = model.collate(model.tokenize(bags, labelled=True))
    features = 3 * torch.randn(10, 64)
    scores, weights = model.head.score(features, batch)
    losses = model.head.loss(features, batch)

    matrix, bias = model.head.classifier.weight, model.head.classifier.bias
    for bag, labels in enumerate(gold):
        x, loss = features[batch.bag == bag], 0
        for r in range(len(RELATIONS)):
            alpha = (x @ matrix[r]).softmax(0)
            p = (matrix @ (alpha @ x) + bias).softmax(0)[r]
            torch.testing.assert_close(scores[bag, r], p)
            torch.testing.assert_close(weights[batch.bag == bag, r], alpha)
            loss -= p.log() * (r in labels)
        torch.testing.assert_close(losses[bag], loss)
