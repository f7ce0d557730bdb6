"""The steps of MACE's training by variational Bayes.

Several random starts are trained together: they are the last axis of every array here.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from .indexed import Judgments
from .mace_tables import Candidates, Habits

_COMPETENCE_PRIOR = 0.5  # Beta(0.5, 0.5)
_GUESSING_PRIOR = 10.0  # Dirichlet(10)
_START_NOISE = 0.1  # from the reference's 0.5, fifty iterations can end a point of accuracy apart from seed to seed


class MaceParameters(NamedTuple):
    knows: np.ndarray  # by worker: the probability that they know an item's label
    guesses: np.ndarray  # by habit: the probability that the worker guesses, and gives this label
    prior: np.ndarray  # by label


class Beliefs(NamedTuple):
    """What some parameters imply about the true labels."""

    odds: np.ndarray  # by habit: of knowing to guessing, where the label is right
    chosen: np.ndarray  # by candidate: its posterior
    unchosen: np.ndarray  # by item: posterior / prior, which is the same for all labels that nobody gave
    shift: np.ndarray  # by item: its likelihood is exp(shift) * total, relative to that of nothing but guesses
    total: np.ndarray


class MaceSteps:
    def __init__(self, judgments: Judgments) -> None:
        self._workers = len(judgments.workers)
        self._labels = len(judgments.labels)
        self._habits = Habits(judgments)
        self._candidates = Candidates(judgments, self._habits)

    def start(self, random: np.random.Generator, starts: int) -> MaceParameters:
        def near_uniform(size: int) -> np.ndarray:
            weights = 1 + _START_NOISE * random.random((self._workers, size, starts))
            return weights / weights.sum(axis=1, keepdims=True)

        habits = self._habits
        knows = near_uniform(2)[:, 0]
        preferences = near_uniform(self._labels)[habits.worker, habits.label]
        guesses = (1 - knows)[habits.worker] * preferences
        prior = np.full((self._labels, starts), 1 / self._labels)
        return MaceParameters(knows, guesses, prior)

    def expect(self, parameters: MaceParameters, dtype: type[np.floating]) -> Beliefs:
        """The E-step: a softmax over each item's labels. It works in place, since this is most of the time."""
        candidates = self._candidates
        prior = parameters.prior.astype(dtype)
        odds = parameters.knows.take(self._habits.worker, axis=0) / parameters.guesses
        scores = candidates.votes @ np.log1p(odds, dtype=dtype)
        scores += np.log(prior).take(candidates.label, axis=0)

        # Each item's highest score is taken out of its exponents, so that none overflows.
        first, *deeper = candidates.layers
        shift = scores[first.candidates].copy()
        for own, items in deeper:
            np.maximum(shift[items], scores[own], out=shift[items])

        # A label that nobody gave has only its prior, and for a control it is impossible.
        unchosen = np.exp(-shift)
        unchosen[candidates.control_ranks] = 0
        total = np.abs(1 - candidates.offered @ prior)  # rounding can take it just below zero
        total *= unchosen

        for own, items in candidates.layers:
            scores[own] -= shift[items]
        chosen = np.exp(scores, out=scores)
        for own, items in candidates.layers:
            total[items] += chosen[own]
        for own, items in candidates.layers:
            chosen[own] /= total[items]
        unchosen /= total
        return Beliefs(odds, chosen, unchosen, shift, total)

    def update_workers(self, beliefs: Beliefs) -> tuple[np.ndarray, np.ndarray]:
        """The M-step: `knows` and `guesses`, from how many judgments are expected to be known, and to be guessed."""
        habits = self._habits
        right = self._candidates.votes.T @ beliefs.chosen
        known = right * beliefs.odds / (1 + beliefs.odds)
        guessed = habits.uses - known
        worker_known = habits.by_worker @ known
        worker_guessed = habits.by_worker @ guessed

        log_all = digamma(worker_known + worker_guessed + 2 * _COMPETENCE_PRIOR)
        log_knows = digamma(worker_known + _COMPETENCE_PRIOR) - log_all
        log_guesses = digamma(worker_guessed + _COMPETENCE_PRIOR) - log_all
        log_all_guesses = digamma(worker_guessed + self._labels * _GUESSING_PRIOR)
        each_guess = np.exp(log_guesses - log_all_guesses).take(habits.worker, axis=0)
        return np.exp(log_knows), each_guess * _exp_digamma(guessed + _GUESSING_PRIOR)

    def update_prior(self, prior: np.ndarray, beliefs: Beliefs) -> np.ndarray:
        """Each label's expected share of the items, with one more item for each."""
        candidates = self._candidates
        where_given = candidates.shown_by_label @ beliefs.chosen
        everywhere = candidates.shows_prior @ beliefs.unchosen
        elsewhere = everywhere - candidates.shown_items_by_label @ beliefs.unchosen
        counts = where_given + prior * elsewhere.clip(min=0) + 1
        return counts / counts.sum(axis=0)

    def log_likelihoods(self, parameters: MaceParameters, beliefs: Beliefs) -> np.ndarray:
        if_all_guessed = (self._habits.uses * np.log(parameters.guesses)).sum(axis=0)
        gain = (beliefs.shift + np.log(beliefs.total)).sum(axis=0)
        return if_all_guessed + gain

    def posteriors(self, parameters: MaceParameters, beliefs: Beliefs, start: int) -> np.ndarray:
        """Items x labels, for one start."""
        candidates = self._candidates
        unchosen = beliefs.unchosen[candidates.rank_of_item, start]
        posteriors = np.outer(unchosen, parameters.prior[:, start])
        posteriors[candidates.item, candidates.label] = beliefs.chosen[:, start]
        return posteriors


def _exp_digamma(values: np.ndarray) -> np.ndarray:
    """To one part in a million for values of 10 or more, and much faster than the two functions."""
    shifted = values - 0.5
    return shifted + 1 / (24 * shifted)
