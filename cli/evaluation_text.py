"""What `evaluate` and `reproduce` print."""

from collections.abc import Mapping
from typing import Any

from ..common.tables import Table, show
from ..evaluation import tables as results_tables
from .printing import one_line, tables

_MISTAKES_SHOWN = 3
_FIGURES = ("AUC", "micro-F1", "macro-F1")


def scores_text(results: Mapping[str, Any]) -> str:
    parts = [results_tables.overview(results), results_tables.differences(results)]
    return "\n\n".join([results_tables.heading(results), tables(parts), *results_tables.verdicts(results)])


def evaluation_text(results: Mapping[str, Any]) -> str:
    """Each system's analyses, and last, where they stay in view, the scores."""
    parts = []
    for name, system in results_tables.systems_of(results).items():
        parts += [f"== {name} ==", tables(results_tables.details(system).values())]
        for kind, bags in system["mistakes"].items():
            parts.append(bags and "\n".join([f"{kind.capitalize()} mistakes", *map(_mistake, bags[:_MISTAKES_SHOWN])]))
        parts.append(results_tables.probe_sentence(system))
    if results["others"]:
        compared = [*results_tables.languages_compared(results), results_tables.relations_compared(results)]
        parts += ["== Side by side ==", tables(compared)]
    return "\n\n".join(filter(None, [*parts, scores_text(results)]))


def _mistake(bag: Mapping[str, Any]) -> str:
    judged = [f"{name} ({score:.2f})" for name, score in bag["predicted"].items()]
    unjudged = [f"{name} ({score:.2f}, not judged)" for name, score in bag["unjudged"].items()]
    predicted = ", ".join(judged + unjudged)
    gold = ", ".join(bag["gold"])
    lines = [
        f"{bag['head_name']} -> {bag['tail_name']}: predicted {predicted or 'NA'}; gold {gold or 'NA'}",
        f"  {bag['sentences'][0]['text']}",
    ]
    return "\n".join(map(one_line, lines))


def reproduction_text(results: Mapping[str, Any]) -> str:
    systems, parts = results["systems"], []
    for name, system in systems.items():
        if analysis := system["analyses"].get("all"):
            details = results_tables.details(analysis)
            for key, numbers in (
                ("frequency", "2"),
                ("errors", "5 and 6"),
                ("label_counts", "7 and 8"),
                ("relations", "9"),
            ):
                parts.append(details[key]._replace(title=f"{name}: {details[key].title} (table {numbers})"))
    by_language = [
        [f"{name}, {config}", *_beside(figures, system["published"], config)]
        for name, system in systems.items()
        for config, figures in system["figures"].items()
        if config != "all"
    ]
    overall = [
        [name + label, *_beside(figures, system["published"], "all")]
        for name, system in systems.items()
        for label, figures in (("", system["figures"]["all"]), (", bags cut to 2", system["cut"]))
    ]
    parts += [
        Table("By language (tables 1 and 4)", [["", *_FIGURES], *by_language]),
        Table("All languages (table 3)", [["", *_FIGURES], *overall]),
    ]
    notes = ["As in the paper, micro-F1 is the best on the curve, and macro-F1 counts NA as a score of 0."]
    if any(system["published"] for system in systems.values()):
        notes.append("The paper's figures are in brackets." + " Its split is not this one." * results["own_split"])
    if changes := results["changed_settings"]:
        notes.append(f"Unlike the paper: {', '.join(f'{name} {value}' for name, value in changes.items())}.")
    return tables(parts) + "\n\n" + "\n".join(notes)


def _beside(ours: list[float] | None, published: Mapping[str, Any] | None, config: str) -> list[str]:
    nothing = [None] * len(_FIGURES)
    theirs = (published or {}).get(config, nothing)
    return [show(own) + (f" ({other})" if other else "") for own, other in zip(ours or nothing, theirs, strict=True)]
