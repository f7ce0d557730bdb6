"""What the crowd decided: labels, annotators' quality, and how noisy the distant labels were."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from scipy.stats import binomtest

from ..items import Item
from ..judgments.indexed import Judgments
from ..judgments.mace import fit_mace
from ..settings import Aggregation
from .database import Project
from .progress import annotator_summaries


class ItemOutcome(NamedTuple):
    id: int
    item: Item
    holds: bool | None  # None while it has too few judgments, or they are tied
    p_true: float | None  # None while it has too few judgments
    judgments: int
    is_gold: bool

    @property
    def is_tied(self) -> bool:
        return self.holds is None and self.p_true is not None


class VerifiedBag(NamedTuple):
    shown: Item  # whose relation is of no account
    verdicts: list[ItemOutcome]  # none for an NA bag that nobody was asked about


class Outcome(NamedTuple):
    verdicts: list[ItemOutcome]  # one for each sampled item
    annotators: list[dict[str, Any]]


def decide(project: Project, settings: Aggregation, min_judgments: int) -> Outcome:
    """Run MACE on the trusted judgments, with all gold items as controls.

    MACE would break a tie by little more than which answer is the commoner, so a tied item gets no label.
    """
    answers = project.run("SELECT * FROM answers")
    trusted = [row for row in answers if row["trusted"]]
    p_true, competence = _fit(trusted, settings) if trusted else ({}, {})

    counts = Counter(row["item"] for row in trusted)
    verdicts = []
    for number, data, asked, gold, lean in project.run(
        """
        SELECT i.id, i.data, asked.id, asked.gold, asked.lean FROM items i
        JOIN items asked ON asked.id = coalesce(i.same_as, i.id) WHERE i.sampled ORDER BY i.id
        """
    ):
        holds = p = None
        if gold is not None:
            holds, p = bool(gold), float(gold)
        elif counts[asked] >= min_judgments:
            p = p_true[asked]
            holds = p > 0.5 if lean else None
        verdicts.append(ItemOutcome(number, Item.from_json(data), holds, p, counts[asked], gold is not None))

    ids = project.column("SELECT id FROM annotators ORDER BY id")
    agreement = _agreement(answers, verdicts)
    annotators = [
        summary | {"competence": competence.get(annotator)} | agreement[annotator]
        for annotator, summary in zip(ids, annotator_summaries(project), strict=True)
    ]
    return Outcome(verdicts, annotators)


def _fit(answers: Sequence[Any], settings: Aggregation) -> tuple[dict[int, float], dict[int, float]]:
    """Each item's probability of being true, and each annotator's competence, by their ids."""
    triples = [(str(row["item"]), str(row["annotator"]), str(row["answer"])) for row in answers]
    controls = {str(row["item"]): str(row["gold"]) for row in answers if row["gold"] is not None}
    judgments = Judgments.of(triples, controls)
    fit = fit_mace(judgments, settings)
    true = fit.posteriors @ [label == "1" for label in judgments.labels]
    p_true = dict(zip(map(int, judgments.items), true.tolist(), strict=True))
    competence = dict(zip(map(int, judgments.workers), fit.competence.tolist(), strict=True))
    return p_true, competence


def finished_bags(verdicts: Sequence[ItemOutcome], unasked: Sequence[Item]) -> list[VerifiedBag]:
    """The bags whose items are all labelled, and in each language the same share of those without items."""
    asked: dict[int, VerifiedBag] = {}
    for verdict in verdicts:
        asked.setdefault(verdict.item.origin["bag"], VerifiedBag(verdict.item, [])).verdicts.append(verdict)
    bags = [bag for bag in asked.values() if all(verdict.holds is not None for verdict in bag.verdicts)]
    total = Counter(bag.shown.language for bag in asked.values())
    done = Counter(bag.shown.language for bag in bags)
    for language in {item.language for item in unasked}:
        own = [item for item in unasked if item.language == language]
        finished = done[language] / total[language] if total[language] else done.total() / total.total()
        bags += [VerifiedBag(item, []) for item in own[: round(finished * len(own))]]
    return sorted(bags, key=lambda bag: bag.shown.origin["bag"])


def label_noise(bags: Sequence[VerifiedBag]) -> dict[str, Any]:
    """A bag meets the at-least-one assumption if some sentence in it states one of its distant labels."""
    labelled, guessed = [], []
    for _, verdicts in bags:
        distant = [verdict.holds for verdict in verdicts if verdict.item.origin["distant"]]
        if distant:
            labelled.append(distant)
        elif verdicts:
            guessed.append([verdict.holds for verdict in verdicts])
    return {
        "at_least_one": share([*map(any, labelled)]),
        "all_labels_hold": share([*map(all, labelled)]),
        "na_guess_holds": share([*map(any, guessed)]),
        "bags_cut": sum(bag.shown.origin["cut"] for bag in bags),
    }


def share(outcomes: Sequence[bool]) -> dict[str, Any] | None:
    """With Wilson's 95% interval."""
    if not outcomes:
        return None
    count, total = sum(outcomes), len(outcomes)
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return {"share": count / total, "count": count, "of": total, "interval": [float(low), float(high)]}


def _agreement(answers: Sequence[Any], verdicts: Sequence[ItemOutcome]) -> dict[int, dict[str, float | None]]:
    """How often each annotator's answers equal other trusted annotators', and the final labels. Gold is left out."""
    answers = [row for row in answers if row["gold"] is None]
    votes = Counter((row["item"], row["answer"]) for row in answers if row["trusted"])
    final = {verdict.id: verdict.holds for verdict in verdicts if verdict.holds is not None}
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    for row in answers:
        item, answer, tally = row["item"], row["answer"], tallies[row["annotator"]]
        tally["same"] += votes[item, answer] - row["trusted"]
        tally["others"] += votes[item, 0] + votes[item, 1] - row["trusted"]
        tally["right"] += final.get(item) == answer
        tally["labelled"] += item in final

    def shares(tally: Counter[str]) -> dict[str, float | None]:
        return {
            "agreement_with_others": tally["same"] / tally["others"] if tally["others"] else None,
            "agreement_with_labels": tally["right"] / tally["labelled"] if tally["labelled"] else None,
        }

    return defaultdict(lambda: shares(Counter()), {annotator: shares(tally) for annotator, tally in tallies.items()})
