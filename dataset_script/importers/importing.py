"""`disrex import`: from labelled sentences or documents to a dataset."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

from ...common.errors import UserError
from ...common.files import fingerprint_inputs
from ...common.languages import UNDETERMINED
from ...common.machine import default_workers
from ...common.statements import read_statement_file, statements_for
from ..alignment.diagnoses import report_empty_splits
from ..dataset_settings import OFFICIAL, ImportSettings
from ..jobs.database import Database, scalar
from ..jobs.shards import run_shards
from ..kb.relation_names import is_iri
from ..storage.record import NA, DatasetRecord
from ..storage.releases import ZENODO_RECORD
from ..storage.writing import new_dataset, write_dataset
from . import counted
from .archives import Unpacker
from .brat import is_brat, text_file
from .import_bags import group_instances
from .import_inputs import LabelledFile, find_inputs
from .import_passages import assemble_passages, entity_types
from .import_rows import ROWS, FileToRead, plan_shards, read_shard
from .recognising import recognise
from .zenodo import download_release

logger = logging.getLogger(__name__)


def import_dataset(settings: ImportSettings) -> DatasetRecord:
    """Write a dataset from labelled sentences or documents, as `disrex import` does.

    Args:
        settings: The files to read, their language, and the folder to write. Each option of the command is a field.

    Returns:
        The dataset's record, with its relations and the counts of what was read and skipped.

    Raises:
        UserError: If a file is in no known format, or a row is invalid and `skip_invalid` is not set.

    Example, for a folder with one document from brat:
        >>> record = import_dataset(ImportSettings(source="annotations", language="en", out="annotated"))
        >>> record.relations
        ['NA', 'country']
        >>> record.funnel
        {'lines': {'read as documents': 1}}
    """
    read_statement_file(settings.statements)  # a fault in it shows before the slow work
    workers = default_workers()
    with new_dataset(Path(settings.out), workers) as (db, output):
        deposit = download_release() if settings.source == OFFICIAL else None
        sources = [settings.source] if settings.source else []
        if deposit:
            sources = deposit.files
        unpacker = Unpacker(output.scratch / "unpacked")
        with unpacker.naming_archives():
            files = find_inputs(settings, sources, unpacker)
            to_read = [
                FileToRead(number, file, unpacker.shown(file.path), settings.format, settings.skip_invalid)
                for number, file in enumerate(files)
            ]
            written, counts = run_shards(read_shard, plan_shards(to_read), ROWS, output.scratch / "Reading", workers)
        has_sentences = bool(counts[counted.GROUP, counted.SENTENCES])
        has_documents = bool(counts[counted.GROUP, counted.DOCUMENTS])
        if not (has_sentences or has_documents):
            where = to_read[0].shown + (f" or the {len(files) - 1} other files" if len(files) > 1 else "")
            raise UserError(f"There is no valid line in {where}. Leave out --skip-invalid to see why.")
        hashed_splits = any(file.split is None for file in files)
        names = group_instances(db, written, pairs_apart=has_documents and hashed_splits)

        languages = [language for (language,) in db.execute("SELECT DISTINCT language FROM instances").fetchall()]
        splits = {file.path: file.split for file in files}
        notes = {
            "release": recognise(splits, list(names.values()), languages, counts[counted.GROUP, counted.SENTENCES]),
            "zenodo_record": deposit and ZENODO_RECORD,
            "license": settings.license or (deposit and deposit.license),
            "credit": settings.credit,
            "sentence_level": scalar(db, "SELECT bool_or(single != '') FROM bags"),
        }
        record = DatasetRecord(
            origin="import",
            settings={"language": settings.language, "skip_invalid": settings.skip_invalid}
            | {key: note for key, note in notes.items() if note},
            input_fingerprint=_fingerprint(files),
            relations=[NA, *names.values()],
            statements=statements_for(names.values(), {}, settings.statements),
            relation_iris={name: relation for relation, name in names.items() if is_iri(relation)},
            inverse_relations=_directed_twins(list(names.values())),
            text_form=_text_form(db),
            hashed_splits=hashed_splits,
            split_by="documents" if has_documents else "pairs",
            funnel={counted.GROUP: {what: count for (_, what), count in sorted(counts.items())}},
        )
        if has_documents:
            assemble_passages(db)
            record.types, record.relation_types = entity_types(db, record.relations)
            if hashed_splits:
                report_empty_splits(db)
        if has_sentences and has_documents:
            logger.warning("The default head learns from the documents alone: the labelled sentences give only bags.")
        _warn_of_surprises(db)
        return write_dataset(db, record, output)


def _fingerprint(files: Sequence[LabelledFile]) -> str:
    inputs = [(file.split, file.path) for file in files]
    for file in files:
        if is_brat(file.path) and text_file(file.path).is_file():
            inputs.append((file.split, text_file(file.path)))
    return fingerprint_inputs(inputs)


def _directed_twins(relations: Sequence[str]) -> list[list[str]]:
    """`founded_by(e1,e2)` and `founded_by(e2,e1)` are inverse."""
    twins = ([name, re.sub(r"\(e1,e2\)$", "(e2,e1)", name)] for name in relations)
    return [[name, twin] for name, twin in twins if twin != name and twin in relations]


def _text_form(db: Database) -> str:
    """Recognise the release's text, so that a model trained on it prepares new text alike."""
    cased, capitals, punctuated = db.execute("""
        SELECT avg((lower(text) != upper(text))::INTEGER), avg((lower(text) != text)::INTEGER),
            avg(regexp_matches(text, '[,;:]|[^0-9][.]$')::INTEGER)
        FROM bag_sentences
    """).fetchall()[0]
    if capitals >= 0.001 or cased < 0.5:
        return "original"
    return "release" if punctuated < 0.01 else "lowercase"


def _warn_of_surprises(db: Database) -> None:
    unknown = scalar(db, "SELECT count(*) FROM bag_sentences WHERE language = $1", UNDETERMINED)
    if unknown:
        logger.warning("%d sentences name no language, and are filed under 'und'. --language sets one.", unknown)
    shared = scalar(
        db,
        """
        SELECT count(*) FROM (
            SELECT 1 FROM bags GROUP BY least(head_id, tail_id), greatest(head_id, tail_id)
            HAVING min(split) != max(split)
        )
        """,
    )
    if shared:
        logger.warning("%d entity pairs occur in more than one of the source's splits, in either direction.", shared)
