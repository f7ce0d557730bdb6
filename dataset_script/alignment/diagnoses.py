"""Why a build kept little or nothing, and which setting would keep more."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NoReturn

from ...common.errors import UserError
from ..jobs.database import Database, scalar
from ..jobs.shards import Counts
from ..kb.relation_names import local_name
from ..readers.faults import faults_in, report_faults
from ..readers.pieces import InputFile
from ..settings import BuildSettings
from ..storage.record import SPLITS
from ..tallies import Counted, Skipped
from .funnel import FILE

logger = logging.getLogger(__name__)

_SHOWN = 10


def check_text(counts: Counts, text: Mapping[str, Sequence[InputFile]]) -> None:
    """Name the files that hold nothing to read, count the faulty ones, and stop if no sentence can give a pair."""
    for language, files in text.items():
        tally = {what: count for (group, what), count in counts.items() if group == language}
        counts[language, Skipped.FAULTY_FILE] = report_faults(tally).get(Skipped.FAULTY_FILE, 0)
        _report_empty_files(files, counts, tally)
    if not any(counts[language, Counted.CANDIDATES] for language in text):
        sizes = ", ".join(
            f"{counts[x, Counted.SENTENCES]:,} sentences and {counts[x, Counted.ALIASES]:,} aliases in {x}"
            for x in text
        )
        raise UserError(
            f"No sentence holds the labels of two entities, among {sizes}. Labels match as whole words. "
            "Do the text and the knowledge base overlap, and is the language in --text right?"
        )


def _report_empty_files(files: Sequence[InputFile], counts: Counts, tally: Mapping[str, int]) -> None:
    """`tally` is that of the files' language. It is an error if all of them are empty."""
    faults = faults_in(tally)
    empty = [str(file.path) for file in files if not counts[FILE, file.digest] and file.name not in faults]
    names = ", ".join(empty[:3])
    if len(empty) > 3:
        names += f" and {len(empty) - 3:,} more"
    if len(empty) == len(files):
        reasons = "".join(f" {tally[reason]:,} {reason}." for reason in Skipped if tally.get(reason))
        raise UserError(f"There are no articles or other documents in {names}.{reasons}")
    if empty:
        logger.warning("There are no articles or other documents in %s.", names)


def report_rejected_aliases(db: Database, languages: Sequence[str]) -> None:
    """Logged and not recorded, since the record is published and these names may be in no row."""
    for language in languages:
        rejected = db.execute(
            """
            SELECT text[match.start + 1 : match.stop] AS alias, count(*) AS times
            FROM (SELECT text, unnest(rejected) AS match FROM linked WHERE language = $1)
            GROUP BY alias ORDER BY times DESC, alias LIMIT $2
            """,
            [language, _SHOWN],
        ).fetchall()
        if rejected:
            listed = ", ".join(f"{alias} ({times:,})" for alias, times in rejected)
            logger.warning("The aliases that NER rejected most in %s: %s", language, listed)


def explain_no_facts(db: Database, predicates: Sequence[str], settings: BuildSettings) -> NoReturn:
    """No pair has one of the predicates. Undo one setting after another, and say which would bring some back."""

    def fewest_entities(*columns: str) -> int | None:
        entities = " || ".join(f"[m.entity FOR m IN {column}]" for column in columns)
        query = f"""
            WITH found AS (
                SELECT language, text, unnest(entities) AS entity, len(entities) AS size
                FROM (SELECT language, text, list_distinct({entities}) AS entities FROM linked)
            )
            SELECT min(h.size) FROM found h JOIN found t USING (language, text)
            JOIN facts ON head = h.entity AND tail = t.entity WHERE predicate IN (SELECT unnest($1::TEXT[]))
        """
        return scalar(db, query, list(predicates))

    problem = "No sentence links two entities that have a relation in the knowledge base"
    size = fewest_entities("mentions")
    if size:
        raise UserError(f"{problem}, except those over --max-entities. --max-entities {size} would keep some.")
    size = fewest_entities("mentions", "rejected")
    if size:
        limit = f" --max-entities {size}" if size > settings.max_entities else ""
        raise UserError(
            f"{problem}: NER did not take their aliases for names. --ner none{limit} would keep some, and so might a "
            "pipeline for your domain, as --ner LANG=PIPELINE."
        )
    others = "SELECT predicate FROM pairs JOIN facts USING (head, tail) GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 5"
    names = [local_name(predicate) for (predicate,) in db.execute(others).fetchall()]
    if names:
        raise UserError(f"{problem}, among the relations chosen. --relations {' '.join(names)} would keep some.")
    raise UserError(f"{problem}, so there is nothing to label. No setting removed them: add text or facts.")


def report_rare_relations(found: Counts, rare: Collection[str], languages: Sequence[str], min_bags: int) -> None:
    """`found` counts bags by language and predicate. A relation's size is that in its smallest language."""
    sizes = Counter(
        {predicate: min(found[language, predicate] for language in languages) for predicate in sorted(rare)}
    )
    if sizes:
        listed = ", ".join(f"{local_name(predicate)} ({size:,})" for predicate, size in sizes.most_common(_SHOWN))
        more = f" and {len(sizes) - _SHOWN:,} more" if len(sizes) > _SHOWN else ""
        logger.warning("Left out, with too few bags in a language for --min-bags %d: %s%s.", min_bags, listed, more)


def report_empty_splits(db: Database) -> None:
    """A few long documents may all fall into one split."""
    present = {split for (split,) in db.execute("SELECT DISTINCT split FROM passages").fetchall()}
    missing = [split for split in SPLITS if split not in present]
    if missing:
        logger.warning(
            "No document with two entities fell into the %s split. Add documents, or cut long ones into chapters.",
            " or ".join(missing),
        )
