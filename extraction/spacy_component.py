"""The spaCy component `disrex`. spaCy imports this file whenever it starts, so the model's code is imported late."""

import bisect
import functools
import itertools
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from ..common.errors import UserError
from ..modeling.int8_files import INT8_FOLDER
from ..modeling.spans import UNLINKED
from .settings import ExtractorSettings

if TYPE_CHECKING:
    from ..modeling.facts import Finding, Key
    from .loading import Loaded
    from .occurrences import Occurrence

Mentions = dict[tuple[int, int], tuple[int, str]]  # from the characters of each to its link or UNLINKED, and its type


@Language.factory(
    "disrex",
    default_config={
        "model": "",
        "threshold": None,
        "min_precision": None,
        "max_entities": ExtractorSettings.max_entities,
        "precision": ExtractorSettings.precision,
    },
    assigns=["doc._.relations"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float | None,
    min_precision: float | None,
    max_entities: int,
    precision: str,
) -> "RelationComponent":
    """Make the component for `nlp.add_pipe("disrex", config={...})`, which sets `doc._.relations`.

    Args:
        nlp: The pipeline, whose language the documents are taken to have.
        name: The component's name in the pipeline.
        model: A model folder or Hub id.
        threshold: Keep the facts with this score. By default, the model's own threshold.
        min_precision: Or choose the threshold that is expected to give this precision.
        max_entities: For a model that learnt from bags, skip the sentences that name more entities.
        precision: The model's arithmetic: auto, int8, bf16 or fp32.

    Example:
        >>> import spacy
        >>> nlp = spacy.blank("en")
        >>> component = nlp.add_pipe("disrex", config={"model": "runs/model"})
        >>> [(fact["head"], fact["relation"], fact["tail"]) for fact in nlp("Ulm is a town in Germany.")._.relations]
        [('Ulm', 'country', 'Germany')]
    """
    if not model:
        raise UserError('The component needs a model: nlp.add_pipe("disrex", config={"model": "runs/model"})')
    settings = ExtractorSettings(
        model, threshold=threshold, min_precision=min_precision, max_entities=max_entities, precision=precision
    )
    return RelationComponent(settings, nlp.lang or "")


class RelationComponent:
    """Sets `doc._.relations` to a document's facts, best first, as `disrex extract` gives them.

    The entities are `doc.ents` where an earlier component has set those, and else the model finds them. Mentions with
    one `kb_id_` are one entity. In place of its `source`, a sentence has its `start` in the document, in characters.
    The component takes no knowledge base, so `known` is None.
    """

    def __init__(self, settings: ExtractorSettings, language: str) -> None:
        self._settings, self._language, self._source = settings, language, settings.model
        self._register()

    @functools.cached_property
    def _loaded(self) -> "Loaded":
        """On first use, since `spacy.load` makes the component before it tells where the saved model is."""
        from .loading import load_model

        return load_model(self._source, self._settings)

    def __getstate__(self) -> dict[str, object]:
        """A worker process loads the model for itself."""
        return {name: value for name, value in vars(self).items() if name != "_loaded"}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        self._register()  # a worker process may get the component without its __init__
        read = self._read_passages if self._loaded.reader.config.finds_entities else self._read_bags
        for batch in minibatch(docs, batch_size):
            links: dict[str, int] = {}  # numbers the `kb_id_`s
            found = read(batch, [self._mentions(doc, links) for doc in batch])
            ids = dict(enumerate(links))
            for doc, own in zip(batch, found, strict=True):
                doc._.relations = [
                    finding.as_fact([ids.get(finding.head[0]), ids.get(finding.tail[0])]) for finding in own
                ]
                yield doc

    def _mentions(self, doc: Doc, links: dict[str, int]) -> Mentions | None:
        """`doc.ents` without their articles, or None where nothing has set them."""
        from ..dataset_script.text import NUMERIC_LABELS, MentionFinder

        if not doc.has_annotation("ENT_IOB"):
            return None
        finder, mentions = MentionFinder(self._language, None), {}
        sentence_starts, text = [sentence.start_char for sentence in _sentences(doc)], doc.text
        for entity in doc.ents:
            if entity.label_ not in NUMERIC_LABELS:
                offset = sentence_starts[bisect.bisect(sentence_starts, entity.start_char) - 1]
                sentence = text[offset : entity.end_char]
                start, end, _ = finder.link(sentence, entity.start_char - offset, len(sentence), {})
                is_linked = entity.kb_id_ not in ("", "NIL")
                link = links.setdefault(entity.kb_id_, len(links)) if is_linked else UNLINKED
                mentions[offset + start, offset + end] = link, entity.label_
        return mentions

    def _read_passages(self, docs: Sequence[Doc], mentions: Sequence[Mentions | None]) -> list[list["Finding"]]:
        from ..modeling.facts import SplitText
        from ..modeling.finding import find_in_each

        texts = []
        for doc, own in zip(docs, mentions, strict=True):
            sentences = [(sentence.start_char, sentence.end_char) for sentence in _sentences(doc)]
            names = None if own is None else {span: kind for span, (_, kind) in own.items()}
            links = {span: link for span, (link, _) in (own or {}).items() if link != UNLINKED}
            texts.append(SplitText(doc.text, sentences, self._language, names=names, aliases=links))
        return find_in_each(self._loaded.reader, texts, self._loaded.threshold)

    def _read_bags(self, docs: Sequence[Doc], mentions: Sequence[Mentions | None]) -> list[list["Finding"]]:
        from .scoring import find_relations, pool_pairs

        entities: dict[Key, Key] = {}
        occurrences: list[Occurrence] = []
        for number, (doc, own) in enumerate(zip(docs, mentions, strict=True)):
            if own is None:
                raise UserError("This model reads doc.ents, so add it after a component that sets them, such as ner.")
            occurrences += self._occurrences(doc, own, number, entities)
        found: list[list[Finding]] = [[] for _ in docs]
        for pairs in pool_pairs(sorted(occurrences), self._settings.max_sentences):
            for finding in find_relations(self._loaded.reader, self._loaded.threshold, pairs):
                for sentence in finding.evidence:
                    sentence["start"] = int(sentence.pop("source"))
                found[finding.head[0]].append(
                    finding._replace(head=entities[finding.head], tail=entities[finding.tail])
                )
        return [sorted(own, key=lambda finding: -finding.score) for own in found]

    def _occurrences(
        self, doc: Doc, mentions: Mentions, number: int, entities: dict["Key", "Key"]
    ) -> Iterator["Occurrence"]:
        """A key starts with `number`, so that no bag spans two documents. `entities` gets each one's link and name."""
        from ..dataset_script.documents import SourcedSentence
        from .occurrences import pair_up

        sentences = list(_sentences(doc))
        starts = [sentence.start_char for sentence in sentences]
        for place, spans in itertools.groupby(mentions, lambda span: bisect.bisect(starts, span[0]) - 1):
            text, offset, keyed = sentences[place].text, starts[place], []
            for start, end in spans:
                if end <= offset + len(text):
                    link, name = mentions[start, end][0], text[start - offset : end - offset]
                    key = number, f"name {name}" if link == UNLINKED else f"id {link}"
                    entities.setdefault(key, (link, name))
                    keyed.append((key, (start - offset, end - offset)))
            yield from pair_up(
                keyed, SourcedSentence(text, str(offset)), self._language, self._settings.max_entities, Counter()
            )

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        from ..modeling import BagRelationModel

        folder = self._loaded.folder
        BagRelationModel.from_pretrained(folder).save_pretrained(path)
        if (folder / INT8_FOLDER).is_dir() and not folder.samefile(path):
            shutil.copytree(folder / INT8_FOLDER, Path(path, INT8_FOLDER), dirs_exist_ok=True)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> "RelationComponent":
        self._source = Path(path).absolute()
        self.__dict__.pop("_loaded", None)
        return self

    @staticmethod
    def _register() -> None:
        if not Doc.has_extension("relations"):
            Doc.set_extension("relations", default=None)


def _sentences(doc: Doc) -> Iterable[Span]:
    """The pipeline's own, or where it finds none, those of spaCy's rules."""
    if doc.has_annotation("SENT_START"):
        return doc.sents
    starts = [token for token, is_start in enumerate(Sentencizer().predict([doc])[0]) if is_start]
    return [doc[start:end] for start, end in itertools.pairwise([*starts, len(doc)])]
