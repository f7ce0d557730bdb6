"""The whole protocol, from a dataset to its export, on simulated annotators who judge a simulated truth."""

import argparse
import csv
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from disrex import annotation
from disrex.annotation.items import Item
from disrex.annotation.project.database import Project
from disrex.annotation.project.protocol import Idle, next_page, submit
from disrex.annotation.sheets import save_table
from disrex.cli.printing import table
from disrex.dataset_script import StoredDataset

Truth = Callable[[str, str, str], bool]


def simulated_truth(dataset: StoredDataset, split: str, share: float) -> Truth:
    """This share of the distant labels holds, and nothing else does."""
    names, chance = dataset.record.relations, random.Random(0)
    rows = dataset.rows(split)
    labels = [(row["head_name"], names[label], row["tail_name"]) for row in rows for label in row["relations"] if label]
    holding = {label for label in labels if chance.random() < share}
    return lambda *statement: statement in holding


def simulated_annotators(truth: Truth) -> dict[str, Callable[[Item, bool], bool]]:
    """How each kind answers an item, given whether it is in the quiz."""
    chance = random.Random(0)

    def right(item: Item, accuracy: float) -> bool:
        return truth(item.head, item.relation, item.tail) == (chance.random() < accuracy)

    return {
        "careful": lambda item, quiz: right(item, 0.95),
        "sloppy": lambda item, quiz: right(item, 0.75),
        "spamming at random": lambda item, quiz: right(item, 0.5),
        "spamming True": lambda item, quiz: True,
        "spamming after the quiz": lambda item, quiz: right(item, 0.95) if quiz else True,
    }


def fill_in(sheet: Path, truth: Truth) -> None:
    rows = [
        row | {"answer": truth(row["head"].lstrip("'"), row["relation"], row["tail"].lstrip("'"))}
        for row in _rows(sheet)
    ]
    save_table(sheet, list(rows[0]), [list(row.values()) for row in rows])


def work(path: Path, truth: Truth, each: int, languages: list[str]) -> None:
    """Everybody takes a page in turn, until nobody gets one."""
    kinds = simulated_annotators(truth)
    names = {f"simulated, {kind}, {number}": kind for number in range(each) for kind in kinds}
    annotation.invite(annotation.InviteSettings(project=path, name=list(names), language=languages))
    with Project(path) as project, project.transaction():
        busy = True
        while busy:
            busy = False
            for name, kind in names.items():
                if not isinstance(page := next_page(project, project.annotator(name)), Idle):
                    submit(project, page.key, [kinds[kind](item, page.is_quiz) for item in page.items])
                    busy = True


def report(folder: Path, truth: Truth, summary: dict) -> str:
    people = defaultdict(list)
    for row in _rows(folder / "annotators.csv"):
        people[row["name"].split(", ")[1]].append(row)
    kinds = [["simulated annotators", "invited", "failed the quiz", "tainted", "trusted", "their competence"]]
    for kind, rows in people.items():
        failed, tainted = (sum(row["state"] == state for row in rows) for state in ("failed the quiz", "tainted"))
        competence = [float(row["competence"]) for row in rows if row["competence"]]
        kinds.append([kind, len(rows), failed, tainted, len(competence), mean(competence) if competence else "-"])

    labels = {row["item"]: row for row in _rows(folder / "labels.csv") if row["label"] and row["gold"] == "false"}
    holds = {item: truth(row["head"], row["relation"], row["tail"]) for item, row in labels.items()}
    votes, trusted = defaultdict(list), defaultdict(list)
    for row in _rows(folder / "judgments.csv"):
        votes[row["item"]].append(row["answer"] == "true")
        trusted[row["item"]] += [row["answer"] == "true"] * (row["_tainted"] == "false")
    systems = {
        "distant labels": lambda item: True,
        "majority of all judgments": lambda item: mean(votes[item]) > 0.5,
        "majority of trusted judgments": lambda item: mean(trusted[item]) > 0.5,
        "MACE on trusted judgments": lambda item: labels[item]["label"] == "true",
    }
    accuracies = [[name, float(mean(system(i) == holds[i] for i in holds))] for name, system in systems.items()]
    found = summary["at_least_one"]
    low, high = found["interval"]
    return "\n\n".join(
        [
            table(kinds),
            table([[f"{len(holds):,} items judged by the crowd", "accuracy"], *accuracies]),
            f"At least one: {found['share']:.3f}, 95% interval {low:.3f} to {high:.3f}",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("dataset", help="a folder or Hub id")
    parser.add_argument("--split", default="test")
    parser.add_argument("--language", default="en")
    parser.add_argument("--sample", type=int, default=1_500, help="bags, NA included")
    parser.add_argument("--each", type=int, default=10, help="simulated annotators of each kind")
    parser.add_argument("--true-share", type=float, default=0.8, help="of the distant labels")
    args = parser.parse_args()

    dataset = StoredDataset(args.dataset, args.language)
    truth = simulated_truth(dataset, args.split, args.true_share)
    with tempfile.TemporaryDirectory(prefix="disrex-benchmark-") as folder:
        project, out = Path(folder, "simulated.db"), Path(folder, "verified")
        source = {"dataset": args.dataset, "split": args.split, "sample": args.sample, "language": [args.language]}
        sheet = Path(annotation.create(annotation.CreateSettings(project=project, **source))["gold_sheet"])
        fill_in(sheet, truth)
        annotation.import_files(annotation.ProjectImportSettings(project=project, gold=sheet))
        work(project, truth, args.each, [args.language])
        print(report(out, truth, annotation.export(annotation.ProjectExportSettings(project=project, out=out))))

    names = dataset.record.relations
    bags = [row for row in dataset.rows(args.split) if row["relations"] != [0]]
    actual = mean(any(truth(b["head_name"], names[r], b["tail_name"]) for r in b["relations"]) for b in bags)
    print(f"In the simulated truth, over all {len(bags):,} labelled bags: {actual:.3f}")


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    main()
