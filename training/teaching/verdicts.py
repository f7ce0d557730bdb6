"""What the teacher has said of a dataset, and how its margins are read."""

import enum
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import xxhash

from .sentences import NamePair, PairedSentence

# How sure a teacher gets depends on a statement's wording. So a yes counts by how near it is to the relation's surest.
_SUREST_QUANTILE, _NEAR_SUREST, _LEAST_YES = 0.9, 1.5, 0.5
_DOUBT = 2.0  # how far below a yes the margins are that settle nothing
_CLEAR_NO = -3.0
_USUALLY_STATED = 0.5


class Verdict(enum.StrEnum):
    STATED = enum.auto()
    DOUBTFUL = enum.auto()
    UNSTATED = enum.auto()
    CLEARLY_UNSTATED = enum.auto()


@dataclass(frozen=True)
class Scale:
    """How to read the teacher's margins for one relation."""

    yes: float
    stated_share: float  # of the dataset's facts whose names share a sentence, by a lenient reading

    @classmethod
    def of(cls, margins: Sequence[float], margins_of_facts: Sequence[float]) -> "Scale":
        surest = float(np.quantile(margins, _SUREST_QUANTILE))
        return cls(max(_LEAST_YES, surest - _NEAR_SUREST), float(np.mean(np.greater(margins_of_facts, 0))))

    @property
    def is_noisy(self) -> bool:
        """Whether a distant label of this relation is not to be believed unless the teacher confirms it."""
        return self.stated_share < _USUALLY_STATED

    def verdict(self, margin: float) -> Verdict:
        if margin >= self.yes:
            return Verdict.STATED
        if margin >= self.yes - _DOUBT:
            return Verdict.DOUBTFUL
        return Verdict.UNSTATED if margin > _CLEAR_NO else Verdict.CLEARLY_UNSTATED


@dataclass
class Verdicts:
    """They go by a hash of the sentence and the two names, so they hold none of the user's text."""

    noisy: list[int] = field(default_factory=list)  # relations
    by_pair: dict[str, list[tuple[int, Verdict]]] = field(default_factory=dict)  # each with its relation

    def add(self, sentence: PairedSentence, pair: NamePair, relation: int, verdict: Verdict) -> None:
        self.by_pair.setdefault(_key(sentence, pair), []).append((relation, verdict))

    def on(self, sentence: PairedSentence, pair: NamePair) -> dict[int, Verdict]:
        return dict(self.by_pair.get(_key(sentence, pair), ()))

    def upholds(self, relation: int, verdicts: Sequence[Verdict]) -> bool:
        """Whether a distant label stands, after these verdicts on the sentences that might state it."""
        if relation in self.noisy:
            return Verdict.STATED in verdicts
        return not verdicts or any(verdict != Verdict.CLEARLY_UNSTATED for verdict in verdicts)

    def to_json(self) -> str:
        return json.dumps(vars(self))


def _key(sentence: PairedSentence, pair: NamePair) -> str:
    return xxhash.xxh3_64_hexdigest(f"{[*pair.head, *pair.tail]} {sentence.text}".encode())
