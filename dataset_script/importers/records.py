"""The lines and the JSON objects of a labelled file, one at a time."""

import ast
import functools
import io
import itertools
import json
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ...common.files import open_bytes, open_text, place
from ...common.json_lines import array_items

MAX_RECORD = 1_000_000  # characters
SENTENCE_COLUMNS = {"text": ["sentence"], "relation": ["label"], "language": ["lang"]}

_ESCAPED_SURROGATE = re.compile(r"\\(u|U0000)[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")

Records = Generator[tuple[int, Any]]  # a record's first line, and its fields or what is wrong with it


def start_of(path: Path) -> str:
    with open_text(path) as text:
        return text.read(2**16).lstrip()


def numbered_lines(path: Path) -> Iterator[tuple[int, str | UserError]]:
    """The lines that are not blank. One that passes the limit is never held whole."""
    with open_text(path) as text:
        for number in itertools.count(1):
            line = text.readline(MAX_RECORD + 1)
            if not line:
                return
            if len(line.removesuffix("\n")) > MAX_RECORD:
                yield number, too_long()
                while line and not line.endswith("\n"):
                    line = text.readline(MAX_RECORD)
            elif line.strip():
                yield number, line.strip()


def json_records(path: Path) -> Records:
    """The objects of an array, or one from each line, with their keys in lower case."""
    is_array = re.match(r"\[\s*\{", start_of(path))
    for line, fields in _array_items(path) if is_array else _line_items(path):
        if isinstance(fields, dict):
            yield line, dict(zip(_our_names(tuple(fields)), fields.values(), strict=True))
        else:
            yield line, fields if isinstance(fields, UserError) else UserError("expected a JSON object")


def whole_characters(fields: Any, written: str) -> Any:
    """The fields that were parsed from `written`, or the fault if UTF-8 cannot hold them."""
    if _ESCAPED_SURROGATE.search(written) and _SURROGATE.search(json.dumps(fields, ensure_ascii=False, default=str)):
        return UserError("it escapes half of a character (a lone surrogate)")
    return fields


def check_length(text: str) -> None:
    if len(text) > MAX_RECORD:
        raise too_long()


def too_long() -> UserError:
    return UserError(f"it is longer than {MAX_RECORD:,} characters")


@functools.lru_cache
def _our_names(keys: tuple[Any, ...]) -> list[str]:
    """Keys go by the same names as columns do, in any case."""
    names = [str(key).strip().lower() for key in keys]
    taken = {"text" if name in ("token", "tokens") else name for name in names}
    others = {other: name for name, others in SENTENCE_COLUMNS.items() if name not in taken for other in others}
    return [others.get(name, name) for name in names]


def _array_items(path: Path) -> Records:
    """TACRED and DocRED write a whole array on one line, so the limit on a line's length does not hold here."""
    with open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        for item in array_items(text, functools.partial(place, path), MAX_RECORD):
            yield item.line, item.value


def _line_items(path: Path) -> Records:
    for number, line in numbered_lines(path):
        yield number, _object(line) if isinstance(line, str) else line


def _object(line: str) -> Any:
    try:
        return whole_characters(json.loads(line), line)
    except RecursionError:
        return UserError("it is nested too deeply")
    except ValueError as error:
        # The release calls its lines Python dictionaries. literal_eval reads data, and runs nothing.
        try:
            return whole_characters(ast.literal_eval(line), line)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return UserError(f"expected one JSON object a line ({error})")
