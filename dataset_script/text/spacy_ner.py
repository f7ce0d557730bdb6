"""Running a spaCy pipeline as a named-entity recogniser."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from threadpoolctl import ThreadpoolController

from ...common.errors import UserError
from ...modeling.spans import Span

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_PIPELINES = {"en": "en_core_web_sm", "de": "de_core_news_sm", "fr": "fr_core_news_md", "es": "es_core_news_md"}
_MULTILINGUAL_PIPELINE = "xx_ent_wiki_sm"
_STOCK = (*_PIPELINES.values(), _MULTILINGUAL_PIPELINE)
_SYNTAX_COMPONENTS = ["tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer"]
_BATCH_SENTENCES = 32  # larger batches fall out of the processor's cache
_MAX_VOCABULARY = 300_000


def stock_pipeline(language: str) -> str:
    return _PIPELINES.get(language, _MULTILINGUAL_PIPELINE)


class SpacyNer:
    """It runs on one thread and in bounded memory."""

    def __init__(self, pipeline: str) -> None:
        self._pipeline, self._nlp, self._threads = pipeline, _load(pipeline), ThreadpoolController()

    def find(self, texts: Sequence[str]) -> list[dict[Span, str]]:
        if len(self._nlp.vocab) > _MAX_VOCABULARY:  # spaCy remembers every word that it has seen
            self._nlp = _load(self._pipeline)
        with self._threads.limit(limits=1, user_api="blas"):
            docs = self._run_stock(texts) if self._pipeline in _STOCK else self._nlp.pipe(texts)
            return [{(name.start_char, name.end_char): name.label_ for name in doc.ents} for doc in docs]

    def _run_stock(self, texts: Sequence[str]) -> list["Doc"]:
        """The entities of `nlp.pipe`, step by step as in training: spaCy's own loop keeps retaking the GIL."""
        ner: Any = self._nlp.get_pipe("ner")
        docs = list(map(self._nlp.make_doc, texts))
        by_length = sorted(filter(len, docs), key=len)
        for first in range(0, len(by_length), _BATCH_SENTENCES):
            batch = by_length[first : first + _BATCH_SENTENCES]
            states = unfinished = ner.moves.init_batch(batch)
            scorer = ner.model.predict(batch)
            while unfinished:
                unfinished = ner.transition_states(unfinished, scorer.predict(unfinished))
            scorer.clear_memory()
            ner.set_annotations(batch, states)
        return docs


def _load(pipeline: str) -> "Language":
    import spacy
    from thinc.api import Model, NumpyOps

    # The stock pipelines' NER has its own tok2vec. Any other runs whole, since its rules may read tags or lemmas.
    try:
        nlp = spacy.load(pipeline, exclude=["tok2vec", *_SYNTAX_COMPONENTS] if pipeline in _STOCK else [])
    except (OSError, ValueError) as error:
        raise UserError(f"Could not load the spaCy pipeline {pipeline}: {error}") from error
    ops = NumpyOps(use_blis=False)  # NumPy's matrix products are several times faster than those of spaCy's BLIS
    for _, component in nlp.pipeline:
        model = getattr(component, "model", None)
        if isinstance(model, Model):
            for layer in model.walk():
                if type(layer.ops) is NumpyOps:
                    layer.ops = ops
    return nlp
