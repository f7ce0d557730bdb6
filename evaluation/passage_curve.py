"""Judging what a model finds in a dataset's passages, which it reads as it would new text."""

import enum
import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..dataset_script.storage import StoredDataset
from ..modeling.facts import Finding, SplitText, pool_findings
from .curves import Curve, weighted_curve, without_missed
from .facts import Gold, GoldEntity, GoldFact

Row = Mapping[str, Any]
_Weights = Mapping[Hashable, float]  # of true facts

_REMEMBERED_PASSAGES = 100_000
_FEWEST_NEW_FACTS = 50
# Where every true fact scores near 1, these show that far lower thresholds do as well, and so leave new text some room.
_LOW_THRESHOLDS = [step / 20 for step in range(1, 20)]
# Of what a model finds. Less is about unlisted names with a complete KB, and more if it takes any word for a name.
_GAP_SHARES = 0.3, 0.8


class Judgment(NamedTuple):
    curve: Curve | None
    new_text_curve: Curve | None  # without the facts that training states, if enough others are left
    unlisted_share: float  # of the findings, which have a name that the labels lack
    has_gaps: bool  # whether that share shows that the knowledge base lacks many names


class _Names(enum.Enum):
    """What a passage's labels say of the two names in a finding."""

    LISTED = enum.auto()  # the knowledge base has both
    UNLISTED = enum.auto()  # no name is marked where one of them stands
    UNKNOWN = enum.auto()  # one is a name that the knowledge base lacks, or the pair's label is withheld


def texts_of(rows: Iterable[Row]) -> list[SplitText]:
    return [SplitText(row["text"], row["sentences"], row["language"]) for row in rows]


class PassageJudge:
    """Holds some of a dataset's held-out `rows`, whose texts a model is to read."""

    def __init__(self, dataset: StoredDataset, rows: Sequence[Row]) -> None:
        self._relations, self._rows = dataset.record.relations, rows
        stated = [(fact, row["weight"]) for row in self._rows for fact in self._facts(row)]
        self._gold = Gold(fact for fact, _ in stated)
        # A passage stands for `weight` others that the build left out, and a fact for as many as its likeliest does.
        self._weights: dict[Hashable, float] = {fact.id: weight for fact, weight in sorted(stated, key=lambda s: -s[1])}
        self._new = dict(self._weights)  # those that training does not state, and so the model cannot have by heart
        for row in itertools.islice(dataset.passages("train"), _REMEMBERED_PASSAGES):
            for fact in self._facts(row):
                self._new.pop(fact.id, None)

    def judge(self, found: Iterable[tuple[int, Finding]]) -> Judgment:
        """Each finding comes with its text's place."""
        findings: dict[_Names, list[Finding]] = {kind: [] for kind in _Names}
        for number, finding in found:
            placed = finding._replace(evidence=[s | {"passage": number} for s in finding.evidence])
            findings[_names_of(self._rows[number], finding)].append(placed)
        listed = sum(finding.score for finding in findings[_Names.LISTED])
        unlisted = sum(finding.score for finding in findings[_Names.UNLISTED])
        share = unlisted / (listed + unlisted) if unlisted else 0.0
        has_gaps = _GAP_SHARES[0] < share < _GAP_SHARES[1]
        curve = self._curve(findings, self._weights, has_gaps)
        of_new = self._curve(findings, self._new, has_gaps) if len(self._new) >= _FEWEST_NEW_FACTS else None
        return Judgment(curve, of_new or curve, share, has_gaps)

    def _curve(self, findings: Mapping[_Names, list[Finding]], facts: _Weights, has_gaps: bool) -> Curve | None:
        """A fact about an unlisted name is wrong, unless the knowledge base has gaps. It is never promised as right."""
        strict = self._judged(findings[_Names.LISTED] + findings[_Names.UNLISTED], facts)
        lenient = has_gaps and self._judged(findings[_Names.LISTED], facts)
        if not (strict and lenient):
            return strict
        places = np.searchsorted(strict["threshold"][::-1], lenient["threshold"], side="right")
        return lenient | {"least_precision": [[*strict["least_precision"], 0.0][-1 - place] for place in places]}

    def _judged(self, findings: Iterable[Finding], facts: _Weights) -> Curve | None:
        """Finding another true fact than those counts for nothing."""
        cells, missed = [], dict(facts)  # score, whether it is true, weight
        for fact, found, _ in self._gold.judge(finding.as_fact() for finding in pool_findings(findings)):
            cells += [(fact["score"], True, missed.pop(key)) for key in found if key in facts]
            if not found:
                cells.append((fact["score"], False, self._rows[fact["evidence"][0]["passage"]]["weight"]))
        if len(missed) == len(facts):
            return None
        scores, gold, weights = np.array(cells + [(0, True, weight) for weight in missed.values()]).T
        return without_missed(weighted_curve(scores, gold > 0, weights, _LOW_THRESHOLDS))

    def _facts(self, row: Row) -> Iterator[GoldFact]:
        """A fact counts once in each language, since its entities may go by other names there."""
        entities = [
            GoldEntity((row["language"], entity["id"]), [row["text"][start:end] for start, end in entity["mentions"]])
            for entity in row["entities"]
        ]
        for fact in row["facts"]:
            yield GoldFact(entities[fact["head"]], self._relations[fact["relation"]], entities[fact["tail"]])


def _names_of(row: Row, finding: Finding) -> _Names:
    best, entities = finding.evidence[0], []
    for end in ("head", "tail"):
        span = [best["start"] + offset for offset in best[end]]
        touched = [number for number, entity in enumerate(row["entities"]) if _touches(span, entity["mentions"])]
        is_linked = any(row["entities"][number]["id"] is not None for number in touched)
        if not is_linked and (touched or _touches(span, row["unsure"])):
            return _Names.UNKNOWN
        entities.append(touched)
    if any([head, tail] in row["unlabelled"] for head, tail in itertools.product(*entities)):
        return _Names.UNKNOWN
    return _Names.LISTED if all(entities) else _Names.UNLISTED


def _touches(span: Sequence[int], others: Iterable[Sequence[int]]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
