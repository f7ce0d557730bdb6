"""The sparse tables that MACE sums over.

A judgment is evidence only for the label that it gives. So the tables hold only what occurs, and the cost of an
iteration does not grow with the number of labels.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .indexed import Judgments


class Habits:
    """A habit is a worker with a label that they gave at least once."""

    def __init__(self, judgments: Judgments) -> None:
        labels = len(judgments.labels)
        codes, self.of_judgment = np.unique(judgments.worker * labels + judgments.label, return_inverse=True)
        self.worker, self.label = np.divmod(codes, labels)
        self.uses = np.bincount(self.of_judgment)[:, None]
        self.by_worker = _counts(self.worker, np.arange(len(codes)), (len(judgments.workers), len(codes)))


class Layer(NamedTuple):
    """Every item's first candidate, or every second one, and so on."""

    candidates: slice
    items: slice  # by rank


class Candidates:
    """A candidate is an item with a label that somebody gave it. A control's only candidate is its true label.

    Items are ranked by falling number of candidates, and candidates are stored layer by layer. So a sum or a maximum
    over each item's candidates works on contiguous slices.
    """

    def __init__(self, judgments: Judgments, habits: Habits) -> None:
        items, labels = len(judgments.items), len(judgments.labels)
        is_control = judgments.controls >= 0
        is_vote = ~is_control[judgments.item] | (judgments.controls[judgments.item] == judgments.label)
        item, label, candidate_of_vote = _list_candidates(judgments, is_vote)

        ranked_items = np.argsort(-np.bincount(item), kind="stable")
        self.rank_of_item = np.argsort(ranked_items)
        self.control_ranks = np.flatnonzero(is_control[ranked_items])
        rank = self.rank_of_item[item]
        self.layers, place = _lay_out(item, rank)
        stored_order = np.argsort(place)
        self.item = item[stored_order]
        self.label = label[stored_order]

        # Candidates x habits: the judgments that speak for each candidate.
        self.votes = _counts(place[candidate_of_vote], habits.of_judgment[is_vote], (len(place), len(habits.worker)))
        # Items x labels: the labels that are candidates.
        self.offered = _counts(rank, label, (items, labels))

        # Controls are picked rather than sampled, and a lone judgment cannot tell a common label from a common guess.
        # So only the other items show how common each label is.
        shows_prior = ~is_control & (np.bincount(judgments.item) > 1)
        shown = shows_prior[item]
        self.shows_prior = shows_prior[ranked_items].astype(np.float32)
        self.shown_by_label = _counts(label[shown], place[shown], (labels, len(place)))
        self.shown_items_by_label = _counts(label[shown], rank[shown], (labels, items))


def _list_candidates(judgments: Judgments, is_vote: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each candidate's item and label, sorted by item, and the candidate that each vote is for."""
    labels = len(judgments.labels)
    controls = np.flatnonzero(judgments.controls >= 0)
    voted = judgments.item[is_vote] * labels + judgments.label[is_vote]
    known = controls * labels + judgments.controls[controls]
    codes, candidate = np.unique(np.concatenate([voted, known]), return_inverse=True)
    item, label = np.divmod(codes, labels)
    return item, label, candidate[: len(voted)]


def _lay_out(item: np.ndarray, rank: np.ndarray) -> tuple[list[Layer], np.ndarray]:
    """The layers, and the place in them of each candidate. The candidates come sorted by `item`."""
    first_of_item = np.searchsorted(item, item)
    depth = np.arange(len(item)) - first_of_item
    bounds = np.append(0, np.cumsum(np.bincount(depth)))
    layers = [Layer(slice(start, end), slice(end - start)) for start, end in itertools.pairwise(bounds)]
    return layers, bounds[depth] + rank


def _counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
