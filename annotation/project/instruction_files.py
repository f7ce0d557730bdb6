"""Reading and checking files of instructions: ours, with the organiser's laid over them."""

import logging
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ...common.files import open_text
from ...common.languages import language_code
from ...common.statements import shipped_statements, usual_statement
from ..items import MarkedSentence

logger = logging.getLogger(__name__)


def new_instructions(
    kind: str, relations: Sequence[str], languages: Sequence[str], own: Path | None, statements: Mapping[str, str]
) -> dict[str, Any]:
    """A new project's table: ours, then the `statements`, then the organiser's file.

    The wording for a relation that none of them states is stored too, so that it cannot change while people judge.
    """
    table = revised_instructions(_with_statements(_shipped(kind), statements), relations, languages, own)
    for name, entry in table["relations"].items():
        if "statement" not in entry:
            table["relations"][name] = entry | {"usual_statement": usual_statement(name)}
    return table


def revised_instructions(
    base: dict[str, Any], relations: Sequence[str], languages: Sequence[str], own: Path | None
) -> dict[str, Any]:
    """A table for `Instructions`, with the organiser's file laid over it, and cut down to these relations."""
    added = _read(own) if own else {}
    table = _overlay(base, added)
    entries = {}
    for name in relations:
        entry = table["relations"].get(name, {})
        entries[name] = entry
        for part in entry.get("parts", ()):
            if part not in table["relations"]:
                raise UserError(f"{own}: {name} has the part {part}, but there is no [relations.{part}].")
            entries[part] = table["relations"][part]

    unused = [name for name in added.get("relations", ()) if name not in entries]
    if unused:
        logger.warning("%s explains relations that the project lacks: %s.", own, ", ".join(unused))
    advice = "Add some with `disrex annotate import --instructions FILE.toml`."
    vague = [name for name, entry in entries.items() if "statement" not in entry]
    if vague:
        logger.warning("No instructions explain %s. %s", ", ".join(vague), advice)
    untranslated = [language for language in languages if language not in table["overview"]]
    if untranslated:
        logger.warning("No instructions are in %s. %s", ", ".join(untranslated), advice)
    return {"overview": table["overview"], "relations": entries}


def _shipped(kind: str) -> dict[str, Any]:
    if kind == "pairs":
        return _read(Path(__file__).with_name("instructions_pairs.toml"))
    return _with_statements(_read(Path(__file__).with_name("instructions_bags.toml")), shipped_statements())


def _with_statements(table: dict[str, Any], statements: Mapping[str, str]) -> dict[str, Any]:
    return _overlay(table, {"relations": {name: {"statement": text} for name, text in statements.items()}})


def _overlay(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return base | {k: _overlay(base.get(k, {}), v) if isinstance(v, dict) else v for k, v in over.items()}


def _read(path: Path) -> dict[str, Any]:
    with open_text(path) as text:
        content = text.read()
    try:
        table = tomllib.loads(content)
        _check_keys(table, {"overview": dict, "relations": dict}, "the file")
        relations = {}
        for name, entry in table.get("relations", {}).items():
            relations[name] = _relation(entry, f"relations.{name}")
            relations |= dict.fromkeys(relations[name].pop("also", ()), relations[name])
        return {"overview": _texts(table.get("overview", {}), "overview"), "relations": relations}
    except ValueError as error:
        raise UserError(f"{path}: {str(error).removesuffix('.')}.") from None


def _relation(entry: Any, where: str) -> dict[str, Any]:
    kinds = {"statement": str, "meaning": dict, "holds": dict, "fails": dict, "parts": list, "also": list}
    _check_keys(entry, kinds, where)
    if "statement" in entry and not all(name in entry["statement"] for name in ("{head}", "{tail}")):
        raise ValueError(f"{where}.statement must hold both {{head}} and {{tail}}")
    if not all(isinstance(name, str) for key in ("parts", "also") for name in entry.get(key, ())):
        raise ValueError(f"parts and also in {where} must list relations' names")
    entry |= {key: _texts(entry[key], f"{where}.{key}") for key in ("meaning", "holds", "fails") if key in entry}
    for verdict in ("holds", "fails"):
        example = entry.get(verdict, {})
        for code in () if "head" in example else example.keys() - {"why"}:
            try:
                MarkedSentence.from_marked(example[code])
            except ValueError as error:
                raise ValueError(f"{where}.{verdict}.{code}: {error}; a word pair needs a head") from None
    return entry


def _check_keys(table: Any, kinds: dict[str, type], where: str) -> None:
    if not isinstance(table, dict) or table.keys() - kinds.keys():
        raise ValueError(f"{where} must be a table that holds only {', '.join(kinds)}")
    for key, value in table.items():
        if not isinstance(value, kinds[key]):
            raise ValueError(f"{key} in {where} must be a {'table' if kinds[key] is dict else kinds[key].__name__}")


def _texts(texts: dict[str, Any], where: str) -> dict[str, str]:
    """Under their languages' codes."""
    if not all(isinstance(text, str) for text in texts.values()):
        raise ValueError(f"{where} must hold one text for each language")
    return {key if key in ("head", "why") else language_code(key): text for key, text in texts.items()}
