"""The `relation-extraction` pipeline of transformers."""

from collections.abc import Mapping
from typing import Any

from transformers import Pipeline

from .errors import ModelInputError
from .prediction import as_rows
from .spans import with_offsets

_SHARED = ("head", "tail", "language")
CUSTOM_PIPELINES = {"relation-extraction": {"impl": "pipeline.RelationExtractionPipeline", "pt": ["AutoModel"]}}


class RelationExtractionPipeline(Pipeline):
    """Predicts the relations from a head to a tail, in a sentence or a bag. A list of those gives a list.

    Each entity is a name or [start, end] in characters. The results are those of `BagRelationModel.predict`.

    >>> extract = pipeline("relation-extraction", model="runs/spans", trust_remote_code=True)
    >>> extract("Ulm is in Germany.", head="Ulm", tail="Germany")["relations"]
    ['country']
    >>> extract({"sentences": ["Ulm is in Germany.", "In Germany, we saw Ulm."], "head": "Ulm", "tail": "Germany"})
    """

    _load_tokenizer = _load_processor = _load_image_processor = _load_feature_extractor = False
    _load_video_processor = False

    def _sanitize_parameters(self, threshold: float | None = None, **shared: Any) -> Any:
        if unknown := sorted(shared.keys() - set(_SHARED)):
            raise ModelInputError(f"The pipeline takes {', '.join(_SHARED)} and threshold, not {unknown[0]}.")
        return shared, {} if threshold is None else {"threshold": threshold}, {}

    def __call__(self, inputs: Any, *, batch_size: Any = None, num_workers: Any = None, **options: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        """The model packs its own batches, by tokens. The inherited batching would merge bags."""
        shared, scoring, _ = self._sanitize_parameters(**options)
        items = as_rows(inputs)
        rows = (self.preprocess(item, **self._preprocess_params | shared) for item in items)
        predictions = self._forward(rows, **self._forward_params | scoring)
        is_single = isinstance(items, list) and len(items) == 1 and items[0] is inputs
        return predictions[0] if is_single else predictions

    def preprocess(self, input_: Any, **shared: Any) -> Any:
        """A sentence, as text or a dictionary, or a bag of those, as a row."""
        item = input_ if isinstance(input_, Mapping) else {"text": input_}
        if "head_id" in item and "sentences" in item:  # a dataset's row, whose offsets are as its makers meant them
            return item
        bag = item.get("sentences", [item])
        shared |= {key: item[key] for key in _SHARED if key in item}
        sentences = [bag] if isinstance(bag, str | Mapping) else bag
        return {
            "sentences": [with_offsets(shared | dict(s if isinstance(s, Mapping) else {"text": s})) for s in sentences]
        }

    def _forward(self, input_tensors: Any, **scoring: Any) -> Any:
        model: Any = self.model
        return model.predict(input_tensors, **scoring)

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        return model_outputs
