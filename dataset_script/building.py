"""`disrex build`: from text and a knowledge base to a dataset (section 3 of the paper)."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..common.files import fingerprint
from ..common.machine import available_cores, default_workers
from ..common.statements import read_statement_file, statements_for
from .alignment.bags import assemble_bags, find_pairs
from .alignment.balancing import Selection, select_pairs
from .alignment.common_nouns import find_common_nouns
from .alignment.diagnoses import check_text, report_empty_splits, report_rare_relations, report_rejected_aliases
from .alignment.funnel import summarise
from .alignment.linking import link_sentences, needs_ner, try_stock_ner
from .alignment.passages import assemble_passages
from .alignment.reading import TextInput, read_text
from .alignment.relation_types import frequent_types, relation_types
from .alignment.sentence_pairs import pair_sentences
from .alignment.symmetry import complete_symmetric
from .jobs.cache import Cache
from .jobs.database import Database
from .jobs.executor import check_executor
from .jobs.shards import Runner
from .jobs.sources import check_sources, fetch_files, sources_by_language
from .jobs.text_inputs import text_files
from .kb.facts import choose_predicates
from .kb.knowledge_base import KnowledgeBase
from .kb.relation_names import is_iri, short_names
from .kb.spellings import OTHER_ROLES
from .readers.formats import named_reader
from .readers.pieces import InputFile
from .settings import BuildSettings
from .storage.record import NA, DatasetRecord
from .storage.writing import new_dataset, write_dataset
from .tallies import Counted, Skipped
from .text.ner import find_pipelines, public_name, read_choices

_PRIVATE_SETTINGS = (
    "text",
    "kb",
    "kb_format",
    "kb_columns",
    "statements",
    "out",
    "workers",
    "executor",
    "sbatch",
    "cache",
)


def build(settings: BuildSettings) -> DatasetRecord:
    """Build a dataset from text and a knowledge base, as `disrex build` does.

    Args:
        settings: the text, the knowledge base, the folder to write, and what to keep. Each field is an option of
            the command, and `disrex build --help` describes them all.

    Returns:
        The dataset's record, with its relations, its sizes, and the counts of what was read and skipped.

    Raises:
        UserError: if an input is faulty, or no bag would be kept. The message says what to change.

    Example:
        `notes.txt` says "Ulm is in Germany.", and `facts.csv` has the row `Ulm,country,Germany`.

        >>> record = build(BuildSettings(text=["en=notes.txt"], kb=["facts.csv"], ner="none", min_bags=1))
        >>> record.relations, record.funnel["en"]["bags kept"]
        (['NA', 'country'], 2)
    """
    sources = sources_by_language(settings.text)
    check_sources(itertools.chain(*sources.values(), settings.kb))
    check_executor(settings.executor)
    read_statement_file(settings.statements)  # a fault in it shows before the slow work
    if settings.format:
        named_reader(settings.format)
    pipelines = find_pipelines(read_choices(settings.ner, list(sources)))
    workers = settings.workers or default_workers()
    sbatch = {name.lstrip("-"): value for name, _, value in (option.partition("=") for option in settings.sbatch)}
    threads = min(workers, available_cores())

    with new_dataset(Path(settings.out), threads) as (db, output):
        kb = [InputFile.at(path) for path in fetch_files(settings.kb)]
        strays = {language: Counter[str]() for language in sources}
        text = {
            language: text_files(own, language, format=settings.format, tally=strays[language])
            for language, own in sources.items()
        }
        runner = Runner(output.scratch, Cache(settings.cache), workers, settings.executor, sbatch)
        return write_dataset(db, _align(db, text, strays, kb, pipelines, runner, settings), output)


def _align(
    db: Database,
    text: dict[str, list[InputFile]],
    strays: Mapping[str, Counter[str]],
    kb_files: list[InputFile],
    chosen_ner: Mapping[str, str | None],
    runner: Runner,
    settings: BuildSettings,
) -> DatasetRecord:
    """Create the tables that the writer reads, and describe them."""
    languages = list(text)
    kb = KnowledgeBase(db, kb_files, languages, runner, settings)
    predicates = choose_predicates(db, settings.relations)

    column, common_nouns, inputs = settings.text_column, {}, {}
    for language, files in text.items():
        common_nouns[language] = find_common_nouns(db, language, files, column, runner.scratch)
        kb.index(language, common_nouns[language])
        inputs[language] = TextInput(files, column, kb.aliases[language], own_names=language not in chosen_ner)
    counts = kb.counts + read_text(db, inputs, runner)
    counts.update({(language, Counted.ALIASES): aliases.size for language, aliases in kb.aliases.items()})
    for language, files in text.items():
        counts[language, Skipped.STRAY_FILE] = strays[language].total()
        counts[language, Counted.FILES] = len(files) + strays[language].total()
    check_text(counts, text)
    automatic = [language for language in languages if language not in chosen_ner and needs_ner(counts, language)]
    tried = {language: try_stock_ner(db, language, runner) for language in automatic}
    pipelines = {language: chosen_ner.get(language, tried.get(language)) for language in languages}
    with_ner = [language for language in languages if pipelines[language]]
    linked = link_sentences(db, pipelines, runner)
    report_rejected_aliases(db, with_ner)

    pair_sentences(db, linked, settings.max_entities, runner)
    counts += find_pairs(db, settings)
    inverses = sorted(kb.inverses + complete_symmetric(db))
    selection = select_pairs(db, predicates, languages, settings)
    expected = predicates if settings.relations else [predicate for _, predicate in selection.found if predicate != NA]
    report_rare_relations(selection.found, {*expected} - {*selection.predicates}, languages, settings.min_bags)
    names = short_names(selection.predicates, kb.relation_labels)
    ordered = sorted(names, key=names.__getitem__)
    labels = {predicate: label for label, predicate in enumerate(ordered, start=1)}
    assemble_bags(db, labels, settings.max_sentences, settings.seed)
    assemble_passages(db, kb, labels, with_ner, settings)
    report_empty_splits(db)
    types = frequent_types(db)
    by_label = relation_types(db, labels, types, kb.has_types)

    relations = [names[predicate] for predicate in ordered]
    digests = (f"{role} {file.digest}" for role, files in (text | {"kb": kb_files}).items() for file in files)
    return DatasetRecord(
        origin="build",
        settings=_public_settings(settings, pipelines),
        input_fingerprint=fingerprint(sorted(digests)),
        relations=[NA, *relations],
        statements=statements_for(relations, {}, settings.statements),
        relation_iris={names[predicate]: predicate for predicate in ordered if is_iri(predicate)},
        inverse_relations=[[names[a], names[b]] for a, b in inverses if a in names and b in names],
        common_nouns={
            language: {role: list(ends) for role, ends in roles.items() if role in (*names, OTHER_ROLES)}
            for language, roles in common_nouns.items()
        },
        types=types,
        relation_types={names[predicate]: by_label[n] for predicate, n in labels.items() if n in by_label},
        split_by=settings.split,
        sampling_rates={language: _sampling_rates(selection, language, ordered, names) for language in languages},
        funnel=summarise(db, counts, languages, ordered, settings),
    )


def _sampling_rates(
    selection: Selection, language: str, predicates: Sequence[str], names: Mapping[str, str]
) -> dict[str, float]:
    """The share of each relation's bags that was kept."""
    rates = {}
    for predicate in (NA, *predicates):
        found = selection.found[language, predicate]
        if found:
            rates[names.get(predicate, NA)] = selection.kept[language, predicate] / found
    return rates


def _public_settings(settings: BuildSettings, pipelines: Mapping[str, str | None]) -> dict[str, Any]:
    """The settings that decide the rows, without any path."""
    values = {name: value for name, value in dataclasses.asdict(settings).items() if name not in _PRIVATE_SETTINGS}
    ner = {language: public_name(pipeline) for language, pipeline in pipelines.items()}
    return values | {"ner": ner, "relations": sorted(settings.relations)}
