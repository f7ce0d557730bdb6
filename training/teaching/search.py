"""Spending a relation's share of the teacher's checks: first on the dataset's facts, then on pairs like the stated.

A linear model of the teacher's answers so far chooses each round's questions. Only names that are like the relation's
heads and tails in the dataset are asked about, since a teacher says yes to "British was born in London" too.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from .pool import HEAD, TAIL, Pool

_FACT_SHARE = 0.25  # of the checks
_ROUNDS = 5
_RANDOM_PAIRS, _RANDOM_WEIGHT = 1_000, 0.3  # which stand for all that do not state the relation
_MOST_EXAMPLES = 1_000
_ROLE_RIDGE, _ANSWER_RIDGE = 100.0, 2.0
_PLAUSIBLE = 0.4  # of the way from a random name to a usual head or tail
_PAIRS_OF_SENTENCE = 3  # asking about a pair's rivals gives the wrong examples that are nearest to the right
_CHOICE = 3  # a round draws from so many times the pairs that it needs, for variety


class Answers(NamedTuple):
    margins: dict[int, float]  # by the pair's number in the pool
    of_facts: list[float]  # the margins of a random sample of the dataset's facts
    misfits: list[int]  # other pairs in those sentences, with a name that is unlike any in its role


def search(
    pool: Pool, facts: np.ndarray, ask: Callable[[Sequence[int]], np.ndarray], checks: int, rng: np.random.Generator
) -> Answers:
    """`facts` are the pairs that the dataset gives the relation, and `ask` has the teacher check some pairs."""
    facts = rng.permutation(facts)[:_MOST_EXAMPLES]
    others = rng.choice(len(pool.pairs), min(_RANDOM_PAIRS, len(pool.pairs)), replace=False)
    fit = np.minimum(*(_role_fit(pool.vectors[:, role], facts, others) for role in (HEAD, TAIL)))
    first = facts[: round(_FACT_SHARE * checks)].tolist()
    margins = dict(zip(first, ask(first).tolist(), strict=True))
    for rounds_left in range(_ROUNDS, 0, -1):
        promise = np.where(fit > _PLAUSIBLE, _promise(pool.vectors, margins, others), -np.inf)
        promise[list(margins)] = -np.inf
        chosen = _choose(pool, promise, (checks - len(margins)) // rounds_left, rng)
        margins.update(zip(chosen, ask(chosen).tolist(), strict=True))
    is_beside = np.isin(pool.sentence_of, pool.sentence_of[list(margins)])
    misfits = [pair for pair in np.flatnonzero(is_beside & (fit < 0)).tolist() if pair not in margins]
    return Answers(margins, [margins[pair] for pair in first], misfits)


def _role_fit(names: np.ndarray, facts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair's name in one role: 0 for the middling name of a random pair, and 1 for that of a fact."""
    is_fact = np.arange(len(facts) + len(others)) < len(facts)
    weights = np.where(is_fact, len(others) / len(facts), 1) / 2
    scores = _fitted(names, np.concatenate([facts, others]), is_fact, weights, _ROLE_RIDGE)
    low, high = np.median(scores[others]), np.median(scores[facts])
    return (scores - low) / max(high - low, 1e-6)


def _promise(vectors: np.ndarray, margins: dict[int, float], others: np.ndarray) -> np.ndarray:
    """Higher for the pairs that are more like those of which the teacher was surest."""
    sureness = np.logaddexp(0, list(margins.values())) ** 2
    targets = np.concatenate([sureness, np.zeros(len(others))])
    weights = np.concatenate([np.ones(len(margins)), np.full(len(others), _RANDOM_WEIGHT)])
    return _fitted(vectors, np.array([*margins, *others]), targets, weights, _ANSWER_RIDGE)


def _fitted(
    vectors: np.ndarray, examples: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float
) -> np.ndarray:
    model = Ridge(ridge).fit(vectors[examples], targets.astype(np.float32), weights.astype(np.float32))
    return vectors @ model.coef_.astype(np.float32)


def _choose(pool: Pool, promise: np.ndarray, count: int, rng: np.random.Generator) -> list[int]:
    """Promising pairs with their rivals. Each language has its share, or the easiest would take all."""
    languages = np.array([sentence.language for sentence in pool.sentences])[pool.sentence_of]
    chosen = []
    for language in np.unique(languages):
        is_own = languages == language
        wanted = int(count * is_own.mean())
        open_pairs = np.flatnonzero(is_own & np.isfinite(promise))
        best = open_pairs[np.argsort(-promise[open_pairs], kind="stable")[: _CHOICE * wanted]]
        sentences = dict.fromkeys(pool.sentence_of[rng.permutation(best)].tolist())
        pairs = [pair for sentence in sentences for pair in _best_of(pool, sentence, promise)]
        chosen += pairs[:wanted]
    return chosen


def _best_of(pool: Pool, sentence: int, promise: np.ndarray) -> list[int]:
    pairs = [pair for pair in range(*pool.offsets[sentence : sentence + 2]) if np.isfinite(promise[pair])]
    return sorted(pairs, key=lambda pair: -promise[pair])[:_PAIRS_OF_SENTENCE]
