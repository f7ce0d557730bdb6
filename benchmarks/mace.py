"""MACE's accuracy on published crowd data beside the reference implementation's, and its speed."""

import argparse
import csv
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from disrex.annotation import Judgments, MaceSettings, aggregate, fit_mace, read_judgments
from disrex.annotation.settings import Aggregation, JudgmentLayout
from disrex.cli.printing import table

# MACE.jar 0.3 with its defaults, the middle of three runs' range: on all gold items, and with a tenth as controls.
REFERENCE = {
    "snow-rte": (0.9263, 0.9319),
    "snow-temporal": (0.9416, 0.9399),
    "snow-wsd": (0.9944, 0.9937),
    "bluebirds": (0.8611, 0.8660),
    "medical-treat": (0.9035, 0.9046),
    "medical-cause": (0.7890, 0.8032),
    "product": (0.8281, 0.8394),
}


class CrowdSet(NamedTuple):
    name: str
    triples: list[tuple[str, str, str]]
    gold: dict[str, str]
    controls: Path

    def accuracy(self, prior: str, with_controls: bool) -> float:
        """On the gold items that are not controls."""
        known = {item: self.gold[item] for item in self.controls.read_text().split()} if with_controls else {}
        judgments = Judgments.of(self.triples, known)
        labels = zip(judgments.items, fit_mace(judgments, Aggregation(prior=prior)).labels, strict=True)
        return float(
            np.mean([judgments.labels[label] == self.gold[item] for item, label in labels if item not in known])
        )


def crowd_sets(root: Path) -> Iterator[CrowdSet]:
    for name in ("rte", "temporal", "wsd"):
        folder = root / f"snow-{name}"
        gold = {str(item): label for item, label in enumerate((folder / f"{name}.key").read_text().split())}
        yield CrowdSet(folder.name, read_judgments(folder / f"{name}.csv").triples, gold, folder / "controls.txt")

    folder = root / "bluebirds"
    given, truth = (yaml.safe_load((folder / name).read_text()) for name in ("labels.yaml", "gt.yaml"))
    triples = [(str(item), str(worker), str(label)) for worker in given for item, label in given[worker].items()]
    yield CrowdSet(folder.name, triples, {str(i): str(label) for i, label in truth.items()}, folder / "controls.txt")

    folder = root / "crowdtruth-medical"
    report = read_judgments(
        folder / "relex_judgments.csv", JudgmentLayout(item_column="sent_id", answer_column="relations")
    )
    for name in ("treat", "cause"):
        rows = _rows(folder / f"ground_truth_{name}.csv")
        gold = {row["SID"]: str(row["test_partition"] == "1") for row in rows if row["test_partition"] in ("1", "-1")}
        triples = [(i.split("-")[0], worker, str(f"[{name.upper()}S]" in said)) for i, worker, said in report.triples]
        yield CrowdSet(f"medical-{name}", [t for t in triples if t[0] in gold], gold, folder / f"controls_{name}.txt")

    folder = root / "product"
    gold = {row["question"]: row["truth"] for row in _rows(folder / "truth.csv")}
    yield CrowdSet(folder.name, read_judgments(folder / "answer.csv").triples, gold, folder / "controls.txt")


def cpu_seconds(folder: Path, judgments: int, per_item: int, labels: int) -> tuple[float, float]:
    """Of fitting simulated judgments, and of the whole command: reading, fitting and writing."""
    random = np.random.default_rng(0)
    item = np.arange(judgments) // per_item
    worker = (random.integers(500, size=item[-1] + 1)[item] + np.arange(judgments) % per_item * 37) % 500
    knows = random.random(judgments) < random.beta(2, 1, 500)[worker]
    label = np.where(knows, random.integers(labels, size=item[-1] + 1)[item], random.integers(labels, size=judgments))
    path = folder / "judgments.csv"
    np.savetxt(path, np.stack([item, worker, label], 1), "%d", ",", header="question,worker,answer", comments="")
    read = Judgments.of(read_judgments(path).triples)
    started = time.process_time()
    fit_mace(read)
    fitted = time.process_time()
    aggregate(MaceSettings(judgments=path, out=folder / "labels.csv"))
    return fitted - started, time.process_time() - fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crowd", type=Path, nargs="?", help="the folder of crowd data; without it, speed alone")
    parser.add_argument("--judgments", type=int, default=200_000, help="simulated judgments to time")
    args = parser.parse_args()

    if args.crowd:
        rows = [
            [f"{data.name}{', controls' * controlled}"]
            + [f"{x:.4f}" for x in (reference, *(data.accuracy(p, bool(controlled)) for p in ("uniform", "learned")))]
            for data in crowd_sets(args.crowd)
            for controlled, reference in enumerate(REFERENCE[data.name])
        ]
        print(table([["accuracy", "MACE.jar", "uniform", "learned"], *rows]), end="\n\n")
    with tempfile.TemporaryDirectory(prefix="disrex-benchmark-") as folder:
        rows = [
            [f"{per_item} an item, {labels} labels", *cpu_seconds(Path(folder), args.judgments, per_item, labels)]
            for per_item, labels in ((5, 2), (3, 2), (5, 5), (5, 37))
        ]
    print(table([[f"CPU seconds for {args.judgments:,} judgments", "fit", "file to file"], *rows]))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    main()
