"""The paper's analyses of one system's scores, as plain values that JSON can hold."""

from typing import Any

import numpy as np

from ..dataset_script.storage import ALL_LANGUAGES
from .metrics import Curve, bag_metrics, rates
from .split import GoldSplit, System

_EXTREMES = 3
_MOST_LABELS = 4  # bags with more count with these
_CONFUSIONS = _MISTAKES = 10
_SENTENCES_SHOWN = 3
_CURVE_POINTS = 200


class _Decisions:
    """A config's cells without NA, at the system's threshold."""

    def __init__(self, system: System, split: GoldSplit, config: str) -> None:
        self.scores, self.gold = (cells[:, 1:] for cells in split.cells(system.scores[config], config))
        self.chosen = self.scores >= system.threshold
        self.right = self.chosen & self.gold
        self.wrong = self.chosen & ~self.gold
        self.missed = self.gold & ~self.chosen
        self.all_scores = system.scores[config][:, 1:]
        self.unjudged = (self.all_scores >= system.threshold) & ~self.chosen  # predicted, but neither right nor wrong

    def counts(self, axis: int) -> np.ndarray:
        """The correct, predicted and relevant cells of each relation (0) or bag (1)."""
        return np.stack([cells.sum(axis=axis) for cells in (self.right, self.chosen, self.gold)], axis=1)


def analyse(system: System, split: GoldSplit, seed: int) -> dict[str, Any]:
    cells = split.cells(system.scores[split.config])
    decisions, names = _Decisions(system, split, split.config), split.relations[1:]
    relations = _by_relation(decisions, names)

    def metrics(scores: np.ndarray | None) -> dict[str, float] | None:
        return None if scores is None else bag_metrics(*split.cells(scores), system.threshold)

    return {
        "name": system.name,
        "threshold": system.threshold,
        **bag_metrics(*cells, system.threshold),
        "names_only": metrics(system.names_only),
        "cut": metrics(system.cut),
        **_beyond_judged(system, split, decisions),
        "languages": {key: _language(system, split, key) for key in split.bags_of if key in system.scores},
        "relations": relations,
        "frequency": _frequency_extremes(relations),
        "label_counts": _by_label_count(decisions),
        "confusions": _confusions(decisions, names),
        "mistakes": _mistakes(decisions, split, seed),
        "curve": _curve(decisions),
        "embeddings": system.embeddings,
    }


def _beyond_judged(system: System, split: GoldSplit, decisions: _Decisions) -> dict[str, Any]:
    """Scoring only judged cells hides a system's other false positives, so these count all the rest as negatives."""
    if split.judged is None:
        return {"unjudged": None, "all_cells": None}
    all_cells = bag_metrics(system.scores[split.config], split.gold, system.threshold)
    return {"unjudged": int(decisions.unjudged.sum()), "all_cells": all_cells}


def _language(system: System, split: GoldSplit, config: str) -> dict[str, Any]:
    """Tables 1 and 4 to 6. A language without facts has no metrics."""
    scores, gold = split.cells(system.scores[config], config)
    decisions = _Decisions(system, split, config)
    positive, is_wrong = decisions.gold.any(axis=1), decisions.wrong.any(axis=1)
    predicts_na = ~(decisions.chosen | decisions.unjudged).any(axis=1)
    errors = {
        "wrong_relation": int((positive & is_wrong).sum()),
        "missed": int((positive & predicts_na).sum()),
        "spurious": int((~positive & is_wrong).sum()),
    }
    return {
        "bags": len(gold),
        "facts": int(decisions.gold.sum()),
        "unseen": system.languages is not None and config not in (ALL_LANGUAGES, *system.languages),
        "metrics": bag_metrics(scores, gold, system.threshold) if positive.any() else None,
        "errors": errors,
    }


def _by_relation(decisions: _Decisions, names: list[str]) -> dict[str, dict[str, Any]]:
    """Table 9, from the most frequent relation down. One without facts has no recall or F1."""
    rows = [
        (name, {"facts": int(relevant), "predicted": int(predicted)} | _defined_rates(correct, predicted, relevant))
        for name, (correct, predicted, relevant) in zip(names, decisions.counts(axis=0), strict=True)
    ]
    return dict(sorted(rows, key=lambda row: -row[1]["facts"]))


def _defined_rates(correct: np.ndarray, predicted: np.ndarray, relevant: np.ndarray) -> dict[str, Any]:
    defined = {"precision": predicted, "recall": relevant, "f1": relevant}
    return {name: value if defined[name] else None for name, value in rates(correct, predicted, relevant).items()}


def _frequency_extremes(relations: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """Table 2."""
    present = [name for name, row in relations.items() if row["facts"]]
    ends = {"most": present[:_EXTREMES], "least": present[-_EXTREMES:]}
    return {
        end: {"relations": names, "macro_f1": float(np.mean([relations[name]["f1"] for name in names]))}
        for end, names in ends.items()
    }


def _by_label_count(decisions: _Decisions) -> dict[str, dict[str, Any]]:
    """Tables 7 and 8, and then all multi-label bags together."""
    counts = decisions.counts(axis=1)
    labels = counts[:, 2]
    groups = {str(number): labels == number for number in range(1, _MOST_LABELS)}
    groups |= {f"{_MOST_LABELS}+": labels >= _MOST_LABELS, "2+": labels >= 2}
    return {
        name: {"bags": int(bags.sum())} | _defined_rates(*counts[bags].sum(axis=0)) for name, bags in groups.items()
    }


def _confusions(decisions: _Decisions, names: list[str]) -> list[dict[str, Any]]:
    """The bags in which one relation was missed and another wrongly predicted."""
    counts = decisions.missed.T.astype(np.float32) @ decisions.wrong.astype(np.float32)
    top = np.unravel_index(np.argsort(-counts, axis=None, kind="stable")[:_CONFUSIONS], counts.shape)
    pairs = [(gold, predicted) for gold, predicted in zip(*top, strict=True) if counts[gold, predicted]]
    return [{"gold": names[g], "predicted": names[p], "bags": int(counts[g, p])} for g, p in pairs]


def _mistakes(decisions: _Decisions, split: GoldSplit, seed: int) -> dict[str, list[dict[str, Any]]]:
    """Section 4.3: the bags with the highest wrong scores, and a sample of all bags with an error."""
    wrong = np.flatnonzero(decisions.wrong.any(axis=1))
    confidence = np.where(decisions.wrong[wrong], decisions.scores[wrong], -np.inf).max(axis=1)
    faulty = np.flatnonzero((decisions.wrong | decisions.missed).any(axis=1))
    names = split.relations[1:]

    def best_first(bag: int, cells: np.ndarray) -> dict[str, float]:
        scores = decisions.all_scores[bag]
        labels = sorted(np.flatnonzero(cells[bag]), key=lambda label: -scores[label])
        return {names[label]: float(scores[label]) for label in labels}

    def describe(bag: int) -> dict[str, Any]:
        row = split.rows[bag]
        return {key: row[key] for key in ("head_id", "head_name", "tail_id", "tail_name")} | {
            "gold": [names[label] for label in np.flatnonzero(decisions.gold[bag])],
            "predicted": best_first(bag, decisions.chosen),
            "unjudged": best_first(bag, decisions.unjudged),
            "size": len(row["sentences"]),
            "sentences": row["sentences"][:: -(-len(row["sentences"]) // _SENTENCES_SHOWN)],
        }

    return {
        "confident": [describe(bag) for bag in wrong[np.argsort(-confidence, kind="stable")[:_MISTAKES]]],
        "random": [describe(bag) for bag in np.random.default_rng(seed).permutation(faulty)[:_MISTAKES]],
    }


def _curve(decisions: _Decisions) -> dict[str, list[float]]:
    """The points at which the curve first reaches evenly spaced recalls."""
    precision, recall = Curve.of(decisions.scores, decisions.gold).precision_recall()
    points = np.unique(np.searchsorted(recall, np.linspace(0, recall[-1], _CURVE_POINTS)))
    return {"recall": recall[points].tolist(), "precision": precision[points].tolist()}
