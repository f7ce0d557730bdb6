"""The `relation-extraction` pipeline of transformers."""

import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from transformers import Pipeline

from .errors import ModelInputError
from .facts import Fact, SplitText
from .finding import find_in_each
from .prediction import as_rows
from .reader_torch import TorchReader
from .sentences import split_text
from .spans import with_offsets
from .stems import language_code

_SHARED = ("head", "tail", "language")
CUSTOM_PIPELINES = {"relation-extraction": {"impl": "pipeline.RelationExtractionPipeline", "pt": ["AutoModel"]}}


class RelationExtractionPipeline(Pipeline):
    """Finds the facts in a text or, given a head and a tail, predicts their relations in a sentence or a bag.

    Args:
        model: A trained `BagRelationModel`. `transformers.pipeline` loads one from a folder or the Hub.

    Example:
        >>> from transformers import pipeline
        >>> extract = pipeline("relation-extraction", model="runs/model", trust_remote_code=True)
        >>> [(fact["head"], fact["relation"], fact["tail"]) for fact in extract("Ulm is a town in Germany.")]
        [('Ulm', 'country', 'Germany')]
        >>> extract("Ulm is a town in Germany.", head="Ulm", tail="Germany")["relations"]
        ['country']
    """

    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_video_processor = False

    def _sanitize_parameters(self, threshold: float | None = None, **shared: Any) -> Any:
        if unknown := sorted(shared.keys() - set(_SHARED)):
            raise ModelInputError(f"The pipeline takes {', '.join(_SHARED)} and threshold, not {unknown[0]}.")
        return shared, {} if threshold is None else {"threshold": threshold}, {}

    def __call__(self, inputs: Any, *, batch_size: Any = None, num_workers: Any = None, **options: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Read one input, or a list or a dataset of them, which gives a list of results.

        Args:
            inputs: A text, a dictionary with a `text`, or a bag: a dictionary with `sentences`. A dictionary or any of
                its sentences may have its own `head`, `tail` and `language`.
            batch_size: Ignored. The model packs its own batches by tokens, and the inherited batching would merge bags.
            num_workers: Ignored too.
            **options: `head` and `tail`, each a name or [start, end] in characters; `language`, a code; and
                `threshold`, in place of the model's.

        Returns:
            For a text alone, its facts as `disrex extract` gives them, best first, where evidence has its `start` in
            the cleaned text in place of a source. With a head and a tail, what `BagRelationModel.predict` gives.
        """
        shared, scoring, _ = self._sanitize_parameters(**options)
        items = as_rows(inputs)
        rows = (self.preprocess(item, **self._preprocess_params | shared) for item in items)
        predictions = self._forward(rows, **self._forward_params | scoring)
        is_single = isinstance(items, list) and len(items) == 1 and items[0] is inputs
        return predictions[0] if is_single else predictions

    def preprocess(self, input_: Any, **shared: Any) -> Any:
        """A text to read, or else a row from a sentence, as text or a dictionary, or from a bag of those."""
        item = input_ if isinstance(input_, Mapping) else {"text": input_}
        if "head_id" in item and "sentences" in item:  # a dataset's row, whose offsets are as its makers meant them
            return item
        bag = item.get("sentences", [item])
        shared |= {key: item[key] for key in _SHARED if key in item}
        if "sentences" not in item and not {"head", "tail"} & shared.keys():
            return self._split(item.get("text"), shared.get("language"))
        sentences = [bag] if isinstance(bag, str | Mapping) else bag
        return {
            "sentences": [with_offsets(shared | dict(s if isinstance(s, Mapping) else {"text": s})) for s in sentences]
        }

    def _forward(self, input_tensors: Any, **scoring: Any) -> Any:
        model: Any = self.model
        # `preprocess` has checked the offsets that were given, and a name may stand inside a compound.
        predict = functools.partial(model.predict, whole_words=False)
        results = []
        for is_text, items in itertools.groupby(input_tensors, lambda item: isinstance(item, SplitText)):
            results += (self._facts if is_text else predict)(items, **scoring)
        return results

    def _split(self, text: Any, language: str | None) -> SplitText:
        if not isinstance(text, str):
            raise ModelInputError(f"The pipeline reads a string, or a dictionary with a text. Got {text!r:.100}")
        if not self.model.config.finds_entities:
            raise ModelInputError(
                'This model learnt from bags, so it finds no entities by itself. Name them, as in head="Ulm", '
                'tail="Germany", or use `disrex extract`, which runs NER.'
            )
        return SplitText(*split_text(text, language_code(language)), language)

    def _facts(self, texts: Iterable[SplitText], threshold: float | None = None) -> list[list[Fact]]:
        least: float = self.model.config.text_threshold if threshold is None else threshold
        found = find_in_each(TorchReader(self.model), list(texts), least)
        return [[finding.as_fact() for finding in own] for own in found]

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        return model_outputs
