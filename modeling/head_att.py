"""Intra-bag attention (Lin et al. 2016), as in appendix C.2 of the paper."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from .collation import NO_LABEL, Batch
from .configuration import BagRelationConfig
from .encoder import TokenStates
from .head import BagHead, BagScores
from .pooling import bag_softmax, bag_sum

_CELLS_AT_ONCE = 2**24


class AttentionHead(BagHead):
    """Each relation's vector is both its attention query and its row of the classifier."""

    def __init__(self, config: BagRelationConfig, hidden_size: int) -> None:
        super().__init__(config, hidden_size)
        self.projection = nn.Linear(2 * hidden_size, 2 * hidden_size)  # in the authors' code, though not their paper
        self.dropout = nn.Dropout(config.head_dropout)
        self.classifier = nn.Linear(2 * hidden_size, len(config.relations))

    def read(self, tokens: TokenStates) -> Tensor:
        return self.projection(tokens.states[tokens.markers].flatten(1))

    def score(self, features: Tensor, batch: Batch) -> BagScores:
        """A relation's score is its probability when the bag is read with its own query."""
        affinity = features @ self.classifier.weight.T  # [sentences, relations]
        weights = bag_softmax(affinity, batch.bag, batch.size)
        scores = []
        step = max(1, _CELLS_AT_ONCE // affinity.numel())
        for first in range(0, affinity.shape[1], step):
            weighted = weights[:, first : first + step, None] * affinity[:, None, :]
            logits = bag_sum(weighted, batch.bag, batch.size) + self.classifier.bias  # [bags, queries, relations]
            scores.append(logits.softmax(dim=2).diagonal(offset=first, dim1=1, dim2=2))
        return BagScores(torch.cat(scores, dim=1), weights)

    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        """Each gold relation queries the bag and adds its cross-entropy, so a sentence is encoded once for them all."""
        affinity = (features @ self.classifier.weight.T).gather(1, batch.labels.clamp(min=0)[batch.bag])
        weights = bag_softmax(affinity, batch.bag, batch.size)  # [sentences, labels]
        bags = bag_sum(weights[:, :, None] * features[:, None, :], batch.bag, batch.size)  # [bags, labels, features]
        logits = self.classifier(self.dropout(bags)).transpose(1, 2)
        return cross_entropy(logits, batch.labels, ignore_index=NO_LABEL, reduction="none").sum(dim=1)
