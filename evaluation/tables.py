"""Results as tables, for the terminal and the report alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from ..common.tables import Table

Results = Mapping[str, Any]

_HEADLINE = {"auc": "AUC", "micro_f1": "micro-F1", "macro_f1": "macro-F1"}
_OTHER = {"best_micro_f1": "best micro-F1", "precision": "precision", "recall": "recall", "threshold": "threshold"}
_ERRORS = {"wrong_relation": "wrong relation", "missed": "missed as NA", "spurious": "NA as a relation"}
_SIGNIFICANT = 0.05
_RATES = ("f1", "precision", "recall")


@dataclass(frozen=True)
class Estimate:
    """A cell that holds a figure and, if the bags were resampled, its interval."""

    value: float
    interval: list[float] | None
    sign: str = ""  # "+" shows the sign of a positive number too

    @property
    def figure(self) -> str:
        return f"{self.value:{self.sign}.3f}"

    @property
    def brackets(self) -> str:
        return f"[{self.interval[0]:{self.sign}.3f}, {self.interval[1]:{self.sign}.3f}]" if self.interval else ""

    def __str__(self) -> str:
        return f"{self.figure} {self.brackets}".rstrip()


def systems_of(results: Results) -> dict[str, Results]:
    """Each system, under the shortest end of its name that tells it from the others."""
    systems = [results, *results["others"]]
    paths = [PurePath(system["name"]).parts or (".",) for system in systems]
    for length in range(1, max(map(len, paths)) + 1):
        names = ["/".join(parts[-length:]) for parts in paths]
        if len(set(names)) == len(systems):
            return dict(zip(names, systems, strict=True))
    return {f"{number}: {system['name']}": system for number, system in enumerate(systems, 1)}


def dataset_of(results: Results) -> str:
    """The dataset's name as it was given. Reports are passed around, so a full path is cut to its last part."""
    path = Path(results["dataset"]["name"])
    return path.resolve().name if path.is_absolute() or not path.name else path.as_posix()


def heading(results: Results) -> str:
    judged = ", counting only the cells that people judged" if results["judged_only"] else ""
    language = "all languages" if results["language"] == "all" else results["language"]
    size = f"{results['bags']:,} bags with {results['facts']:,} facts"
    return f"The {results['split']} split of {dataset_of(results)}, in {language}: {size}{judged}."


def overview(results: Results) -> Table:
    """A column for each system."""
    systems = systems_of(results)
    labels = _OTHER | {key: key.upper() for key in results if key.startswith("p@")}
    rows = [
        *(
            [label, *(Estimate(s[key], s["intervals"] and s["intervals"][key]) for s in systems.values())]
            for key, label in _HEADLINE.items()
        ),
        *([label, *(system.get(key) for system in systems.values())] for key, label in labels.items()),
        *(
            [label, *(system[key] and system[key]["auc"] for system in systems.values())]
            for key, label in (("names_only", "AUC from the names alone"), ("cut", "AUC of cut bags"))
            if any(system[key] for system in systems.values())
        ),
    ]
    note = "In brackets, 95% intervals from resampling the bags. " if results["intervals"] else ""
    if results["judged_only"]:
        rows[len(_HEADLINE) : len(_HEADLINE)] = [
            ["predictions that nobody judged", *(system["unjudged"] for system in systems.values())],
            *(
                [f"{label}, if unjudged cells are false", *(system["all_cells"][key] for system in systems.values())]
                for key, label in _HEADLINE.items()
            ),
        ]
    return Table("Scores", [["", *systems], *rows], note + "Best micro-F1 picks its threshold on this split.")


def differences(results: Results) -> Table:
    first, *_ = systems = systems_of(results)
    rows = [
        [f"{name}, {_HEADLINE[metric]}", Estimate(change["value"], change["interval"], "+"), change["p_value"]]
        for name, system in systems.items()
        for metric, change in system.get("difference", {}).items()
    ]
    note = "A paired bootstrap over the bags. It says nothing of the variation between training seeds."
    return Table(f"Differences from {first}", [["", "difference", "p"], *rows], note)


def languages_compared(results: Results) -> list[Table]:
    """A table for each headline metric, with a column for each system."""
    systems = systems_of(results)
    facts = {language: row["facts"] for system in systems.values() for language, row in system["languages"].items()}
    languages = sorted(facts.keys() - {results["language"]})
    parts = []
    for metric, label in _HEADLINE.items():
        rows = [
            [language, facts[language], *(_in_language(system, language, metric) for system in systems.values())]
            for language in languages
        ]
        parts.append(Table(f"{label} by language", [["language", "facts", *systems], *rows]))
    return parts


def relations_compared(results: Results) -> Table:
    """A column for each system. A relation without facts has no F1, and is left out."""
    systems = systems_of(results)
    rows = [
        [name, row["facts"], *(system["relations"][name]["f1"] for system in systems.values())]
        for name, row in results["relations"].items()
        if row["facts"]
    ]
    return Table("F1 by relation", [["relation", "facts", *systems], *rows])


def verdicts(results: Results) -> list[str]:
    """In words: which system is better, and where a verified score flatters one."""
    first, *_ = systems = systems_of(results)
    lines = []
    for name, system in systems.items():
        if system["unjudged"]:
            least = system["all_cells"]
            lines.append(
                f"Nobody judged {system['unjudged']:,} predictions of {name}, which can flatter its scores. "
                f"If unjudged cells are false, its AUC is {least['auc']:.3f} and its micro-F1 {least['micro_f1']:.3f}."
            )
        change = system.get("difference", {}).get("auc")
        if change:
            better, worse = (name, first) if change["value"] > 0 else (first, name)
            verdict = "is better than" if change["p_value"] < _SIGNIFICANT else "is not clearly better than"
            lines.append(f"By AUC, {better} {verdict} {worse}.")
    return lines


def details(system: Results) -> dict[str, Table]:
    """One system's tables."""
    languages = {name + " (unseen in training)" * row["unseen"]: row for name, row in system["languages"].items()}
    unjudged = " Nor is one whose only predictions nobody judged." if system["unjudged"] else ""
    metrics = _HEADLINE | {"best_micro_f1": _OTHER["best_micro_f1"]}
    return {
        "languages": Table(
            "By language",
            [
                ["language", "bags", "facts", *metrics.values()],
                *(
                    [name, row["bags"], row["facts"], *(row["metrics"] and row["metrics"][key] for key in metrics)]
                    for name, row in languages.items()
                ),
            ],
            "A language's bags hold only its own sentences.",
        ),
        "errors": Table(
            "Errors by type",
            [
                ["language", "errors", *_ERRORS.values()],
                *([name, *_shares(row["errors"])] for name, row in languages.items()),
            ],
            "The paper's types 1, 2 and 3, in bags. A bag that gets only some of its relations is in none of them."
            + unjudged,
        ),
        "label_counts": Table(
            "By number of gold labels",
            [
                ["labels", "bags", "micro-F1", "precision", "recall"],
                *([count, row["bags"], *map(row.get, _RATES)] for count, row in system["label_counts"].items()),
            ],
        ),
        "frequency": Table(
            "The most and least frequent relations",
            [
                ["", "macro-F1"],
                *(
                    [f"{end}: {', '.join(row['relations'])}", row["macro_f1"]]
                    for end, row in system["frequency"].items()
                ),
            ],
        ),
        "relations": Table(
            "By relation",
            [
                ["relation", "facts", "predicted", "F1", "precision", "recall"],
                *(
                    [name, row["facts"], row["predicted"], *map(row.get, _RATES)]
                    for name, row in system["relations"].items()
                ),
            ],
        ),
        "confusions": Table(
            "The most confused relations",
            [["missed", "predicted instead", "bags"], *([*row.values()] for row in system["confusions"])],
        ),
    }


def probe_sentence(system: Results) -> str | None:
    probe = system["embeddings"] and system["embeddings"]["language_probe"]
    return probe and (
        f"A linear probe tells a sentence's language from its vector {probe['accuracy']:.0%} of the time, "
        f"where chance is {probe['chance']:.0%} ({probe['sentences']:,} sentences of multilingual bags)."
    )


def _in_language(system: Results, language: str, metric: str) -> float | None:
    """A file of predictions may have no scores for a language, and a language may have no facts."""
    metrics = system["languages"].get(language, {}).get("metrics")
    return metrics and metrics[metric]


def _shares(errors: Mapping[str, int]) -> list[Any]:
    total = sum(errors.values())
    return [total, *(f"{errors[kind] / total:.1%}" if total else None for kind in _ERRORS)]
