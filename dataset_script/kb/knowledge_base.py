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

from ...common.files import plain_suffix
from ...common.languages import languages_served
from ...common.machine import default_workers
from ..jobs.cache import Cache
from ..jobs.database import Database, allow_memory, open_database, scalar, view_files
from ..jobs.shards import Counts, Runner
from ..jobs.sources import fetch_files
from ..readers.pieces import Format, InputFile, Piece, first_line, plan_shards
from ..text.aliases import AliasIndex
from .entities import drop_stray_aliases, fuse_entities
from .fact_tables import FACT_TABLE
from .facts import collect_facts
from .spellings import CommonNouns, index_aliases
from .statements import STATEMENTS, Statement
from .triples import N_TRIPLES
from .wikidata import WIKIDATA

logger = logging.getLogger(__name__)


class Entity(NamedTuple):
    id: str
    name: str
    type: str | None


class KnowledgeBase:
    """Its tables stand in `db`. Entities go by the numbers that its aliases give to mentions."""

    def __init__(self, db: Database, files: Sequence[InputFile], languages: Sequence[str], runner: Runner) -> None:
        wanted = sorted({*languages, "en", ""})
        shards = [((key, wanted), (pieces, wanted)) for key, pieces in plan_shards(files, _kb_format, runner.cache)]
        statements, self.counts = runner.run("Reading the KB", _read_shard, shards, STATEMENTS)
        view_files(db, "statements", statements)
        allow_memory(db, rows=scalar(db, "SELECT count(*) FROM statements"))
        fuse_entities(db, languages)
        self.inverses = collect_facts(db)
        if stray := drop_stray_aliases(db):
            self.counts["kb", "skipped: alias of an unknown entity"] = len(stray)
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
        rows = table.take(np.searchsorted(known, np.array([*numbers], dtype=known.dtype)))
        return dict(zip(numbers, map(Entity, *rows.to_pydict().values()), strict=True))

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
    sources: Sequence[str | Path], languages: Sequence[str], common: Mapping[str, CommonNouns] | None = None
) -> Iterator[KnowledgeBase]:
    """The knowledge base that `--kb` names, for use outside a build. `common` is what a build learnt, by language.

    >>> with open_knowledge_base(["facts.csv"], ["en"]) as kb:
    ...     kb.aliases["en"].find(["Ulm is in Germany."])
    """
    files, workers = list(map(InputFile.at, fetch_files(sources))), default_workers()
    with tempfile.TemporaryDirectory(prefix="disrex-") as scratch, open_database(Path(scratch), workers) as db:
        kb = KnowledgeBase(db, files, languages, Runner(Path(scratch), Cache(), workers))
        for language in languages:
            kb.index(language, (common or {}).get(language, {}))
        yield kb


def read_statements(path: Path) -> Iterator[Statement]:
    """What one file says, as it stands: nothing is fused, and no inverse is added."""
    return _kb_format(path).read(Piece.whole(path), Counter())


def _kb_format(path: Path) -> Format[Statement]:
    suffix, start = plain_suffix(path), first_line(path)[:1]
    if suffix in (".csv", ".tsv"):
        return FACT_TABLE
    if start in ("[", "{"):
        return WIKIDATA
    return N_TRIPLES if suffix in (".nt", ".ttl") or start in ("", "<", "#", "_") else FACT_TABLE


def _read_shard(shard: tuple[Sequence[Piece], Sequence[str]], counts: Counts) -> Iterator[Statement]:
    pieces, languages = shard
    tally: Counter[str] = Counter()
    for piece in pieces:
        if not piece.start and not first_line(piece.path):
            logger.warning("%s is empty.", piece.path)  # as some of DBpedia's are
        for statement in _kb_format(piece.path).read(piece, tally):
            kind, resource, code, name = statement
            if kind not in ("label", "alias"):
                yield statement
            elif served := languages_served(code, languages):
                yield from ((kind, resource, language, name) for language in served)
            else:
                tally["skipped: label in another language"] += 1
    counts.update({("kb", what): count for what, count in tally.items()})
