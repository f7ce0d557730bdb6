"""An entailment model, which judges whether a text states a claim."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from .errors import ModelInputError
from .hardware import best_device, fastest_dtype, largest_pack
from .inputs import as_array
from .pretrained import without_bars

_MOST_TOKENS = 512


class EntailmentModel:
    def __init__(self, name: str, revision: str | None = None) -> None:
        self._device = best_device()
        # mDeBERTa overflows in fp16.
        dtype = torch.bfloat16 if fastest_dtype(self._device) == torch.bfloat16 else torch.float32
        try:
            with without_bars():
                model = AutoModelForSequenceClassification.from_pretrained(name, revision=revision, dtype=dtype)
            self._tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
        except (OSError, ValueError, SafetensorError) as error:
            raise ModelInputError(f"Could not load the entailment model {name}: {error}") from error
        labels = {label.lower(): number for number, label in model.config.id2label.items()}
        if "entailment" not in labels:
            raise ModelInputError(f"{name} is not an entailment model: its labels are {', '.join(labels)}.")
        self._model, self._entailment = model.to(self._device), labels["entailment"]

    @torch.inference_mode()
    def margins(self, texts: Sequence[str], claims: Sequence[str]) -> np.ndarray:
        """For each text, the log-odds that it entails its claim."""
        most = min(_MOST_TOKENS, self._tokenizer.model_max_length)
        encoded = self._tokenizer(list(texts), list(claims), truncation=True, max_length=most)
        margins = np.empty(len(texts), dtype=np.float32)
        for batch in self._batches(np.array([len(ids) for ids in encoded["input_ids"]])):
            chosen = {key: [values[number] for number in batch] for key, values in encoded.items()}
            padded = self._tokenizer.pad(chosen, return_tensors="pt").to(self._device)
            logits = as_array(self._model(**padded).logits)
            others = np.delete(logits, self._entailment, axis=1)
            margins[batch] = logits[:, self._entailment] - np.logaddexp.reduce(others, axis=1)
        return margins

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Texts of like length go together, so that little is padded."""
        remaining = np.argsort(-lengths, kind="stable")
        while len(remaining):
            size = max(1, largest_pack(self._device) // lengths[remaining[0]])
            yield remaining[:size]
            remaining = remaining[size:]
