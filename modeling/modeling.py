"""The bag relation model: an encoder and a bag head."""

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel, PreTrainedTokenizerFast
from transformers.initialization import no_init_weights
from transformers.utils import ModelOutput

from .bags import Row, TokenizedBags, check_languages
from .collation import Batch, Pack, batch_of, collate
from .configuration import BagRelationConfig
from .encoder import Encoder
from .encoder_pcnn import PCNN, PCNN_SIZES, RESERVED_WORDS, PiecewiseEncoder, word_tokenizer
from .encoder_transformer import TransformerEncoder
from .errors import ModelInputError
from .hardware import fastest_dtype, group_slack, largest_pack
from .heads import head_class
from .marking import SentenceMarker
from .masking import without_names
from .pipeline import CUSTOM_PIPELINES
from .prediction import as_rows, describe
from .pretrained import is_disrex_model, load_with_markers, without_bars
from .ragged import cut
from .transfer import inherit_head

_ROWS_AT_ONCE = 4_096
_PACKS_AT_ONCE = 16  # the more sentences are sorted together, the fewer lengths each pack holds
_SHORTEST_MAX_TOKENS = 16
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
# cuDNN's attention plans anew for every shape, and our shapes change with every step.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass
class BagRelationOutput(ModelOutput):
    """`features` has a vector for each sentence, and `loss`, where the bags have labels, is the mean over bags."""

    features: Tensor | None = None
    loss: Tensor | None = None


class BagRelationModel(PreTrainedModel):
    """Scores the relations between two entities, from the bag of sentences that mention both.

    >>> model = BagRelationModel.from_pretrained("runs/spans")
    >>> sentence = {"text": "Ulm liegt in Deutschland.", "language": "de", "head": [0, 3], "tail": [13, 24]}
    >>> model.predict([{"sentences": [sentence]}])[0]["relations"]
    ['country']
    """

    config: BagRelationConfig
    main_input_name = "batch"
    tokenizer: PreTrainedTokenizerFast

    def __init__(self, config: BagRelationConfig) -> None:
        super().__init__(config)
        head = head_class(config.head)
        encoder = PiecewiseEncoder if config.encoder_config.get("model_type") == PCNN else TransformerEncoder
        self.encoder: Encoder = encoder(config.encoder_config, head.by_token)
        self.head = head(config, self.encoder.width)
        self.precision: torch.dtype | None = None  # of the encoder's matrix products; None is the device's fastest
        if not _SHORTEST_MAX_TOKENS <= config.max_tokens <= self.encoder.max_tokens:
            raise ModelInputError(
                f"This encoder reads {_SHORTEST_MAX_TOKENS} to {self.encoder.max_tokens} tokens, so a sentence's "
                f"length cannot be {config.max_tokens}."
            )
        self.post_init()

    def _init_weights(self, module: nn.Module) -> None:
        """For our own modules; the transformer has its own method."""
        getattr(module, "reset_parameters", lambda: None)()

    @classmethod
    def from_encoder(
        cls,
        encoder: str | Path,
        relations: Sequence[str],
        layers: int | None = None,
        revision: str | None = None,
        **settings: Any,
    ) -> Self:
        """A model to train, over a pretrained encoder or a trained model. `relations` starts with NA.

        `settings` are those of `BagRelationConfig`.
        """
        config = BagRelationConfig(relations=relations, **settings)
        if is_disrex_model(encoder, revision=revision):
            if layers:
                raise ModelInputError(f"{encoder} is a trained disrex model, which keeps the layers that it has.")
            return cls._from_trained(cls.from_pretrained(encoder, revision=revision), config)
        transformer, tokenizer = load_with_markers(encoder, layers, head_class(config.head).depth, revision)
        # A dictionary, since a live config would have its attention implementation overwritten by ours.
        config.encoder_config = {
            key: value for key, value in transformer.config.to_dict().items() if key != "_name_or_path"
        }
        with no_init_weights():  # drawing weights that are about to be replaced takes seconds
            model = cls(config)
        model.get_submodule("encoder.transformer").load_state_dict(transformer.state_dict())
        for new in (model.get_submodule("encoder.projection"), model.head):
            new.apply(model._init_weights)
        model.tokenizer = tokenizer
        return model.eval()

    @classmethod
    def _from_trained(cls, trained: "BagRelationModel", config: BagRelationConfig) -> Self:
        config.encoder_config = trained.config.encoder_config
        model = cls(config)
        model.encoder.load_state_dict(trained.encoder.state_dict(), strict=False)  # only some heads need a projection
        inherit_head(model.head, trained.head)
        model.tokenizer = trained.tokenizer
        return model.eval()

    @classmethod
    def from_words(cls, words: Sequence[str], vectors: np.ndarray, relations: Sequence[str], **settings: Any) -> Self:
        """An untrained model over a PCNN. `words` are in lower case, and `vectors` has a row for each."""
        sizes = {"vocab_size": len(RESERVED_WORDS) + len(words), "word_size": vectors.shape[1]}
        model = cls(BagRelationConfig(encoder_config=PCNN_SIZES | sizes, relations=relations, **settings))
        with torch.no_grad():
            table = model.get_parameter("encoder.words.weight").mul_(float(vectors.std()))
            table[len(RESERVED_WORDS) :] = torch.from_numpy(vectors)
        model.tokenizer = word_tokenizer(words)
        return model.eval()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a model, with its tokenizer, from a folder or the Hub."""
        name, hub_options = pretrained_model_name_or_path, {key: kwargs[key] for key in _HUB_OPTIONS if key in kwargs}
        if not is_disrex_model(name, **hub_options):
            raise ModelInputError(f"{name} is not a trained disrex model. `disrex train` makes one from an encoder.")
        wants_report = kwargs.pop("output_loading_info", False)
        try:
            with without_bars():
                loaded: Any = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
            model, report = loaded
            model.tokenizer = PreTrainedTokenizerFast.from_pretrained(name, **hub_options)
        except (SafetensorError, ValueError) as error:
            raise ModelInputError(f"Could not load the weights or the tokenizer of {name}: {error}") from error
        if report["missing_keys"] and not wants_report:
            raise ModelInputError(
                f"{name} has no weights for {min(report['missing_keys'])}, so it would score at random."
            )
        return loaded if wants_report else model

    def save_pretrained(self, save_directory: Any, *args: Any, **kwargs: Any) -> None:
        """Save the model with its tokenizer and its pipeline."""
        self.config.update({"custom_pipelines": CUSTOM_PIPELINES})
        self.tokenizer.save_pretrained(save_directory)
        with without_bars():
            super().save_pretrained(save_directory, *args, **kwargs)

    @functools.cached_property
    def _marker(self) -> SentenceMarker:
        return SentenceMarker(self.tokenizer, self.config.max_tokens, self.config.text_form)

    @property
    def mask_id(self) -> int:
        """The token that stands for a hidden name."""
        ids: list[Any] = [self.tokenizer.mask_token_id, self.tokenizer.unk_token_id, self.encoder.padding_id]
        return next(number for number in ids if number is not None)

    def tokenize(self, rows: Sequence[Row], *, labelled: bool = False) -> TokenizedBags:
        bags = TokenizedBags.from_rows(rows, self._marker, self.config.languages, labelled=labelled)
        if self.head.by_language:
            check_languages(rows)
        return bags

    def collate(self, bags: TokenizedBags, token_budget: int | None = None) -> Batch:
        if self.config.mask_entities:
            bags = without_names(bags, self.mask_id)
        # An encoder that runs padded pays for each group with a whole pass, so it gets few.
        slack = max(group_slack(self.device), 0.0 if self.encoder.packed else 0.25)
        layout = self.head.layout.within(self.encoder.max_tokens)
        return collate(bags, layout, token_budget or largest_pack(self.device), slack, self.device)

    def forward(self, batch: Batch) -> BagRelationOutput:
        if len(batch.packs) > 1 and torch.is_grad_enabled():
            # Only one pack's activations are kept at a time, so that memory follows the token budget.
            # The tensor tells checkpoint the device whose dropout it must replay.
            parts: Any = [
                checkpoint(lambda pack, _: self._read(pack), pack, pack.input_ids, use_reentrant=False)
                for pack in batch.packs
            ]
        else:
            parts = [self._read(pack) for pack in batch.packs]
        features = torch.cat(parts)
        loss = self.head.loss(features, batch).mean() if batch.labels.numel() else None
        return BagRelationOutput(features=features, loss=loss)

    def _read(self, pack: Pack) -> Tensor:
        dtype = self.precision or fastest_dtype(self.device)
        mixed = contextlib.nullcontext() if dtype == torch.float32 else torch.autocast(self.device.type, dtype)
        with mixed, sdpa_kernel(_ATTENTION_KERNELS):
            states = self.encoder(pack)
        return self.head.read(states.to(self.dtype), pack)

    def score(self, bags: TokenizedBags, token_budget: int | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Score whole bags, in order. Yields scores [bags, relations] and weights [sentences, relations], in runs."""
        for batch, features in self._read_bags(bags, token_budget):
            with self._scoring():
                scores, weights = self.head.score(features, batch)
            yield _as_array(scores), _as_array(weights)[np.argsort(batch.order)]

    def embed(self, bags: TokenizedBags) -> np.ndarray:
        """The vectors that the head pools: [sentences, features]."""
        runs = self._read_bags(bags, None)
        return np.concatenate([_as_array(features)[np.argsort(batch.order)] for batch, features in runs])

    def pool(self, features: np.ndarray, bags: TokenizedBags) -> np.ndarray:
        """Scores [bags, relations] from what `embed` gave, so that sentences are encoded once for several bags."""
        batch = batch_of(bags, [], np.arange(len(features)), self.device)
        with self._scoring():
            scores, _ = self.head.score(torch.from_numpy(features).to(self.device, self.dtype), batch)
        return _as_array(scores)

    def _read_bags(self, bags: TokenizedBags, token_budget: int | None) -> Iterator[tuple[Batch, Tensor]]:
        for run in cut(bags.token_counts(), _PACKS_AT_ONCE * (token_budget or largest_pack(self.device))):
            batch = self.collate(bags.take(run), token_budget)
            with self._scoring():
                features = self(batch).features
            yield batch, features

    @contextlib.contextmanager
    def _scoring(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack, torch.no_grad():
            if self.training:
                stack.callback(self.train)
                self.eval()
            yield

    def predict(self, rows: Iterable[Row] | Mapping[str, Any], threshold: float | None = None) -> list[dict[str, Any]]:
        """Predict the relations of rows shaped like the dataset's, of which only `sentences` is read.

        Each result has `scores` for all labels, the `relations` that reach the threshold, best first, and for each of
        those its `evidence`: the three sentences that weigh most, as they were given, with their `index` and `weight`.
        """
        threshold = self.config.threshold if threshold is None else threshold
        predictions = []
        remaining = iter(as_rows(rows))
        while chunk := list(itertools.islice(remaining, _ROWS_AT_ONCE)):
            bags = self.tokenize(chunk)
            scores, weights = map(np.concatenate, zip(*self.score(bags), strict=True))
            by_bag = zip(chunk, scores, np.split(weights, bags.offsets[1:-1]), strict=True)
            predictions += [describe(*bag, self.config.relations, threshold) for bag in by_bag]
        return predictions


def _as_array(values: Tensor) -> np.ndarray:
    return values.float().cpu().numpy()


# Saving then copies this folder's code beside the weights, for those who load with trust_remote_code.
BagRelationConfig.register_for_auto_class()
BagRelationModel.register_for_auto_class("AutoModel")
