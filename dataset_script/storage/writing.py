"""Writing a dataset folder: Parquet files, the record and the card."""

import contextlib
import dataclasses
import logging
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

import duckdb
from datasets.info import DatasetInfo, DatasetInfosDict
from datasets.utils import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars
from huggingface_hub import DatasetCardData

from ...common.earlier import differs, keep_folder
from ...common.errors import UserError
from ...common.files import file_digest, fingerprint
from ...common.formats import DATASET, DATASET_DATA
from ...common.output import Output, claim
from ...common.progress import progress_bar
from ...hub_cards.additions import read_card, with_additions
from ...hub_cards.cards import dataset_card
from ..jobs.database import Database, open_database, scalar
from .attribution import known_sources
from .configs import DisrexBuilder, features_of
from .record import ALL_LANGUAGES, PASSAGES, SPLITS, DatasetRecord
from .releases import RELEASES
from .stats import measure
from .stats_tables import detail_tables, summary_table

logger = logging.getLogger(__name__)

_CARD = "README.md"


@contextlib.contextmanager
def new_dataset(folder: Path, threads: int) -> Iterator[tuple[Database, Output]]:
    """Claim a folder, and open a database in it."""
    if "::" in str(folder.absolute()):
        raise UserError(f"{folder} has '::' in its path, so load_dataset could not open it. Choose another folder.")
    if "[" in str(folder.resolve()):
        logger.warning("load_dataset takes the '[' in %s for a pattern. Move the folder to open it.", folder.resolve())
    with claim(folder, DATASET) as output, open_database(output.scratch, threads) as db:
        read_card(folder / _CARD)  # a faulty card stops the work before it starts
        try:
            yield db, output
        except duckdb.OutOfMemoryException as error:
            cause = str(error).partition("\n")[0]
            raise UserError(f"This needs more memory. Use a larger machine, or fewer cores. {cause}") from error


def write_dataset(db: Database, record: DatasetRecord, output: Output) -> DatasetRecord:
    """Write `bags`, `bag_sentences` and any `passages`, in place of any earlier dataset, which is kept if it differs.

    The rows go to `data/<content hash>/`, beside the earlier ones, and the card that points to them moves in last.
    So `load_dataset` sees one whole dataset at every moment, and never serves cached rows of another.
    """
    counts, built = _count(db), output.scratch / "configs"
    record = dataclasses.replace(record, passage_counts=_count_passages(db))
    files = _run_builder(
        db, record, counts | ({PASSAGES: record.passage_counts} if record.passage_counts else {}), built
    )
    content_hash = fingerprint(
        f"{path.relative_to(built).as_posix()} {file_digest(path)}" for path in sorted(built.glob("*/*.parquet"))
    )
    with output.staging() as staged:

        def stage(path: Path) -> str:
            name = f"data/{content_hash}/{path.parent.name}/{path.name.removeprefix('disrex-')}"
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(staged / name)
            return name

        names = {config: {split: [*map(stage, files[config][split])] for split in files[config]} for config in files}
        record = dataclasses.replace(record, content_hash=content_hash, files=names, counts=counts)
        DATASET.write(staged, dataclasses.asdict(record))
        (staged / _CARD).write_text(_with_owners_additions(_card(db, record), output.folder), encoding="utf-8")
        _keep_earlier(output, staged)

    for folder in (output.folder / "data").iterdir():
        if folder.name != content_hash and re.fullmatch(DATASET_DATA, f"data/{folder.name}"):
            shutil.rmtree(folder)
    return record


def _with_owners_additions(card: str, folder: Path) -> str:
    """The licence that an earlier command gave was for that command's source, so it is no addition."""
    earlier = read_card(folder / _CARD)
    given_license = DATASET.read(folder)["settings"].get("license") if DATASET.is_at(folder) else None
    outdated = ["license"] if earlier.metadata.get("license") == given_license else []
    return with_additions(card, earlier, outdated)


def _keep_earlier(output: Output, staged: Path) -> None:
    """The record holds a hash of the rows, so it and the card tell whether a dataset differs."""
    described_by = [DATASET.record_file, _CARD]
    if DATASET.is_at(output.folder) and any(differs(output.folder / name, staged / name) for name in described_by):
        configs = DATASET.read(output.folder)["files"].values()
        rows = [name for splits in configs for names in splits.values() for name in names]
        keep_folder(output.folder, [*rows, *described_by], output.scratch)


def _run_builder(
    db: Database, record: DatasetRecord, configs: Mapping[str, Mapping[str, object]], folder: Path
) -> dict[str, dict[str, list[Path]]]:
    """The Parquet files, by config and split."""
    were_shown = not are_progress_bars_disabled()
    disable_progress_bars()
    try:
        with progress_bar("Writing", len(configs), "configs") as bar:
            for config, splits in configs.items():
                cache = str(folder.with_name("cache"))
                builder = DisrexBuilder(db, record.relations, list(splits), config_name=config, cache_dir=cache)
                builder.download_and_prepare(str(folder / config), file_format="parquet")
                bar.update()
    finally:
        if were_shown:
            enable_progress_bars()
    return {
        config: {split: sorted((folder / config).glob(f"disrex-{split}*.parquet")) for split in splits}
        for config, splits in configs.items()
    }


def _card(db: Database, record: DatasetRecord) -> str:
    statistics = measure(db, record)
    release = RELEASES.get(record.settings.get("release", ""))
    extras = {
        "tables": [summary_table([("this dataset", statistics)]), *detail_tables(statistics)],
        "sources": known_sources(db, record),
        "release_title": release and release.title,
    }
    metadata = DatasetCardData(license=record.settings.get("license"))
    infos = {config: DatasetInfo(features=features_of(config, db, record.relations)) for config in record.files}
    DatasetInfosDict(infos).to_dataset_card_data(metadata)
    return dataset_card(dataclasses.asdict(record) | extras, **metadata.to_dict())


def _count(db: Database) -> dict[str, dict[str, dict[str, int]]]:
    """Sizes by config and split. An empty split is left out, since it would keep its whole config from loading."""
    rows = db.execute(
        """
        SELECT coalesce(language, $1) AS config, split, count(*), count(*) FILTER (relations != [0]), sum(sentences)
        FROM bags JOIN (SELECT bag, language, count(*) AS sentences FROM bag_sentences GROUP BY bag, ROLLUP (language))
        USING (bag) GROUP BY language, split ORDER BY config != $1, config, list_position($2, split)
        """,
        [ALL_LANGUAGES, list(SPLITS)],
    ).fetchall()
    counts: dict[str, dict[str, dict[str, int]]] = {}
    for config, split, bags, positive, sentences in rows:
        counts.setdefault(config, {})[split] = {"bags": bags, "positive": positive, "sentences": sentences}
    return counts


def _count_passages(db: Database) -> dict[str, dict[str, dict[str, int]]]:
    if not scalar(db, "SELECT count(*) FROM duckdb_tables() WHERE table_name = 'passages'"):
        return {}
    sizes = "SELECT split, language, count(*), sum(len(facts)) FROM passages GROUP BY split, language"
    rows = db.execute(f"{sizes} ORDER BY list_position($1, split), language", [list(SPLITS)]).fetchall()
    counts: dict[str, dict[str, dict[str, int]]] = {}
    for split, language, passages, facts in rows:
        counts.setdefault(split, {})[language] = {"passages": passages, "facts": facts}
    return counts
