"""A loaded model, with the mention finders and the knowledge base that it needs to read raw text."""

import contextlib
import functools
import logging
import threading
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..common.errors import UserError
from ..common.languages import language_code
from ..common.progress import counted
from ..dataset_script.documents import batches_of, split_document
from ..dataset_script.jobs import Cache
from ..dataset_script.kb import local_name, open_knowledge_base, spelling_key
from ..dataset_script.readers.document import Document
from ..dataset_script.text import MentionFinder, find_pipelines, pipeline_fingerprint, read_choices
from ..modeling.facts import Fact, Finding, SplitText, pool_findings
from ..modeling.finding import find
from ..modeling.spans import UNLINKED
from .graph.notebook import Facts
from .loading import load_model
from .naming import as_chosen, with_aliases, with_mentions
from .occurrences import Occurrence, find_occurrences
from .recognisers import choose_recognisers
from .resuming import Finder, resuming
from .scoring import find_relations, pool_pairs
from .settings import ExtractorSettings

logger = logging.getLogger(__name__)


class Extractor:
    """Finds facts in strings.

    Args:
        model: A model's folder or Hub id.
        languages: The code of the texts' language, or several.
        **options: Those of `disrex extract`, such as kb, ner, threshold, min_precision and check.

    >>> extractor = Extractor("runs/model", ["en", "de"], kb="facts.csv")
    >>> extractor({"en": "Ulm is a city in Germany.", "de": ["Ulm liegt in Deutschland."]})[0]["relation"]
    'country'
    """

    def __init__(self, model: str | Path, languages: str | Sequence[str], **options: Any) -> None:
        self.settings = settings = ExtractorSettings(model, **options)
        self.languages = sorted(set(map(language_code, [languages] if isinstance(languages, str) else languages)))
        choices = read_choices(settings.ner, self.languages)
        if not all(find_pipelines(choices).values()) and not settings.kb:
            raise UserError("Without NER, entities are found only by their aliases, so --ner none needs a --kb.")
        self.loaded = load_model(settings.model, settings)
        self.config, self.threshold = self.loaded.reader.config, self.loaded.threshold
        self.pipelines = choose_recognisers(choices, self.config, bool(settings.kb))
        dataset = self.config.provenance.get("dataset", {})
        self.relation_iris: dict[str, str] = dataset.get("relation_iris", {})
        self._symmetric = {one for one, other in dataset.get("inverse_relations", ()) if one == other}
        opened = contextlib.ExitStack()
        self.close = weakref.finalize(self, opened.close)  # deletes the knowledge base's working files
        self.kb = None
        if settings.kb:
            self.kb = opened.enter_context(
                open_knowledge_base(settings.kb, self.languages, dataset.get("common_nouns"), settings)
            )
        self.aliases = self.kb.aliases if self.kb else {}
        self._warn_of_mismatches(self.languages)
        self._finders: dict[str, MentionFinder] = {}
        self._one_thread = threading.Lock()  # only the model itself serves several threads at once

    def __call__(self, texts: str | Iterable[str] | Mapping[str, str | Iterable[str]]) -> Facts:
        """The facts in some documents, best first. With several languages, give a dictionary by language.

        A sentence's `source` is its document's place among those of its language.
        """
        if not isinstance(texts, Mapping):
            if len(self.languages) > 1:
                raise UserError('Name the language of the text: extractor({"en": text})')
            texts = dict.fromkeys(self.languages, texts)
        documents = [(self._language(name), _documents(own)) for name, own in texts.items()]
        if self.config.finds_entities:
            findings = (finding for code, own in documents for finding in self._findings(own, code))
            return _best_first(self.named(pool_findings(findings)))
        occurrences = sorted(found for code, own in documents for found in self._occurrences(own, code))
        return _best_first(self.facts(occurrences))

    def each(self, texts: Sequence[str], language: str) -> list[Facts]:
        """What a call gives for each document alone. They are read together, and several threads may do so at once."""
        language = language_code(language) if self.reads_any_language else self._language(language)
        if not self.config.finds_entities:
            with self._one_thread:
                return [self({language: text}) for text in texts]
        found: list[list[Finding]] = [[] for _ in texts]
        for finding in self._findings(_documents(texts), language):
            alone = finding._replace(evidence=[evidence | {"source": "0"} for evidence in finding.evidence])
            found[int(finding.evidence[0]["source"])].append(alone)
        with self._one_thread:
            return [_best_first(self.named(pool_findings(own))) for own in found]

    @property
    def reads_any_language(self) -> bool:
        """Whether it has loaded nothing that holds for its own languages only."""
        return self.config.finds_entities and not self.kb and not self.pipelines

    def read(self, documents: Sequence[SplitText], bar: tqdm | None = None) -> list[Finding]:
        """What a model that reads passages finds in each passage of some documents, which are in one language."""
        language = str(documents[0].language)
        with self._one_thread:
            documents = with_aliases([as_chosen(own, self.settings) for own in documents], self.aliases.get(language))
            if language in self.pipelines:
                documents = with_mentions(documents, self._finder(language))
        reader, lowest = self.loaded.reader, self.loaded.lowest_score
        findings = find(reader, counted(documents, bar), lowest, linked_only=self.settings.linked_only)
        return [finding for _, finding in findings]

    def facts(self, occurrences: Iterable[Occurrence], cache: Cache | None = None) -> Iterator[Fact]:
        """The facts in sorted occurrences, as a stream. What `cache` holds is not scored again."""
        score = self.resumable(functools.partial(find_relations, self.loaded.reader, self.loaded.lowest_score), cache)
        for pairs in pool_pairs(occurrences, self.settings.max_sentences):
            yield from self.named(score(pairs))

    def resumable(self, finder: Finder, cache: Cache | None) -> Finder:
        if not cache:
            return finder
        ner = {language: pipeline_fingerprint(pipeline) for language, pipeline in self.pipelines.items()}
        aliases = [index.digest for index in self.aliases.values()]
        settings = self.settings
        options = self.loaded.lowest_score, settings.precision, settings.ner, settings.linked_only, ner, aliases
        return resuming(finder, cache, self.loaded, options)

    def named(self, findings: Iterable[Finding], progress: bool = False) -> Iterator[Fact]:
        """As facts, checked if that was asked for, and with what the knowledge base knows of them."""
        if self.loaded.checker:
            checked = self.loaded.checker.check(findings, progress)
            findings = (finding for finding in checked if finding.score >= self.threshold)
        for finding in findings:
            if not self.kb:
                yield finding.as_fact()
                continue
            pair = finding.head[0], finding.tail[0]
            entities = self.kb.entities(set(pair) - {UNLINKED})
            head, tail = (entities.get(number) or (None, name, None) for number, name in (finding.head, finding.tail))
            types = head[2] or finding.types[0], tail[2] or finding.types[1]
            if self.config.allows(finding.relation, types):
                pairs = [pair, pair[::-1]] if finding.relation in self._symmetric else [pair]
                known = any(self._is_among(finding.relation, own) for own in self.kb.predicates(pairs).values())
                fact = finding._replace(types=types).as_fact((head[0], tail[0]), known)
                yield fact | {"head": head[1], "tail": tail[1]}

    def _findings(self, documents: Iterable[Document], language: str) -> Iterator[Finding]:
        split = (split_document(document, language, Counter(), keep_markup=True) for document in documents)
        return (finding for batch in batches_of(split) for finding in self.read(batch))

    def _occurrences(self, documents: Iterable[Document], language: str) -> Iterator[Occurrence]:
        split = (split_document(document, language, Counter()) for document in documents)
        return find_occurrences(split, self._finder(language), self.aliases.get(language), self.settings, Counter())

    def _warn_of_mismatches(self, languages: list[str]) -> None:
        config = self.config
        if config.finds_entities and self.pipelines and self.settings.min_precision is not None:
            logger.warning("The precision was measured on the entities that the model finds, and not those of --ner.")
        unseen = [code for code in languages if code not in config.languages]
        if config.languages and unseen:
            logger.warning("The model was not trained on %s, so expect more mistakes there.", ", ".join(unseen))
        if self.kb and not any(self._is_among(relation, self.kb.relations) for relation in config.relations[1:]):
            logger.warning("The KB has none of the model's relations by name or IRI, so every fact counts as new.")

    def _is_among(self, relation: str, predicates: Sequence[str]) -> bool:
        labels = self.kb.relation_labels if self.kb else {}
        names = (spelling_key(name) for p in predicates for name in (local_name(p), labels.get(p, p)))
        return self.relation_iris.get(relation) in predicates or spelling_key(relation) in names

    def _language(self, name: str) -> str:
        language = language_code(name)
        if language not in self.languages:
            raise UserError(f"This extractor was made for {', '.join(self.languages)}, not for {language}.")
        return language

    def _finder(self, language: str) -> MentionFinder:
        if language not in self._finders:
            self._finders[language] = MentionFinder(language, self.pipelines[language])
        return self._finders[language]


def _best_first(facts: Iterable[Fact]) -> Facts:
    return Facts(sorted(facts, key=lambda fact: -fact["score"]))


def _documents(texts: Any) -> Iterator[Document]:
    is_several = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    for number, text in enumerate(texts if is_several else [texts]):
        if not isinstance(text, str):
            raise UserError(f"A document is a string, not {text!r:.100}. For files, call disrex.extraction.extract.")
        yield Document(text, source=str(number))
