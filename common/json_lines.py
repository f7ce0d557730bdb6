"""Reading JSON Lines, and JSON arrays that are too large to parse at once."""

import functools
import io
import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import json_stream
from json_stream.base import StreamingJSONList, StreamingJSONObject

from .errors import UserError
from .files import open_text, place

At = Callable[[int], str]  # from a line's number to its place, for a message

_READ_AHEAD = 2**12  # characters


class ArrayItem(NamedTuple):
    line: int
    value: Any
    number: int  # from 1. It tells the items of one line apart


def read_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number."""
    with open_text(path) as lines:
        yield from json_objects(lines, functools.partial(place, path))


def json_objects(lines: Iterable[str], at: At) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield number, json_object(line, number, at)


def json_object(line: str, number: int, at: At) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except RecursionError:
        raise _too_deep(at(number)) from None
    except ValueError as error:
        raise UserError(f"{at(number)}: expected one JSON object a line ({getattr(error, 'msg', error)}).") from None
    if not isinstance(record, dict):
        raise UserError(f"{at(number)}: expected one JSON object a line.")
    return record


def array_items(text: TextIO, at: At, limit: int) -> Iterator[ArrayItem]:
    """The items of a file that is one JSON array. An item of well over `limit` characters is refused unread."""
    source = _Source(text, at, limit)
    try:
        values = json_stream.load_many(source)
        array = next(values, None)
        if not isinstance(array, StreamingJSONList):
            raise ValueError("expected an array")
        for number, item in enumerate(array, start=1):
            yield ArrayItem(source.line, _plain(item), number)
            source.item_size = 0
        if list(itertools.islice(values, 1)):
            raise ValueError("the file goes on after the array")
    except RecursionError:
        raise _too_deep(at(source.line)) from None
    except (ValueError, OSError) as error:
        damage = UserError(f"{at(source.line)}: the JSON array is cut off or damaged ({error}).")
        raise source.fault or damage from None


class _Source(io.TextIOBase):
    """Gives the parser no more than a line at a time, so that the line of an item or of a fault is known."""

    def __init__(self, text: TextIO, at: At, limit: int) -> None:
        self._text, self._at, self._limit = text, at, limit
        self._next_line = 1
        self.line = 1
        self.item_size = 0
        self.fault: Exception | None = None  # kept here, since the parser turns it into an OSError

    def read(self, size: int | None = None) -> str:
        try:
            if self.item_size > self._limit + _READ_AHEAD:
                raise UserError(f"{self._at(self.line)}: an item is longer than {self._limit:,} characters.")
            piece = self._text.readline(min(size or 0, _READ_AHEAD))
        except Exception as error:
            self.fault = error
            raise
        self.item_size += len(piece)
        if piece:
            self.line = self._next_line
            self._next_line += piece.endswith("\n")
        return piece


def _too_deep(where: str) -> UserError:
    return UserError(f"{where}: the JSON is nested too deeply, by hundreds of levels.")


def _plain(value: Any) -> Any:
    """Unlike json-stream's own conversion, this stops at Python's limit on nesting, as `json.loads` does."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, StreamingJSONObject):
        return {key: _plain(member) for key, member in value.items()}
    return list(map(_plain, value))
