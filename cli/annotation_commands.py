"""The commands with which people verify labels."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .. import annotation
from .command import Command, CommandGroup
from .printing import table

_SHARES = {
    "accepted": "Statements that hold",
    "at_least_one": "Labelled bags that meet the at-least-one assumption",
    "all_labels_hold": "Labelled bags in which every label holds",
    "na_guess_holds": "NA bags in which a model's guess holds",
}


def _create(**given: Any) -> str:
    return _status_summary(annotation.create(annotation.CreateSettings(**given)), given["project"])


def _candidates(**given: Any) -> str:
    return _status_summary(annotation.offer_candidates(annotation.CandidateSettings(**given)), given["project"])


def _invite(**given: Any) -> str:
    invited = annotation.invite(annotation.InviteSettings(**given))
    rows = [[person["name"], " ".join(person["languages"]), person["link"]] for person in invited]
    if not rows:
        return "Nobody has been invited yet. Give a --name."
    return f"{table(rows)}\n\nThe links work while this runs:\n  disrex annotate serve {shlex.quote(given['project'])}"


def _serve(**given: Any) -> None:
    def announce(local: str, organiser: str) -> None:
        print(f"Listening on {local}\nThe organiser's view, for you alone: {organiser}", flush=True)

    annotation.serve(annotation.ServeSettings(**given), announce)


def _status(as_json: bool, **given: Any) -> str:
    status = annotation.status(annotation.StatusSettings(**given))
    return json.dumps(status) if as_json else _status_summary(status, given["project"])


def _import(**given: Any) -> str:
    counts = annotation.import_files(annotation.ProjectImportSettings(**given))
    return f"{table(list(counts.items()))}\n\n{_status(as_json=False, project=given['project'])}"


def _export(as_json: bool, **given: Any) -> str:
    summary = annotation.export(annotation.ProjectExportSettings(**given))
    if as_json:
        return json.dumps(summary)
    lines = [f"Labelled {summary['labelled']:,} of {summary['items']:,} items."]
    unfinished = summary["items"] - summary["labelled"] - summary["tied"]
    if unfinished:
        needed = summary["min_judgments"]
        lines.append(f"Unlabelled, with fewer than {needed} trusted judgments: {unfinished:,}. See --min-judgments.")
    if summary["tied"]:
        lines.append(f"Unlabelled, with tied judgments: {summary['tied']:,}. One more person can settle each.")
    for key, title in _SHARES.items():
        found = summary.get(key)
        is_mixed = key == "accepted" and summary["kind"] == "bags"  # of distant labels and models' guesses
        if found and not is_mixed:
            low, high = found["interval"]
            counts = f"{found['count']:,} of {found['of']:,}"
            lines.append(f"{title}: {found['share']:.1%} ({counts}; 95% interval {low:.1%} to {high:.1%})")
    verified = [str(Path(given["out"]) / name) for name in summary["verified"]]
    lines.append(f"Wrote {''.join(f'{path}, and ' for path in verified)}the tables in {given['out']}.")
    if verified and summary["kind"] == "bags":
        lines.append(f"\nScore a model on it:\n  disrex evaluate MODEL --dataset {shlex.quote(*verified)}")
    return "\n".join(lines)


def _mace(**given: Any) -> str | None:
    settings = annotation.MaceSettings(**given)
    summary = annotation.aggregate(settings)
    return table(list(summary.items())) if settings.out else None


def _status_summary(status: Mapping[str, Any], project: str) -> str:
    languages = [
        [
            language,
            f"{counts['finished']:,} of {counts['items']:,}",
            f"{counts['judgments']:,} of {counts['judgments_wanted']:,}",
            counts["quiz_gold"],
            counts["hidden_gold"],
            f"{counts['items_per_annotator']:,} items a person",
        ]
        for language, counts in status["languages"].items()
    ]
    header = ["language", "items finished", "trusted judgments", "quiz gold", "hidden gold", "enough for"]
    parts = [table([header, *languages])]
    rows = [
        [
            person["name"],
            person["state"],
            ", ".join(f"{language} {score:.0%}" for language, score in person["quiz"].items()) or "-",
            f"{person['gold_right']} of {person['gold_answered']}",
            person["judgments"],
        ]
        for person in status["annotators"]
    ]
    if rows:
        parts.append(table([["annotator", "state", "quiz", "hidden gold", "judgments"], *rows]))
    if any(person["state"] == "tainted" for person in status["annotators"]):
        parts.append(f"Tainted: {annotation.STATES['tainted']}")
    sheet = status.get("gold_sheet")
    if sheet:
        sizes = ", ".join(f"{count:,} in {language}" for language, count in status["candidates"].items())
        parts.append(f"Wrote {sheet}, with candidates for gold items: {sizes}.")
    parts += ["\n  ".join([text, *commands]) for text, commands in annotation.next_steps(status, project, sheet)]
    return "\n\n".join(parts)


COMMANDS: Mapping[str, Command | CommandGroup] = {
    "annotate": CommandGroup(
        "Have people verify bags, extracted facts or word pairs.",
        {
            "create": Command(annotation.CreateSettings, _create),
            "candidates": Command(annotation.CandidateSettings, _candidates),
            "invite": Command(annotation.InviteSettings, _invite),
            "serve": Command(annotation.ServeSettings, _serve),
            "status": Command(annotation.StatusSettings, _status, has_json=True),
            "import": Command(annotation.ProjectImportSettings, _import),
            "export": Command(annotation.ProjectExportSettings, _export, has_json=True),
        },
    ),
    "mace": Command(annotation.MaceSettings, _mace),
}
