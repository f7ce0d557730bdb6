"""A relation's statement says it in words, as "{head} was born in {tail}". People and entailment models judge those."""

import functools
import tomllib
from pathlib import Path


@functools.cache
def shipped_statements() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
