"""Facts from raw text: every pair that hashes to the test split, at the default and at the dataset's threshold.

The model must have learnt from the bags of a `disrex build --split pairs` of the same text and KB, so that it has
seen none of these pairs.
"""

import argparse
import contextlib
import itertools
import random
from collections.abc import Iterable

import pyarrow as pa

from disrex.cli.printing import table
from disrex.common.errors import UserError
from disrex.dataset_script.jobs.database import open_database
from disrex.dataset_script.kb.relation_names import local_name
from disrex.extraction import Extractor, ExtractSettings
from disrex.extraction.extracting import open_extractor
from disrex.extraction.occurrences import Occurrence
from disrex.extraction.reading import read_occurrences
from disrex.extraction.threshold import choose_threshold

from .harness import scratch


def _test_pairs(extractor: Extractor, occurrences: Iterable[Occurrence]) -> set[tuple[int, int]]:
    assert extractor.kb
    pairs = {(o.first, o.second) for o in occurrences}
    entities = extractor.kb.entities({*itertools.chain(*pairs)})
    listed = pa.Table.from_pylist([{"a": a, "b": b, "x": entities[a].id, "y": entities[b].id} for a, b in pairs])
    with scratch() as folder, open_database(folder, 1) as db:
        return set(db.from_arrow(listed).filter("pair_split(x, y) = 'test'").select("a", "b").fetchall())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--text", nargs="+", required=True, metavar="LANG=PATH")
    parser.add_argument("--kb", nargs="+", required=True)
    parser.add_argument("--ner", default="spacy")
    parser.add_argument("--sample", type=int, default=40, help="new facts to print, for reading")
    args = parser.parse_args()

    # In torch, any model scores bags.
    settings = ExtractSettings(
        args.model, text=args.text, kb=args.kb, ner=[args.ner], linked_only=True, precision="fp32"
    )
    with (
        open_extractor(settings) as (extractor, files),
        read_occurrences(files, extractor.pipelines, extractor.aliases, settings) as reading,
    ):
        assert extractor.kb
        config = extractor.config
        thresholds = {"the dataset's": config.threshold, "default": extractor.threshold}
        for precision in (0.3, 0.4, 0.5, 0.6, 0.7, 0.9):
            with contextlib.suppress(UserError):  # out of this model's reach
                thresholds[f"--min-precision {precision}"] = choose_threshold(config, None, precision)
        extractor.loaded = extractor.loaded._replace(lowest_score=min(thresholds.values()))
        occurrences = list(reading.occurrences)
        pairs = _test_pairs(extractor, occurrences)
        facts = list(extractor.facts(o for o in occurrences if (o.first, o.second) in pairs))
        held = extractor.kb.predicates([*pairs, *((b, a) for a, b in pairs)]).values()
    relevant = sum(len(set(map(local_name, predicates)) & set(config.relations)) for predicates in held)

    rows = []
    for name, value in thresholds.items():
        known = [fact["known"] for fact in facts if fact["score"] >= value]
        rows.append([name, value, len(known), sum(known) / max(1, len(known)), sum(known) / relevant])
    print(f"{2 * len(pairs):,} ordered pairs, with {relevant:,} facts in the KB")
    print(table([["", "threshold", "facts", "in the KB", "recall"], *rows]))
    new = [fact for fact in facts if fact["score"] >= thresholds["default"] and not fact["known"]]
    for fact in random.Random(0).sample(new, min(args.sample, len(new))):
        print(fact["head"], fact["relation"], fact["tail"], f"{fact['score']:.2f}", sep=" | ")
        print(f"  {fact['evidence'][0]['text']}")


if __name__ == "__main__":
    main()
