"""The `datasets` builder that turns grouped bags into a config's splits."""

from collections.abc import Iterator, Sequence
from typing import Any

import datasets
import numpy as np
import pyarrow as pa
from datasets.builder import Key

from ..jobs.database import Database, scalar
from .record import ALL_LANGUAGES, PASSAGES

_BAGS_PER_TABLE, _PASSAGES_PER_TABLE = 20_000, 2_000


def _bag_features(db: Database, relations: Sequence[str]) -> datasets.Features:
    """With `judged` where `bags` has that column, as a verified dataset's does."""
    labels = datasets.List(datasets.ClassLabel(names=list(relations)))
    string, span = datasets.Value("string"), datasets.List(datasets.Value("int32"))
    return datasets.Features(
        head_id=string,
        tail_id=string,
        head_name=string,
        tail_name=string,
        relations=labels,
        sentences=datasets.List({"text": string, "language": string, "head": span, "tail": span, "source": string}),
        **({"judged": labels} if "judged" in db.table("bags").columns else {}),
    )


def passage_features(relations: Sequence[str]) -> datasets.Features:
    string, number = datasets.Value("string"), datasets.Value("int32")
    pairs = datasets.List(datasets.List(number))
    return datasets.Features(
        text=string,
        language=string,
        source=string,
        sentences=pairs,
        entities=datasets.List({"id": string, "name": string, "type": string, "mentions": pairs}),
        facts=datasets.List({"head": number, "relation": datasets.ClassLabel(names=list(relations)), "tail": number}),
        unlabelled=pairs,
        unsure=pairs,
        weight=datasets.Value("float32"),
    )


def features_of(config: str, db: Database, relations: Sequence[str]) -> datasets.Features:
    return passage_features(relations) if config == PASSAGES else _bag_features(db, relations)


class DisrexBuilder(datasets.ArrowBasedBuilder):
    """One config, `all` or a language, from two tables:

    bags(bag, split, head_id, tail_id, head_name, tail_name, relations), with `bag` counting from 1
    bag_sentences(bag, position, text, language, source, head_start, head_end, tail_start, tail_end)

    Or the config `passages`, from the table of that name, which has its columns, a `split` and a number, `passage`.
    """

    def __init__(self, db: Database, relations: Sequence[str], splits: Sequence[str], **kwargs: Any) -> None:
        self._db, self._relations, self._splits = db, relations, splits
        super().__init__(dataset_name="disrex", **kwargs)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(features=features_of(self.config.name, self._db, self._relations))

    def _split_generators(self, dl_manager: Any) -> Any:
        return [datasets.SplitGenerator(split, gen_kwargs={"split": split}) for split in self._splits]

    def _generate_tables(self, **kwargs: Any) -> Iterator[tuple[Key, pa.Table]]:
        if self.config.name == PASSAGES:
            columns = ", ".join(self.info.features or ())
            rows = self._db.sql(
                f"SELECT {columns} FROM passages WHERE split = $1 ORDER BY passage", params=[kwargs["split"]]
            )
            for number, batch in enumerate(rows.to_arrow_reader(_PASSAGES_PER_TABLE)):
                yield Key(0, number), pa.table(batch)
            return
        for first in range(1, scalar(self._db, "SELECT count(*) FROM bags") + 1, _BAGS_PER_TABLE):
            table = self._table(kwargs["split"], first, first + _BAGS_PER_TABLE)
            if len(table):
                yield Key(0, first), table

    def _table(self, split: str, first: int, stop: int) -> pa.Table:
        """Sorted sentences are cut into lists here: DuckDB's ordered `list` is far slower, and cannot spill."""
        chosen = "FROM bags WHERE bag >= $1 AND bag < $2 AND split = $3"
        sentences = self._db.sql(
            f"""
            SELECT bag, {{text: text, language: language, head: [head_start, head_end], tail: [tail_start, tail_end],
                source: source}} AS sentence
            FROM (
                FROM bag_sentences SEMI JOIN ({chosen}) USING (bag)
                WHERE bag >= $1 AND bag < $2 AND $4 IN ($5, language)
            ) ORDER BY bag, language, position
            """,
            params=[first, stop, split, self.config.name, ALL_LANGUAGES],
        ).to_arrow_table()
        numbers, starts = np.unique(sentences["bag"].to_numpy(), return_index=True)
        lists = pa.ListArray.from_arrays(np.append(starts, len(sentences)), sentences["sentence"].combine_chunks())
        bags = self._db.sql(f"{chosen} ORDER BY bag", params=[first, stop, split]).to_arrow_table()
        bags = bags.filter(np.isin(bags["bag"].to_numpy(), numbers))
        return bags.append_column("sentences", lists).select(list(self.info.features or ()))
