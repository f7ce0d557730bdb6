"""`disrex build`: from text and a knowledge base to a dataset (section 3 of the paper)."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..common.errors import UserError
from ..common.files import find_files, fingerprint_inputs
from ..common.formats import DATASET
from ..common.languages import language_code
from ..common.machine import available_cores
from ..common.output import claim
from .bags import assemble_bags, find_pairs
from .balancing import select_pairs
from .database import Database, open_database, scalar, view_parquet
from .entities import fuse_entities, write_aliases
from .facts import choose_predicates, collect_facts
from .linking import filter_sentences, link_sentences
from .ner import choose_pipelines
from .record import NA, DatasetRecord
from .relation_names import local_name, short_names
from .settings import BuildSettings
from .shards import Counts, group_files, run_shards
from .triples import STATEMENTS, read_statements
from .writing import write_dataset

logger = logging.getLogger(__name__)


def build(settings: BuildSettings) -> DatasetRecord:
    """Build a dataset in `settings.out`, and return its record.

    >>> build(BuildSettings(text=["en=wiki/en", "de=wiki/de"], kb=["dbpedia"], min_bags=10))
    """
    text, kb = _find_text(settings.text), find_files(settings.kb)
    languages = list(text)
    pipelines = choose_pipelines(settings.ner, languages)
    workers = settings.workers or available_cores()

    with claim(Path(settings.out), DATASET) as output, open_database(output.scratch, workers) as db:
        scratch = output.scratch
        counts = run_shards(read_statements, group_files(kb), STATEMENTS, scratch / "Reading the KB", workers)
        view_parquet(db, "statements", scratch / "Reading the KB")
        fuse_entities(db, languages)
        inverses = collect_facts(db)
        predicates = choose_predicates(db, settings.relations)
        aliases = {language: scratch / f"aliases-{language}.parquet" for language in languages}
        for language in languages:
            counts[language, "aliases"] = write_aliases(db, language, aliases[language])

        counts += filter_sentences(db, text, aliases, scratch, workers)
        counts += link_sentences(db, pipelines, settings.max_entities, scratch, workers)

        find_pairs(db, settings.seed)
        selection = select_pairs(db, predicates, languages, settings)
        if settings.relations and (rare := set(predicates) - set(selection.predicates)):
            logger.warning("Too few bags for --min-bags, so left out: %s", ", ".join(sorted(map(local_name, rare))))
        names = short_names(selection.predicates)
        ordered = sorted(names, key=names.__getitem__)
        labels = {predicate: label for label, predicate in enumerate(ordered, start=1)}
        assemble_bags(db, labels, settings.max_sentences, settings.seed)

        record = DatasetRecord(
            origin="build",
            settings=_public_settings(settings, pipelines),
            input_fingerprint=fingerprint_inputs(
                (role, file) for role, files in (text | {"kb": kb}).items() for file in files
            ),
            relations=[NA, *(names[predicate] for predicate in ordered)],
            relation_iris={names[predicate]: predicate for predicate in ordered},
            inverse_relations=[[names[a], names[b]] for a, b in inverses if a in names and b in names],
            sampling_rates={
                language: {
                    names.get(predicate, NA): selection.kept[language, predicate] / found
                    for predicate in (NA, *ordered)
                    if (found := selection.found[language, predicate])
                }
                for language in languages
            },
            funnel=_funnel(db, counts, languages),
        )
        return write_dataset(db, record, output)


def _find_text(sources: Sequence[str]) -> dict[str, list[Path]]:
    patterns: dict[str, list[str]] = {}
    for source in sources:
        language, _, pattern = str(source).partition("=")
        if not pattern:
            raise UserError(f"--text takes LANG=PATH, such as --text en={source}")
        patterns.setdefault(language_code(language), []).append(pattern)
    return {language: find_files(patterns[language]) for language in sorted(patterns)}


def _public_settings(settings: BuildSettings, pipelines: Mapping[str, str | None]) -> dict[str, Any]:
    """The settings that decide the rows, without any path."""
    values = {k: v for k, v in dataclasses.asdict(settings).items() if k not in ("text", "kb", "out", "workers")}
    ner = {language: Path(pipeline or "none").name for language, pipeline in pipelines.items()}
    return values | {"ner": ner, "relations": sorted(settings.relations)}


def _funnel(db: Database, counts: Counts, languages: Sequence[str]) -> dict[str, dict[str, int]]:
    counts["kb", "entities"] = scalar(db, "SELECT count(*) FROM entities")
    counts["kb", "facts"] = scalar(db, "SELECT count(*) FROM facts")
    for language in languages:
        counts[language, "bags"] = scalar(db, "SELECT count(*) FROM pairs WHERE $1 IN languages", language)
        kept = scalar(db, "SELECT count(DISTINCT bag) FROM bag_sentences WHERE language = $1", language)
        counts[language, "bags kept"] = kept
        if not kept:
            logger.warning("No bags were kept in %s, so the dataset has no config for it.", language)
    # Shards finish in any order, so the reasons for skipping are sorted to keep the record reproducible.
    steps = sorted(counts.items(), key=lambda item: item[0][1] if item[0][1].startswith("skipped") else "")
    return {group: {what: n for (of, what), n in steps if of == group} for group in ("kb", *languages)}
