"""What a build read, skipped and kept."""

import logging
from collections.abc import Sequence

from ..jobs.database import Database, scalar
from ..jobs.shards import Counts
from ..settings import BuildSettings
from ..tallies import Counted, Skipped

logger = logging.getLogger(__name__)

FILE = "file"  # the group that counts documents by their file's digest

# Each step, less what is skipped after it, gives the next one of its kind.
_STEPS = (
    Counted.ALIASES,
    Counted.FILES,
    Skipped.STRAY_FILE,
    Skipped.FAULTY_FILE,
    Skipped.SCANNED_PAGE,
    Skipped.NOT_AN_ARTICLE,
    Skipped.REDIRECT,
    Skipped.NESTED_TOO_DEEPLY,
    Skipped.NO_TEXT,
    Counted.DOCUMENTS,
    Counted.OWN_NAMES,
    Counted.SENTENCES,
    Skipped.TOO_LONG,
    Skipped.WIKI_MARKUP,
    Skipped.MISSING_WORDS,
    Skipped.FEW_ALIASES,
    Counted.CANDIDATES,
    Skipped.REPEATED,
    Skipped.FEW_ENTITIES,
    Skipped.MANY_ENTITIES,
    Counted.LINKED_SENTENCES,
    Counted.BAGS,
    Skipped.IN_EARLIER_SPLIT,
    Skipped.RELATION_LEFT_OUT,
    Skipped.RELATION_OVER_CAP,
    Skipped.NA_OVER_SHARE,
    Counted.KEPT_BAGS,
    Counted.CUT_SENTENCES,
    Counted.PASSAGES,
    Counted.KEPT_PASSAGES,
)


def summarise(
    db: Database, counts: Counts, languages: Sequence[str], predicates: Sequence[str], settings: BuildSettings
) -> dict[str, dict[str, int]]:
    """The record's funnel, once the bags are assembled. `predicates` are those that were kept."""
    counts = counts.copy()
    _count_sentences(db, counts, languages, settings.max_entities)
    _count_bags(db, counts, languages, predicates)
    _count_cut_sentences(db, counts, settings.max_sentences)
    for what, table in ((Counted.PASSAGES, "found_passages"), (Counted.KEPT_PASSAGES, "passages")):
        for language, count in db.execute(f"SELECT language, count(*) FROM {table} GROUP BY ALL").fetchall():
            counts[language, what] = count

    steps = [step for step in _STEPS if any(counts[language, step] for language in languages)]
    funnel = {"kb": _kb_summary(db, counts)}
    for language in languages:
        funnel[language] = {step.value: counts[language, step] for step in steps}
        if not counts[language, Counted.KEPT_BAGS]:
            logger.warning("No bags were kept in %s, so the dataset has no config for it.", language)
    return funnel


def _count_sentences(db: Database, counts: Counts, languages: Sequence[str], max_entities: int) -> None:
    """`linked` has each candidate once, so the other candidates were repeats."""
    for language in languages:
        counts[language, Skipped.REPEATED] = counts[language, Counted.CANDIDATES]
    sizes = db.execute("SELECT language, entities, count(*) FROM linked GROUP BY ALL").fetchall()
    for language, entities, count in sizes:
        if entities < 2:
            fate = Skipped.FEW_ENTITIES
        elif entities > max_entities:
            fate = Skipped.MANY_ENTITIES
        else:
            fate = Counted.LINKED_SENTENCES
        counts[language, fate] += count
        counts[language, Skipped.REPEATED] -= count


def _count_bags(db: Database, counts: Counts, languages: Sequence[str], predicates: Sequence[str]) -> None:
    for language in languages:
        counts[language, Counted.BAGS] = counts[language, Skipped.IN_EARLIER_SPLIT]
    query = """
        SELECT language, is_kept, is_chosen, count(*) FROM (
            SELECT unnest(languages) AS language, pair IN (FROM kept) AS is_kept, is_chosen
            FROM pairs LEFT JOIN (
                SELECT head, tail, bool_or(predicate IN (SELECT unnest($1::TEXT[]))) AS is_chosen
                FROM facts SEMI JOIN pairs USING (head, tail) GROUP BY ALL
            ) USING (head, tail)
        ) GROUP BY ALL
    """
    for language, is_kept, is_chosen, count in db.execute(query, [list(predicates)]).fetchall():
        if is_kept:
            fate = Counted.KEPT_BAGS
        elif is_chosen is None:  # the pair has no fact
            fate = Skipped.NA_OVER_SHARE
        elif is_chosen:
            fate = Skipped.RELATION_OVER_CAP
        else:
            fate = Skipped.RELATION_LEFT_OUT
        counts[language, fate] += count
        counts[language, Counted.BAGS] += count


def _count_cut_sentences(db: Database, counts: Counts, max_sentences: int) -> None:
    query = """
        SELECT language, sum(greatest(size - $1, 0))
        FROM (SELECT language, bag, count(*) AS size FROM bags JOIN occurrences USING (head, tail) GROUP BY ALL)
        GROUP BY ALL
    """
    for language, count in db.execute(query, [max_sentences]).fetchall():
        counts[language, Counted.CUT_SENTENCES] = count


def _kb_summary(db: Database, counts: Counts) -> dict[str, int]:
    """What was read, then what was skipped, and then what came of it."""
    read = {str(what): count for (group, what), count in counts.items() if group == "kb" and count}
    in_order = sorted(read, key=lambda what: (what.startswith("skipped"), what))
    sizes = {table: scalar(db, f"SELECT count(*) FROM {table}") for table in ("entities", "facts")}
    return {what: read[what] for what in in_order} | sizes
