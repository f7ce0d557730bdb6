"""Reading files of predictions: ours as JSON Lines, and other systems' in that form or as a table."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .errors import UserError
from .files import plain_suffix
from .json_lines import read_json_lines
from .languages import language_code
from .tables import read_table, tidy

_COLUMNS = {
    "head_id": ("head", "h"),
    "tail_id": ("tail", "t"),
    "relation": ("label",),
    "score": ("probability", "confidence"),
    "language": ("lang",),
}


class Prediction(NamedTuple):
    """One line: some or all of a pair's scores."""

    line: int
    pair: tuple[str, str]
    config: str  # "all", a language's code, or empty where the file does not say
    scores: dict[int, float]  # by the relation's label
    unknown: int  # scores for relations that the dataset lacks
    threshold: float | None


def read_predictions(path: Path, relations: Sequence[str]) -> Iterator[Prediction]:
    """`relations` are the dataset's, NA first. A file may call one by its name or its IRI."""
    labels = _Labels(relations)
    is_table = plain_suffix(path) in (".csv", ".tsv")
    for line, record in read_table(path, _COLUMNS, optional=["language"]) if is_table else read_json_lines(path):
        try:
            yield _prediction(line, record, labels)
        except (AttributeError, KeyError, TypeError) as error:
            raise UserError(
                f"{path}, line {line}: expected head_id, tail_id and scores, a score for each relation ({error!r})."
            ) from error
        except ValueError as error:
            raise UserError(f"{path}, line {line}: {error}") from error


class _Labels(dict[str, int | None]):
    def __init__(self, relations: Sequence[str]) -> None:
        super().__init__({"no_relation": 0, "na": 0} | {name: label for label, name in enumerate(relations)})

    def __missing__(self, name: str) -> int | None:
        self[name] = self.get(tidy(name), self.get(tidy(name).rpartition("/")[2]))
        return self[name]


def _prediction(line: int, record: Mapping[str, Any], labels: _Labels) -> Prediction:
    given = record["scores"] if "scores" in record else {record["relation"]: record["score"]}
    scores = {label: _number(score) for name, score in given.items() if (label := labels[name]) is not None}
    pair, threshold = (tidy(str(record["head_id"])), tidy(str(record["tail_id"]))), record.get("threshold")
    config, unknown = _config(record.get("language") or ""), len(given) - len(scores)
    return Prediction(line, pair, config, scores, unknown, None if threshold is None else _number(threshold))


def _number(value: str | float) -> float:
    try:
        number = float(value.replace(",", ".") if isinstance(value, str) else value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"a score or a threshold must be a finite number, not {value!r}.")
    return number


@functools.cache
def _config(language: str) -> str:
    name = language.strip().lower()
    return name if name in ("", "all") else language_code(language)
