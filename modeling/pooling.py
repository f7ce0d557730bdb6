"""Reductions over ragged bags. `bag` gives each sentence's bag, in any order, and `size` the number of bags."""

from torch import Tensor


def bag_sum(values: Tensor, bag: Tensor, size: int) -> Tensor:
    """[sentences, ...] to [bags, ...]."""
    return values.new_zeros(size, *values.shape[1:]).index_add(0, bag, values)


def bag_softmax(scores: Tensor, bag: Tensor, size: int) -> Tensor:
    """Normalise [sentences, queries] over the sentences of each bag."""
    index = bag[:, None].expand_as(scores)
    peak = scores.new_zeros(size, scores.shape[1]).scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
    weights = (scores - peak[bag]).exp()
    return weights / bag_sum(weights, bag, size).index_select(0, bag)
