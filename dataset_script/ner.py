"""Linking: a mention that spaCy's NER finds links when its text, less a leading article, is an alias."""

import functools
import importlib.util
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.errors import UserError
from ..common.languages import language_code
from .aliases import Mention, longest_matches

if TYPE_CHECKING:
    from spacy.language import Language

_PIPELINES = {"en": "en_core_web_sm", "de": "de_core_news_sm", "fr": "fr_core_news_md", "es": "es_core_news_md"}
_MULTILINGUAL_PIPELINE = "xx_ent_wiki_sm"
_SYNTAX_COMPONENTS = ["tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]
_NUMERIC_LABELS = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"})
_ARTICLES = {
    language: re.compile(pattern, re.IGNORECASE)
    for language, pattern in {
        "en": "(the|an?) ",
        "de": "(der|die|das|des|dem|den) ",
        "fr": "(le|la|les) |l['’] ?",
        "es": "(el|la|los|las) ",
        "it": "(il|lo|la|i|gli|le) |l['’] ?",
        "pt": "(os?|as?) ",
        "nl": "(de|het) ",
    }.items()
}


def choose_pipelines(choices: Sequence[str], languages: Sequence[str]) -> dict[str, str | None]:
    """Each language's spaCy pipeline under `--ner`, or None to link by alias alone. All must be installed."""
    default, named = "spacy", {}
    for choice in choices:
        language, has_language, pipeline = choice.partition("=")
        if has_language and language_code(language) not in languages:
            raise UserError(f"--ner {choice} names a language that has no --text.")
        if has_language:
            named[language_code(language)] = pipeline
        elif choice in ("spacy", "none"):
            default = choice
        else:
            raise UserError(f"--ner takes spacy, none or LANG=PIPELINE, such as --ner en={choice}")

    pipelines: dict[str, str | None] = {}
    for language in languages:
        choice = named.get(language, default)
        pipelines[language] = {"spacy": _PIPELINES.get(language, _MULTILINGUAL_PIPELINE), "none": None}.get(
            choice, choice
        )
    if missing := sorted({name for name in pipelines.values() if name is not None and not _is_installed(name)}):
        commands = "\n".join(f"  python -m spacy download {name}" for name in missing)
        raise UserError(f"spaCy pipelines are missing. Install them:\n{commands}\nOr link by alias alone: --ner none")
    return pipelines


def link(
    texts: Sequence[str], matches: Sequence[Sequence[Mention]], language: str, pipeline: str | None
) -> Iterator[list[Mention]]:
    """For each text, those of its alias matches that are mentions, from left to right."""
    if pipeline is None:
        yield from map(longest_matches, matches)
        return
    article = _ARTICLES.get(language)
    for doc, candidates in zip(_load(pipeline).pipe(texts, batch_size=64), matches, strict=True):
        by_span = {(match.start, match.end): match for match in candidates}
        mentions = []
        for span in doc.ents:
            match = by_span.get((span.start_char, span.end_char))
            if match is None and article and (leading := article.match(span.text)):
                match = by_span.get((span.start_char + leading.end(), span.end_char))
            if match and span.label_ not in _NUMERIC_LABELS:
                mentions.append(match)
        yield mentions


def _is_installed(pipeline: str) -> bool:
    is_package = pipeline.isidentifier() and importlib.util.find_spec(pipeline) is not None
    return is_package or Path(pipeline, "config.cfg").is_file()


@functools.lru_cache(maxsize=1)
def _load(pipeline: str) -> "Language":
    import spacy

    if pipeline not in (*_PIPELINES.values(), _MULTILINGUAL_PIPELINE):
        try:
            return spacy.load(pipeline)  # whole, since its rules may read tags or lemmas
        except (OSError, ValueError) as error:
            raise UserError(f"Could not load the spaCy pipeline {pipeline}: {error}") from error
    # The stock pipelines' NER has its own tok2vec; the shared one serves only the syntax components.
    return spacy.load(pipeline, exclude=["tok2vec", *_SYNTAX_COMPONENTS])
