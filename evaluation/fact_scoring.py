"""`disrex evaluate FOUND --gold FILE`: how many extracted facts are right, and how many true ones were found."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.extracted import read_facts
from ..common.pipes import rereadable
from ..dataset_script.kb import KbSettings
from ..modeling.merging import spelling
from .facts import MISTAKES, CheckedFact, Fact, Gold
from .gold_files import read_gold

_SHOWN = 10  # mistakes of each kind


def evaluate_facts(
    found: str | Path, gold: str | Path, threshold: float | None = None, reading: KbSettings | None = None
) -> dict[str, Any]:
    """Score a file that `disrex extract` wrote, against a table of facts or labelled documents.

    Args:
        found: JSON Lines or CSV, with `head`, `relation` and `tail`, and optionally `score`.
        gold: The true facts, in any form that `--kb` or `disrex import` reads, or labelled documents.
        threshold: Facts that score less are left out.
        reading: How to read a table of true facts, such as which column is which.

    Returns:
        The numbers of extracted `facts` and of `gold` ones, `precision`, `recall` and `f1`, and the same for each of
        the `relations`. `ap` is the ranking's average precision. `mistakes` has the `count` and the ten worst
        `examples` of each kind: repeated, reversed, wrong_relation, unrelated, unknown_entity and missed.

    For a file that holds one of two true facts, and nothing else:

    >>> scores = evaluate_facts("found.jsonl", "facts.csv")
    >>> scores["precision"], scores["recall"], scores["mistakes"]["missed"]["count"]
    (1.0, 0.5, 1)
    """
    if not rereadable(Path(found)).is_file():
        raise UserError(f"{found} is no file. --gold scores a file of facts, which `disrex extract --out` writes.")
    truth = read_gold(rereadable(Path(gold)), reading)
    facts = [fact for fact in _read(Path(found)) if threshold is None or fact["score"] >= threshold]
    relations = {spelling(fact.relation) for fact in truth.facts.values()}
    if len(relations) == 1:  # labels for one relation say nothing of the others
        facts = [fact for fact in facts if spelling(fact["relation"]) in relations]
    checks = list(truth.judge(facts))
    return _rates(checks, len(truth.facts)) | {
        "ap": _average_precision(checks, len(truth.facts)),
        "relations": _by_relation(checks, truth),
        "mistakes": _mistakes(checks, truth),
    }


def _read(path: Path) -> Iterator[Fact]:
    """Another system's facts may have no scores and no evidence."""
    for line, fields in read_facts(path):
        try:
            fact: dict[str, Any] = {key: fields[key].strip() for key in ("head", "relation", "tail")}
            fact["score"] = float(str(fields.get("score", 1)).replace(",", "."))
            fact["evidence"] = [
                {"text": s["text"].rstrip(), "head": [*map(int, s["head"])], "tail": [*map(int, s["tail"])]}
                for s in fields.get("evidence") or ()
            ]
            if not math.isfinite(fact["score"]):
                raise ValueError("the score is not a number")
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise UserError(
                f"{path}, line {line}: expected head, relation, tail and score, as `disrex extract` writes them "
                f"({error!r})."
            ) from None
        yield fact


def _rates(checks: Sequence[CheckedFact], relevant: int) -> dict[str, Any]:
    """One fact can state two true ones, where two entities share a name. So the two counts may differ."""
    precision = sum(not check.mistake for check in checks) / max(1, len(checks))
    recall = sum(len(check.found) for check in checks) / max(1, relevant)
    f1 = 2 * precision * recall / (precision + recall or 1)
    return {"facts": len(checks), "gold": relevant, "precision": precision, "recall": recall, "f1": f1}


def _average_precision(checks: Sequence[CheckedFact], relevant: int) -> float:
    right, area = 0, 0.0
    for rank, check in enumerate(checks, start=1):
        right += not check.mistake
        area += len(check.found) * right / rank
    return area / relevant


def _by_relation(checks: Sequence[CheckedFact], gold: Gold) -> dict[str, dict[str, Any]]:
    """From the most frequent down, under the true facts' spelling."""
    names = {spelling(check.fact["relation"]): check.fact["relation"] for check in checks}
    names |= {spelling(fact.relation): fact.relation for fact in gold.facts.values()}
    sizes = Counter(spelling(fact.relation) for fact in gold.facts.values())
    own: dict[str, list[CheckedFact]] = {key: [] for key in sorted(names, key=lambda key: (-sizes[key], key))}
    for check in checks:
        own[spelling(check.fact["relation"])].append(check)
    return {names[key]: _rates(own[key], sizes[key]) for key in own}


def _mistakes(checks: Sequence[CheckedFact], gold: Gold) -> dict[str, dict[str, Any]]:
    wrong = {kind: [check.fact for check in checks if check.mistake == kind] for kind in MISTAKES}
    found = set().union(*(check.found for check in checks))
    wrong["missed"] = [
        {"head": fact.head.names[0], "relation": fact.relation, "tail": fact.tail.names[0]}
        for key, fact in gold.facts.items()
        if key not in found
    ]
    return {kind: {"count": len(facts), "examples": facts[:_SHOWN]} for kind, facts in wrong.items()}
