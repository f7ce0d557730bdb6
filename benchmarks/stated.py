"""Whether a model finds what sentences state and no more, by itself and with --check.

It reads those of the model-written sentences in stated.toml whose relation it has, and any labelled files.
"""

import argparse
import json
import tomllib
from collections import Counter
from pathlib import Path
from statistics import mean

from disrex.annotation.items import MarkedSentence
from disrex.cli.printing import table
from disrex.common.statements import TEACHER
from disrex.evaluation import evaluate_facts
from disrex.extraction import Extractor, ExtractSettings, extract

from .harness import scratch

_LOWEST_SCORE = 0.02
_KINDS = ("stated", "negated", "doubted", "brushed")


def count_passes(extractor: Extractor) -> list[str]:
    """For each kind of sentence, how many give their fact."""
    passed, written = Counter[str](), Counter[str]()
    cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))["cases"]
    for case in (case for case in cases if case["relation"] in extractor.config.relations):
        for kind, by_language in (("stated", case["stated"]), (case["kind"], case["unstated"])):
            for language, marked in by_language.items():
                written[kind] += 1
                passed[kind] += _gives_its_fact(
                    extractor, MarkedSentence.from_marked(marked), language, case["relation"]
                )
    return [f"{passed[kind]} of {written[kind]}" for kind in _KINDS]


def _gives_its_fact(extractor: Extractor, sentence: MarkedSentence, language: str, relation: str) -> bool:
    head, tail = (sentence.text[start:end] for start, end in (sentence.head, sentence.tail))
    facts = extractor({language: sentence.text})
    return any(fact["relation"] == relation and head in fact["head"] and tail in fact["tail"] for fact in facts)


def score_file(model: str, labelled: Path, threshold: float, options: dict) -> list[float]:
    """The average precision, and the precision and the recall at the threshold."""
    lowest = min(_LOWEST_SCORE, threshold)
    facts = extract(ExtractSettings(model, text=[f"en={labelled}"], threshold=lowest, **options))
    with scratch() as folder:
        found = folder / "found.jsonl"
        found.write_text("".join(f"{json.dumps(fact)}\n" for fact in facts))
        ranking, kept = evaluate_facts(found, labelled), evaluate_facts(found, labelled, threshold)
    return [ranking["ap"], kept["precision"], kept["recall"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("labelled", type=Path, nargs="*", help="English documents, labelled in full for one relation")
    parser.add_argument("--teacher", default=TEACHER)
    args = parser.parse_args()

    for name, options in {"alone": {}, "with --check": {"check": True, "teacher": args.teacher}}.items():
        extractor = Extractor(args.model, ["en", "de", "fr", "es"], **options)
        print(table([[f"{name}, at {extractor.threshold:.2f}", *_KINDS], ["passed", *count_passes(extractor)]]))
        if args.labelled:
            rows = {path.name: score_file(args.model, path, extractor.threshold, options) for path in args.labelled}
            rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
            print(table([["", "ap", "precision", "recall"], *([label, *row] for label, row in rows.items())]))


if __name__ == "__main__":
    main()
