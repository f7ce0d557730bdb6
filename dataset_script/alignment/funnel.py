"""What a build read, skipped and kept."""

import logging
from collections.abc import Sequence

from ..jobs.database import Database, scalar
from ..jobs.shards import Counts
from ..readers.faults import FAULTY_FILES, STRAY_FILES
from ..readers.pdf import SCANNED_PAGES
from ..settings import BuildSettings

logger = logging.getLogger(__name__)

FILE = "file"  # the group that counts documents by their file's digest
DOCUMENTS = "documents"
OWN_NAMES = "documents with their own spans"
CANDIDATES = "sentences with two aliases"
IN_EARLIER_SPLIT = "skipped: pair met in an earlier split"

_SKIPPED_DOCUMENTS = (
    "skipped: not an article",
    "skipped: redirect",
    "skipped: nested too deeply",
)
# Each step, less what is skipped after it, gives the next one of its kind.
_STEPS = (
    "aliases",
    "files",
    STRAY_FILES,
    FAULTY_FILES,
    SCANNED_PAGES,
    *_SKIPPED_DOCUMENTS,
    "skipped: no text",
    DOCUMENTS,
    OWN_NAMES,
    "sentences",
    "skipped: too long",
    "skipped: wiki markup",
    "skipped: unknown template or formula",
    "skipped: fewer than two aliases",
    CANDIDATES,
    "skipped: repeated",
    "skipped: fewer than two entities",
    "skipped: too many entities",
    "linked sentences",
    "bags",
    IN_EARLIER_SPLIT,
    "skipped: relation left out",
    "skipped: relation over its cap",
    "skipped: NA over its share",
    "bags kept",
    "sentences cut from large bags",
    "passages with two aliases",
    "passages kept",
)


def summarise(
    db: Database, counts: Counts, languages: Sequence[str], predicates: Sequence[str], settings: BuildSettings
) -> dict[str, dict[str, int]]:
    """The record's funnel, once the bags are assembled. `predicates` are those that were kept."""
    counts = counts.copy()
    sentences = """
        SELECT language, CASE WHEN entities < 2 THEN 'skipped: fewer than two entities'
            WHEN entities > $1 THEN 'skipped: too many entities' ELSE 'linked sentences' END, count(*)
        FROM linked GROUP BY ALL
    """
    for language, what, count in db.execute(sentences, [settings.max_entities]).fetchall():
        counts[language, what] = count
        counts[language, "skipped: repeated"] -= count
    bags = """
        SELECT language, fate, count(*) FROM (
            SELECT unnest(languages) AS language, CASE WHEN pair IN (FROM kept) THEN 'bags kept'
                WHEN is_chosen THEN 'skipped: relation over its cap'
                WHEN NOT is_chosen THEN 'skipped: relation left out' ELSE 'skipped: NA over its share' END AS fate
            FROM pairs LEFT JOIN (
                SELECT head, tail, bool_or(predicate IN (SELECT unnest($1::TEXT[]))) AS is_chosen
                FROM facts SEMI JOIN pairs USING (head, tail) GROUP BY ALL
            ) USING (head, tail)
        ) GROUP BY ALL
    """
    for language, what, count in db.execute(bags, [list(predicates)]).fetchall():
        counts[language, what] = count
        counts[language, "bags"] += count
    cut = """
        SELECT language, sum(greatest(size - $1, 0))
        FROM (SELECT language, bag, count(*) AS size FROM bags JOIN occurrences USING (head, tail) GROUP BY ALL)
        GROUP BY ALL
    """
    for language, count in db.execute(cut, [settings.max_sentences]).fetchall():
        counts[language, "sentences cut from large bags"] = count
    for what, table in (("passages with two aliases", "found_passages"), ("passages kept", "passages")):
        for language, count in db.execute(f"SELECT language, count(*) FROM {table} GROUP BY ALL").fetchall():
            counts[language, what] = count
    for language in languages:
        counts[language, "bags"] += counts[language, IN_EARLIER_SPLIT]
        counts[language, "skipped: repeated"] += counts[language, CANDIDATES]
        if not counts[language, "bags kept"]:
            logger.warning("No bags were kept in %s, so the dataset has no config for it.", language)

    read = sorted((what.startswith("skipped"), what, n) for (group, what), n in counts.items() if group == "kb" and n)
    sizes = {table: scalar(db, f"SELECT count(*) FROM {table}") for table in ("entities", "facts")}
    steps = [step for step in _STEPS if any(counts[language, step] for language in languages)]
    return {"kb": {what: count for _, what, count in read} | sizes} | {
        language: {step: counts[language, step] for step in steps} for language in languages
    }
