"""What the organiser should do next, in the same words on the command line and on their page."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .instructions import language_name


class Step(NamedTuple):
    text: str
    commands: Sequence[str] = ()


def next_steps(status: Mapping[str, Any], project: str, sheet: str | None = None) -> list[Step]:
    """The advice for a project in this `status`. `sheet` is a gold sheet that has just been written."""
    if status["done"]:
        return [Step("All items are finished.", [_command("export", project, "--out", "verified")])]
    languages = status["languages"].items()
    return [
        Step(f"{language_name(code)}: {text}", commands)
        for code, counts in languages
        for text, commands in language_steps(code, counts, project, sheet)
    ]


def language_steps(code: str, counts: Mapping[str, Any], project: str, sheet: str | None = None) -> Iterator[Step]:
    """One step for each cause that holds up a language."""
    rows, people = counts["gold_needed"], counts["annotators_needed"]
    add_gold = [_command("import", project, "--gold", sheet or "SHEET")]
    if rows and not counts["quiz_gold"]:
        yield Step(
            f"Nobody can start without gold items. Write true or false in at least {rows:,} rows of "
            f"{sheet or 'the gold sheet'}, and leave unclear rows blank. With fewer, the work takes more people.",
            add_gold,
        )
        return

    if counts["tied"]:
        yield Step(
            f"The judgments are tied on {counts['tied']:,} of the items. Each waits for one more person, "
            "and until then has no label."
        )
    stopped = f"Out of gold: {', '.join(counts['out_of_gold'])}. " if counts["out_of_gold"] else ""
    if not sheet:
        add_gold.insert(0, _command("candidates", project, "--language", code))
    if rows:
        yield Step(
            f"{stopped}There are too few gold items to finish, since nobody sees one twice. "
            f"Answer at least {rows:,} more, in {sheet or 'your gold sheet or a new one'}.",
            add_gold,
        )
    elif stopped:
        yield Step(f"{stopped}The others can finish, or more gold items let everybody go on.", add_gold)
    if people:
        invite = _command("invite", project, "--language", code, "--name", "NAME")
        yield Step(f"Invite at least {people} more, since nobody judges an item twice.", [invite])
    if counts["elsewhere"]:
        yield Step(
            f"Nobody is working on it. These could, but are in another language: {', '.join(counts['elsewhere'])}. "
            f"They switch by choosing {language_name(code)} on their page of instructions."
        )


def _command(*words: str) -> str:
    return shlex.join(["disrex", "annotate", *words])
