"""`disrex extract`: from files of text to a stream or a file of facts."""

import contextlib
import dataclasses
import functools
import itertools
import logging
import sys
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path

from ..common.errors import UserError
from ..common.files import find_files
from ..common.machine import available_cores
from ..common.output import check_output, replacing
from ..common.progress import counted, progress_bar
from ..dataset_script.documents import batches_of, read_documents, split_document
from ..dataset_script.jobs import Cache, check_sources, is_remote, sources_by_language, text_files
from ..dataset_script.readers.faults import report_faults
from ..dataset_script.readers.pieces import InputFile, Piece
from ..modeling.facts import Fact, Finding
from .extractor import Extractor
from .passages import pooled_on_disk
from .ranking import best_first
from .resuming import workspace_of
from .settings import ExtractorSettings, ExtractSettings
from .writers import WRITERS

logger = logging.getLogger(__name__)

Files = Mapping[str, Sequence[InputFile]]  # by language


def extract(settings: ExtractSettings) -> Iterator[Fact]:
    """A stream of facts, pair by pair. It starts once all text is read, since any document may add to any pair.

    Args:
        settings: The model, the text and any knowledge base, without `out`. Each field is an option of the command.

    >>> facts = extract(ExtractSettings("runs/model", text=["en=news"]))
    >>> [(fact["head"], fact["relation"], fact["tail"]) for fact in facts]
    [('Ulm', 'country', 'Germany')]
    """
    if settings.out:
        raise UserError("extract gives the facts to you, and writes nothing. For a file, call extract_to_file.")

    def stream() -> Iterator[Fact]:
        with open_extractor(settings) as (extractor, files):
            yield from _facts(extractor, files, settings)

    return stream()


def extract_to_file(settings: ExtractSettings) -> None:
    """Write the facts to `settings.out`, best first and whole or not at all, or else stream them to standard output.

    Args:
        settings: As for `extract`. The suffix of `out`, or else `format`, chooses the format.
    """
    writer, out = WRITERS[settings.output_format()], settings.out and Path(settings.out)
    if out:
        tables = find_files(itertools.filterfalse(is_remote, settings.kb)) if out.is_file() else []
        check_output(out, [*tables, *filter(None, [settings.statements])])
    with contextlib.ExitStack() as stack:
        file, cache = sys.stdout, None
        if out:
            if not out.exists() or out.is_file():  # and not a pipe
                cache = stack.enter_context(workspace_of(out.resolve()))
            partial = stack.enter_context(replacing(out, keep_earlier=True))
            file = stack.enter_context(partial.open("w", encoding=writer.encoding, newline=""))
        extractor, files = stack.enter_context(open_extractor(settings))
        if out and out.is_file():
            check_output(out, _holding_text(out, files, settings.text_column))
        facts = stack.enter_context(contextlib.closing(_facts(extractor, files, settings, cache)))
        writer.write(file, best_first(facts, cache.folder) if cache else facts, extractor.relation_iris)
    if out:
        logger.info("Wrote %s.", out)


def _holding_text(out: Path, files: Files, column: str) -> Iterator[Path]:
    """`out`, if it is one of the files and has a document. Facts that were written among the text have none."""
    target = out.resolve()
    for language, own in files.items():
        for file in own:
            if file.path.resolve() == target and any(read_documents(Piece(file), language, column=column)):
                yield out


@contextlib.contextmanager
def open_extractor(settings: ExtractSettings) -> Iterator[tuple[Extractor, Files]]:
    """The loaded model, and the files that it is to read."""
    sources = sources_by_language(settings.text)
    check_sources([*itertools.chain(*sources.values()), *settings.kb])
    options = {field.name: getattr(settings, field.name) for field in dataclasses.fields(ExtractorSettings)}
    with contextlib.closing(Extractor(languages=list(sources), **options)) as extractor:
        yield (
            extractor,
            {language: text_files(own, language, format=settings.text_format) for language, own in sources.items()},
        )


def _facts(
    extractor: Extractor, files: Files, settings: ExtractSettings, cache: Cache | None = None
) -> Generator[Fact, None, None]:
    known: Counter[bool | None] = Counter()
    read = _from_passages if extractor.config.finds_entities else _from_bags
    with contextlib.closing(read(extractor, files, settings, cache)) as facts:
        for fact in facts:
            known[fact["known"]] += 1
            yield fact
    if not known:
        logger.warning("No fact reaches the threshold of %.3f. A lower --threshold shows more.", extractor.threshold)
    else:
        new = f", of which {known[False]:,} are new" if extractor.settings.kb else ""
        logger.info("Found %s facts%s.", f"{known.total():,}", new)


def _from_passages(
    extractor: Extractor, files: Files, settings: ExtractSettings, cache: Cache | None
) -> Generator[Fact, None, None]:
    def findings(language: str) -> Iterator[list[Finding]]:
        tally: Counter[str] = Counter()
        documents = (
            split_document(document, language, tally, keep_markup=True)
            for file in files[language]
            for document in read_documents(Piece(file), language, tally, settings.text_column)
        )
        cores = extractor.loaded.reader.on_cores(settings.workers or available_cores())
        with progress_bar(f"Reading {language}", None, "documents") as bar, cores:
            find, done = extractor.resumable(functools.partial(extractor.read, bar=bar), cache), 0
            for batch in batches_of(documents):
                yield find(batch)
                done += len(batch)
                bar.n = done  # a batch that a stopped run had finished is not read again
        _report(language, tally)

    with pooled_on_disk(itertools.chain.from_iterable(map(findings, files)), cache) as pooled:
        yield from extractor.named(pooled, progress=True)


def _from_bags(
    extractor: Extractor, files: Files, settings: ExtractSettings, cache: Cache | None
) -> Generator[Fact, None, None]:
    from .reading import read_occurrences

    with read_occurrences(files, extractor.pipelines, extractor.aliases, settings, cache) as reading:
        for language in files:
            _report(language, {what: count for (group, what), count in reading.counts.items() if group == language})
        if not reading.size:
            logger.warning("No sentence names two entities. Check the text's language, --ner and --kb.")
        with progress_bar("Scoring", reading.size, "pairs in sentences") as bar:
            yield from extractor.facts(counted(reading.occurrences, bar), cache)


def _report(language: str, counts: Mapping[str, int]) -> None:
    counts = report_faults(counts)
    logger.info("%s: %s", language, ", ".join(f"{n:,} {what}" for what, n in counts.items() if n) or "no text")
