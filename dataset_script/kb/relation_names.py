"""The names of relations: short ones for IRIs, and one for each relation however it was typed."""

import functools
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from urllib.parse import unquote

from ..storage.record import NA

logger = logging.getLogger(__name__)

_NOT_TELLING = re.compile(r"[\s_]|(?<=\w)-(?=\w)|\.$")


def is_iri(name: str) -> bool:
    return "://" in name or name.startswith("urn:")


def local_name(predicate: str) -> str:
    """`birthPlace` for `http://dbpedia.org/ontology/birthPlace`. What is not an IRI stays as it is."""
    return _segments(predicate)[-1]


def short_names(predicates: Iterable[str], labels: Mapping[str, str] | None = None) -> dict[str, str]:
    """Each predicate's label or else its local name, with a prefix such as `property:` only where two would collide."""
    names = {predicate: (labels or {}).get(predicate) or local_name(predicate) for predicate in predicates}
    for longer in (lambda predicate: ":".join(_segments(predicate)[-2:]), lambda predicate: predicate):
        uses = Counter([NA, *names.values()])
        names = {predicate: longer(predicate) if uses[name] > 1 else name for predicate, name in names.items()}
    return names


def spelling_key(name: str) -> str:
    """The same for `birthPlace`, `Birth place` and `birth_place`."""
    return _NOT_TELLING.sub("", unicodedata.normalize("NFKC", name).casefold())


@functools.lru_cache(maxsize=2**14)
def is_na(name: str) -> bool:
    return spelling_key(name) in ("na", "n/a", "norelation", "norel", "none")


def usual_spellings(uses: Mapping[str, int]) -> dict[str, str]:
    """Each name's commonest spelling. Otherwise a slip of the pen would split a relation. IRIs stay as they are."""
    commonest: dict[str, str] = {}
    usual = {}
    for name in sorted(uses, key=lambda name: (-uses[name], name)):
        usual[name] = name if is_iri(name) else commonest.setdefault(spelling_key(name), name)
    others = [f"{name!r} as {spelling!r}" for name, spelling in usual.items() if name != spelling]
    if others:
        logger.warning("Some relations are spelled in several ways. Read %s.", ", ".join(others[:10]))
    return usual


def _segments(predicate: str) -> list[str]:
    if not is_iri(predicate):
        return [predicate]
    separator = "[/#]" if "://" in predicate else "[/#:]"
    return [unquote(segment) for segment in re.split(separator, predicate.rstrip("/#"))]
