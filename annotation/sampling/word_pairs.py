"""Making cross-lingual word pairs from labelled English ones."""

import itertools
import logging
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...common.errors import UserError
from ...common.tables import read_table
from ..items import Draw, Item
from ..settings import DEFAULT_SAMPLE, CreateSettings
from .translation import Translate, dictionary_files, model_translator, read_dictionary

logger = logging.getLogger(__name__)

# MultiLexRel's names, each with Pavlick et al.'s and the paper's plain words.
_RELATIONS = {
    "Equivalence": ("synonym", "the same as", "same"),
    "ForwardEntailment": ("hyponym", "more specific"),
    "ReverseEntailment": ("hypernym", "more general"),
    "Exclusion": ("antonym", "alternation", "opposite", "exclusive"),
    "OtherRelated": ("other", "related"),
}
_UNRELATED = ("independent", "none", "na", "")
_COLUMNS = {
    "left": ("text", "word1", "english", "head"),
    "right": ("hypothesis", "word2", "tail"),
    "label": ("majority_label", "relation"),
}
_BATCH = 32


def draw_pairs(settings: CreateSettings, languages: Sequence[str], spare: int) -> Draw:
    """The same shuffled pairs for each language, translated until its sample is full."""
    dictionaries = dictionary_files(settings.dictionary, languages)
    languages = languages or list(dictionaries)
    if not languages:
        raise UserError("Name the language to translate into: --language fr")
    pairs = _read_pairs(Path(str(settings.pairs)))
    random.Random(settings.seed).shuffle(pairs)
    size, items, unsampled = settings.sample or DEFAULT_SAMPLE, [], []
    for language in languages:
        if language in dictionaries:
            translate = read_dictionary(dictionaries[language], language)
        else:
            translate = model_translator(settings.translator.replace("{language}", language), language)
        translated = list(itertools.islice(_translated(pairs, translate, language), size + spare))
        if not translated:
            where = (
                f" in {dictionaries[language]}, whose first column must be English" if language in dictionaries else ""
            )
            raise UserError(f"No right-hand term of {settings.pairs} has a translation into {language}{where}.")
        if settings.sample and len(translated) < size:
            logger.warning("Only %d pairs have a translation into %s.", len(translated), language)
        items += translated[:size]
        unsampled += translated[size:]
    return Draw("pairs", items, unsampled, list(_RELATIONS), {})


def pair_relation(label: str) -> str | None:
    """Our name for a label of word pairs, if it is one of the five."""
    wanted = _letters(label)
    return next((name for name, others in _RELATIONS.items() if wanted in map(_letters, (name, *others))), None)


def _read_pairs(path: Path) -> list[tuple[str, str, str]]:
    pairs = []
    for line, row in read_table(path, _COLUMNS, headerless=True):
        if _letters(row["label"]) in _UNRELATED:
            continue
        relation = pair_relation(row["label"])
        if not relation:
            raise UserError(
                f"{path}, line {line}: {row['label']!r} is none of synonym, hyponym, hypernym, antonym, alternation, "
                "other-related and independent."
            )
        if row["left"] and row["right"]:
            pairs.append((row["left"], relation, row["right"]))
    if not pairs:
        raise UserError(f"{path} holds no pair of terms with one of the five relations.")
    return pairs


def _translated(pairs: Sequence[tuple[str, str, str]], translate: Translate, language: str) -> Iterator[Item]:
    seen = set()  # two English terms can share a translation, but a pair has exactly one relation
    for start in range(0, len(pairs), _BATCH):
        batch = pairs[start : start + _BATCH]
        for (left, relation, right), term in zip(batch, translate([right for _, _, right in batch]), strict=True):
            if term and (left, term) not in seen:
                seen.add((left, term))
                yield Item(language, left, relation, term, origin={"english": right})


def _letters(label: str) -> str:
    return re.sub(r"[\W_]", "", label.casefold())
