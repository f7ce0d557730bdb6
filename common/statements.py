"""A relation's statement says it in words, as "{head} was born in {tail}". People and entailment models judge those."""

import functools
import logging
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from .errors import UserError
from .files import open_text
from .settings import option

logger = logging.getLogger(__name__)

TEACHER = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
NAMES = re.compile(r"(\{head\}|\{tail\})")
_EXAMPLE = 'treats = "{head} is used to treat {tail}"'
_PREPOSITIONS = {"about", "against", "as", "at", "by", "for", "from", "in", "into", "of", "on", "to", "with"}
_AUXILIARIES = {"is", "was", "are", "has", "have", "had", "can", "may", "does"}
_PARTICIPLES = {"born", "built", "found", "held", "known", "led", "made", "present", "run", "sold", "spoken", "written"}
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_-]+")


def teacher_option() -> Any:
    return option(TEACHER, help="the entailment model: a folder or a Hub id[@revision]", metavar="NAME")


def statements_option() -> Any:
    return option(None, help=f"a TOML file that says relations in words, as in: {_EXAMPLE}", metavar="FILE")


def statements_for(relations: Iterable[str], saved: Mapping[str, str], path: str | Path | None) -> dict[str, str]:
    """For each relation, the statement in the user's file, or else the saved one, or else the usual one."""
    statements = {name: saved.get(name) or usual_statement(name) for name in relations}
    own = read_statement_file(path)
    if unknown := [name for name in own if name not in statements]:
        logger.warning("%s names %s, but the relations are %s.", path, ", ".join(unknown), ", ".join(statements))
    return {name: own.get(name, statement) for name, statement in statements.items()}


def read_statement_file(path: str | Path | None) -> dict[str, str]:
    if path is None:
        return {}
    with open_text(Path(path)) as file:
        content = file.read()
    try:
        statements = tomllib.loads(content)
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path}: {error}. Each line is like {_EXAMPLE}, and a name with spaces or accents needs quotes too."
        ) from None
    for name, statement in statements.items():
        if not isinstance(statement, str) or len(set(NAMES.findall(statement))) < 2:
            raise UserError(f"{path}: the statement of {name} must hold {{head}} and {{tail}}, as in {_EXAMPLE}.")
    return statements


def usual_statement(relation: str) -> str:
    return shipped_statements().get(relation) or _from_name(relation)


def as_claim(statement: str, head: str, tail: str) -> str:
    """The statement as a sentence about two names."""
    names = {"{head}": head, "{tail}": tail}
    claim = NAMES.sub(lambda match: names[match[0]], statement.strip())
    return claim if claim.endswith((".", "。")) else f"{claim}."


@functools.cache
def shipped_statements() -> dict[str, str]:
    return read_statement_file(Path(__file__).with_suffix(".toml"))


def _from_name(relation: str) -> str:
    """A name is taken for a verb (`treats`), for what follows "is" (`part_of`), or else for a noun (`birthPlace`)."""
    words = _WORD_BREAK.sub(" ", relation.rpartition(":")[2]).lower().split() or [relation]
    phrase, first = " ".join(words), words[0]
    has_preposition = not _PREPOSITIONS.isdisjoint(words)
    is_verb = re.search(r"[^isu]s$", first) and (len(words) == 1 or words[-1] in _PREPOSITIONS)
    is_participle = first.endswith("ed") or first in _PARTICIPLES
    if first in _AUXILIARIES or is_verb or (is_participle and len(words) == 1):
        return f"{{head}} {phrase} {{tail}}"
    if words[-1] in _PREPOSITIONS or (is_participle and has_preposition):
        return f"{{head}} is {phrase} {{tail}}"
    return f"The {phrase} of {{head}} is {{tail}}"
