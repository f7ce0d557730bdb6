"""A knowledge base, read and fused: its aliases, its entities' names and its facts."""

import contextlib
import functools
import logging
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...common.errors import UserError
from ...common.languages import languages_served
from ...common.machine import default_workers
from ..jobs.cache import Cache
from ..jobs.database import Database, allow_memory, open_database, scalar
from ..jobs.shards import Counts, Runner
from ..jobs.sources import fetch_files
from ..readers.pieces import InputFile, Piece, plan_shards
from ..text.aliases import AliasIndex
from . import counted
from .entities import drop_stray_aliases, fuse_entities
from .facts import collect_facts, relation_labels
from .formats import kb_format, start_of
from .iris import with_http
from .schemes import view_statements
from .settings import KbSettings
from .sheet_reading import check_named_columns
from .spellings import CommonNouns, index_aliases
from .statements import STATEMENTS, EmptyKbError, Statement

logger = logging.getLogger(__name__)


class Entity(NamedTuple):
    id: str
    name: str
    type: str | None


class KnowledgeBase:
    """Its tables stand in `db`. Entities go by the numbers that its aliases give to mentions."""

    def __init__(
        self, db: Database, files: Sequence[InputFile], languages: Sequence[str], runner: Runner, settings: KbSettings
    ) -> None:
        wanted = sorted({*languages, "en", ""})
        reading = KbSettings(kb_format=settings.kb_format, kb_columns=settings.kb_columns)  # no more is in the key
        planned = plan_shards(files, functools.partial(kb_format, settings=reading), runner.cache)
        shards = []
        for digest, pieces in planned:
            cache_key = digest, wanted, reading
            shards.append((cache_key, (pieces, wanted, reading)))
        statements, counts = runner.run("Reading the KB", _read_shard, shards, STATEMENTS)
        tally = Counter({what: count for (_, what), count in counts.items()})
        check_named_columns(tally, settings.named_columns())
        self.counts: Counts = Counter({(counted.GROUP, what): count for what, count in tally.items()})
        view_statements(db, statements)
        allow_memory(db, rows=scalar(db, "SELECT count(*) FROM statements"))
        try:
            fuse_entities(db, languages)
            self.inverses = collect_facts(db)
        except EmptyKbError as error:  # what was skipped is the likely cause
            found = "; ".join(f"{count:,} {what}" for what, count in tally.items() if count)
            raise UserError(f"{error} Its files gave: {found or 'nothing'}.") from None
        self.relation_labels = relation_labels(db)
        stray = drop_stray_aliases(db)
        if stray:
            self.counts[counted.GROUP, counted.STRAY_ALIAS] = len(stray)
            logger.warning("%d aliases are of entities that have no label or fact, such as %r.", len(stray), stray[0])
        self.aliases: dict[str, AliasIndex] = {}
        self._db, self._scratch = db, runner.scratch

    def index(self, language: str, common: CommonNouns) -> None:
        """Add a language to `aliases`."""
        self.aliases[language] = index_aliases(self._db, language, common, self._scratch / f"aliases-{language}")

    @functools.cached_property
    def relations(self) -> list[str]:
        """All predicates, sorted."""
        return sorted(predicate for (predicate,) in self._db.execute("SELECT predicate FROM predicates").fetchall())

    @functools.cached_property
    def has_types(self) -> bool:
        return scalar(self._db, "SELECT EXISTS (FROM entities WHERE type IS NOT NULL)")

    def entities(self, numbers: Collection[int]) -> dict[int, Entity]:
        """The ids, names and types of some entities that its aliases gave."""
        known, table = self._entities
        wanted = np.array(list(numbers), dtype=known.dtype)
        columns = table.take(known.searchsorted(wanted)).to_pydict()
        entities = map(Entity, columns["id"], columns["name"], columns["type"])
        return dict(zip(numbers, entities, strict=True))

    def predicates(self, pairs: Collection[tuple[int, int]]) -> dict[tuple[int, int], list[str]]:
        """What holds from head to tail, for each of the pairs."""
        keys, labels = self._facts
        wanted = np.array([head * 2**32 + tail for head, tail in pairs], dtype=np.int64)
        spans = zip(pairs, keys.searchsorted(wanted), keys.searchsorted(wanted, "right"), strict=True)
        return {pair: [self.relations[label] for label in labels[start:stop]] for pair, start, stop in spans}

    # A query would scan a whole table for each lookup, so the first lookup sorts it into memory.
    @functools.cached_property
    def _entities(self) -> tuple[np.ndarray, pa.Table]:
        query = "SELECT entity, id, name, type FROM entities ORDER BY entity"
        table = self._db.sql(query).to_arrow_table().combine_chunks()
        return table["entity"].to_numpy(), table.drop_columns("entity")

    @functools.cached_property
    def _facts(self) -> tuple[np.ndarray, np.ndarray]:
        query = """
            SELECT (head::BIGINT << 32) + tail AS key, label::INTEGER AS label FROM facts
            JOIN (SELECT unnest($1::TEXT[]) AS predicate, unnest(range(len($1))) AS label) USING (predicate)
            ORDER BY ALL
        """
        keys, labels = map(np.asarray, self._db.execute(query, [self.relations]).fetchnumpy().values())
        return keys, labels


@contextlib.contextmanager
def open_knowledge_base(
    sources: Sequence[str | Path],
    languages: Sequence[str],
    common: Mapping[str, CommonNouns] | None = None,
    settings: KbSettings | None = None,
) -> Iterator[KnowledgeBase]:
    """Read a knowledge base for use outside a build. Its tables are deleted when the block ends.

    Args:
        sources: Files, folders, globs or URLs, as `--kb` takes them.
        languages: The codes of the languages in which its names are to be found.
        common: For each language, which roles a build found to be common nouns.
        settings: The files' format and columns, where they do not show those.

    Example, for a table with the row `Ulm,country,Germany`:
        >>> with open_knowledge_base(["facts.csv"], ["en"]) as kb:
        ...     found = kb.aliases["en"].find(["Ulm is in Germany."])
        ...     [entity.name for entity in kb.entities(found.entity.tolist()).values()]
        ['Ulm', 'Germany']
    """
    files = [InputFile.at(path) for path in fetch_files(sources)]
    workers = default_workers()
    with tempfile.TemporaryDirectory(prefix="disrex-") as scratch, open_database(Path(scratch), workers) as db:
        kb = KnowledgeBase(db, files, languages, Runner(Path(scratch), Cache(), workers), settings or KbSettings())
        for language in languages:
            kb.index(language, (common or {}).get(language, {}))
        yield kb


def read_statements(path: Path, settings: KbSettings | None = None) -> Iterator[Statement]:
    """What one file says, for comparing by name: nothing is fused, no inverse is added, and every IRI has http.

    A fact's predicate is its label, where the file has given one.
    """
    settings = settings or KbSettings()
    labels: dict[str, str] = {}
    tally: Counter[str] = Counter()
    for statement in kb_format(path, settings).read(Piece.whole(path), tally):
        kind, subject, predicate, value = map(with_http, statement)
        if kind == "relation":
            labels[subject] = value
        yield kind, subject, labels.get(predicate, predicate), value
    check_named_columns(tally, settings.named_columns())


def _read_shard(shard: tuple[Sequence[Piece], Sequence[str], KbSettings], counts: Counts) -> Iterator[Statement]:
    pieces, languages, settings = shard
    tally: Counter[str] = Counter()
    for piece in pieces:
        if not piece.start and not start_of(piece.path):
            logger.warning("%s is empty.", piece.path)  # as some of DBpedia's are
        for statement in kb_format(piece.path, settings).read(piece, tally):
            kind, resource, code, name = statement
            if kind not in ("label", "alias"):
                yield statement
            elif served := languages_served(code, languages):
                yield from ((kind, resource, language, name) for language in served)
            else:
                tally[counted.OTHER_LANGUAGE] += 1
    counts.update({(counted.GROUP, what): count for what, count in tally.items()})
