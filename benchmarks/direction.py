"""How often a test fact of a one-way relation scores higher than its reverse."""

import argparse
from collections import Counter

from disrex.cli.printing import table
from disrex.dataset_script import StoredDataset
from disrex.modeling import BagRelationModel
from disrex.modeling.hardware import best_device

_ONE_WAY = 0.05  # a relation is one-way if less than this share of its training facts holds in reverse too


def one_way_relations(dataset: StoredDataset) -> set[int]:
    rows = dataset.rows("train")
    facts = {(row["head_id"], label, row["tail_id"]) for row in rows for label in row["relations"] if label}
    sizes, mutual = Counter(label for _, label, _ in facts), Counter(fact[1] for fact in facts if fact[::-1] in facts)
    return {label for label, size in sizes.items() if mutual[label] < _ONE_WAY * size}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("dataset")
    args = parser.parse_args()

    dataset, model = StoredDataset(args.dataset), BagRelationModel.from_pretrained(args.model).to(best_device())
    one_way = one_way_relations(dataset)
    rows = [row for row in dataset.rows("test") if one_way & set(row["relations"])]
    reverse = [
        row | {"sentences": [s | {"head": s["tail"], "tail": s["head"]} for s in row["sentences"]]} for row in rows
    ]
    facts, right = Counter[str](), Counter[str]()
    for row, forward, backward in zip(rows, model.predict(rows), model.predict(reverse), strict=True):
        for name in (dataset.record.relations[label] for label in one_way & set(row["relations"])):
            facts.update([name, "all"])
            right.update([name, "all"] * (forward["scores"][name] > backward["scores"][name]))
    print(table([["relation", "facts", "right"], *([name, n, right[name] / n] for name, n in facts.most_common())]))


if __name__ == "__main__":
    main()
