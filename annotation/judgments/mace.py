"""MACE (Hovy et al., 2013): an annotator either knows an item's label, or guesses by a habit of their own."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from ..settings import Aggregation
from .indexed import Judgments
from .mace_steps import MaceParameters, MaceSteps

_STARTS_AT_ONCE = 10


class MaceFit(NamedTuple):
    posteriors: np.ndarray  # items x labels
    competence: np.ndarray  # workers: how often each knows, rather than guesses
    label_prior: np.ndarray
    log_likelihood: float

    @property
    def labels(self) -> np.ndarray:
        return self.posteriors.argmax(axis=1)

    @property
    def entropies(self) -> np.ndarray:
        """In nats."""
        return entr(self.posteriors).sum(axis=1)

    def most_certain(self, share: float) -> np.ndarray:
        """A mask of the given share of items with the least entropy, and of any that tie with the last of them."""
        entropies = self.entropies.round(12)
        count = math.ceil(round(share * len(entropies), 6))
        highest = np.sort(entropies)[count - 1] if count else -1
        return entropies <= highest


def fit_mace(judgments: Judgments, settings: Aggregation | None = None) -> MaceFit:
    """Find each item's likeliest label, and each worker's competence.

    Args:
        judgments: From `Judgments.of`.
        settings: The prior, the number of random starts, their iterations and their seed. By default, those of
            `disrex mace`.

    Returns:
        The likeliest start's fit. Its `posteriors` are items x labels, its `labels` are each item's index into
        `judgments.labels`, and its `competence` is how often each worker knows rather than guesses.

    >>> judgments = Judgments.of([("q1", "a", "yes"), ("q1", "b", "yes"), ("q2", "a", "no")])
    >>> [judgments.labels[label] for label in fit_mace(judgments).labels]
    ['yes', 'no']
    """
    settings = settings or Aggregation()
    steps = MaceSteps(judgments)
    random = np.random.default_rng(settings.seed)
    best = None
    for done in range(0, settings.restarts, _STARTS_AT_ONCE):
        starts = steps.start(random, min(_STARTS_AT_ONCE, settings.restarts - done))
        fit = _likeliest(steps, _train(steps, starts, settings))
        if best is None or fit.log_likelihood > best.log_likelihood:
            best = fit
    assert best is not None, "there is at least one start"
    return best


def _train(steps: MaceSteps, parameters: MaceParameters, settings: Aggregation) -> MaceParameters:
    for _ in range(settings.iterations):
        beliefs = steps.expect(parameters, np.float32)
        knows, guesses = steps.update_workers(beliefs)
        prior = steps.update_prior(parameters.prior, beliefs) if settings.prior == "learned" else parameters.prior
        parameters = MaceParameters(knows, guesses, prior)
    return parameters


def _likeliest(steps: MaceSteps, parameters: MaceParameters) -> MaceFit:
    beliefs = steps.expect(parameters, np.float64)
    log_likelihoods = steps.log_likelihoods(parameters, beliefs)
    start = int(log_likelihoods.argmax())
    return MaceFit(
        posteriors=steps.posteriors(parameters, beliefs, start),
        competence=parameters.knows[:, start],
        label_prior=parameters.prior[:, start],
        log_likelihood=float(log_likelihoods[start]),
    )
