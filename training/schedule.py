"""What each training step does: its bags, its learning rate and its randomness.

All three follow from the seed and the step's number alone. So a resumed run needs no state of a sampler, and any
number of processes see the same step.
"""

import math

import numpy as np

from ..modeling.bags import TokenizedBags
from .settings import TrainSettings


class Schedule:
    def __init__(self, bags: TokenizedBags, settings: TrainSettings) -> None:
        self._bags, self._settings = bags, settings
        self.batch_size = min(settings.batch_size, len(bags))
        self.steps_per_epoch = math.ceil(len(bags) / self.batch_size)
        self.steps = settings.max_steps or settings.epochs * self.steps_per_epoch
        self._warmup = math.ceil(settings.warmup * (self.steps if settings.warmup < 1 else 1))
        self._epoch, self._order = -1, np.empty(0)

    def bags(self, step: int) -> TokenizedBags:
        """The step's bags, counting steps from 0. An epoch's last step is filled up from its first."""
        epoch, index = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            shuffled = self._rng(0, epoch).permutation(len(self._bags))
            self._epoch, self._order = epoch, np.resize(shuffled, (self.steps_per_epoch, self.batch_size))
        return self._bags.sample(self._order[index], self._settings.bag_size, self._rng(1, step))

    def learning_rate(self, step: int) -> float:
        """A linear rise and a linear fall, in which no step has a rate of 0."""
        rising = step < self._warmup
        share = (step + 1) / self._warmup if rising else (self.steps - step) / (self.steps - self._warmup)
        return self._settings.learning_rate * share

    def dropout_seed(self, step: int, process: int) -> int:
        return int(self._rng(2, step, process).integers(2**63))

    def validates_after(self, done: int) -> bool:
        return done % self.steps_per_epoch == 0 or done == self.steps

    def _rng(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self._settings.seed, *purpose])
