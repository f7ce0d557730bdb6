"""The bag relation model: an encoder and a bag head."""

import contextlib
import dataclasses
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
from torch.nn.functional import cross_entropy
from transformers import PreTrainedModel, PreTrainedTokenizerFast
from transformers.initialization import no_init_weights
from transformers.utils import ModelOutput

from .bags import Row, TokenizedBags
from .configuration import BagRelationConfig
from .encoder import Encoder
from .encoder_pcnn import PCNN, PCNN_SIZES, RESERVED_WORDS, PiecewiseEncoder, word_tokenizer
from .encoder_transformer import TransformerEncoder
from .errors import ModelInputError
from .flash import agrees_with_sdpa
from .hardware import fastest_dtype, group_slack, has_flash, largest_pack
from .head import Batch
from .heads import head_class
from .inputs import as_array, to_device
from .marking import check_offsets
from .packs import Pack, make_packs, one_pack
from .pipeline import CUSTOM_PIPELINES
from .pooling import span_means
from .prediction import as_rows, describe
from .pretrained import is_disrex_model, load_with_markers, without_bars
from .processor import Processor
from .ragged import cut, owners
from .recomputing import recomputed
from .tagging import tag_loss
from .transfer import inherit_head

_ROWS_AT_ONCE = 4_096
_PACKS_AT_ONCE = 16  # the more sentences are sorted together, the fewer lengths each pack holds
_SHORTEST_MAX_TOKENS, _SENTENCE_TOKENS, _PASSAGE_TOKENS = 16, 128, 512
_BAGS_A_WINDOW, _TAGS_A_WINDOW = 20, 50  # their summed losses are divided by these, which sets their balance
_HUB_OPTIONS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")
# cuDNN's attention plans anew for every shape, and our shapes change with every step.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@dataclass
class BagRelationOutput(ModelOutput):
    """What `forward` returns.

    Args:
        loss: with labels, the mean over the bags; with tags too, the mean over the sequences.
        logits: [*bag_sizes.shape, relations], whose sigmoid is the score.
        features: [pairs, features], the vectors that the head pools.
        tag_logits: [tokens, 2, 3], where tags were given.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    features: Tensor | None = None
    tag_logits: Tensor | None = None


class BagRelationModel(PreTrainedModel):
    """Scores the relations between two entities, from the bag of sentences that mention both.

    `from_pretrained` loads a trained model, and `from_encoder` makes one to train. To find the entities too, use
    `RelationExtractionPipeline`.

    Args:
        config: The encoder, the head and the relations.

    Example:
        >>> model = BagRelationModel.from_pretrained("runs/model")
        >>> sentence = {"text": "Ulm liegt in Deutschland.", "language": "de", "head": [0, 3], "tail": [13, 24]}
        >>> model.predict([{"sentences": [sentence]}])[0]["relations"]
        ['country']
    """

    config: BagRelationConfig
    tokenizer: PreTrainedTokenizerFast

    def __init__(self, config: BagRelationConfig) -> None:
        super().__init__(config)
        head = head_class(config.head)
        self.encoder: Encoder
        if config.encoder_config.get("model_type") == PCNN:
            self.encoder = PiecewiseEncoder(config.encoder_config, head.by_token, head.layout.marked)
        else:
            self.encoder = TransformerEncoder(config.encoder_config, head.by_token)
        self.head = head(config, self.encoder.width)
        self.precision: torch.dtype | None = None  # of the encoder's matrix products; None is the device's fastest
        self.uses_flash: dict[tuple[torch.device, torch.dtype], bool] = {}  # as the first pack decided for each
        if config.max_tokens is None:
            config.max_tokens = min(
                _PASSAGE_TOKENS if config.finds_entities else _SENTENCE_TOKENS, self.encoder.max_tokens
            )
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
        """Make a model to train, over a pretrained encoder or a trained disrex model.

        Args:
            encoder: A folder or a Hub id.
            relations: The labels, with NA first.
            layers: How many of the encoder's lowest layers to keep. By default, the head decides.
            revision: A branch, tag or commit on the Hub.
            **settings: Those of `BagRelationConfig`, such as `head` and `finds_entities`.

        Example:
            >>> model = BagRelationModel.from_encoder("google-bert/bert-base-multilingual-cased", ["NA", "country"])
            >>> model.config.head, model.config.relations
            ('pairs', ['NA', 'country'])
        """
        config = BagRelationConfig(relations=relations, **settings)
        if is_disrex_model(encoder, revision=revision):
            if layers:
                raise ModelInputError(f"{encoder} is a trained disrex model, which keeps the layers that it has.")
            return cls._from_trained(cls.from_pretrained(encoder, revision=revision), config)
        transformer, tokenizer = load_with_markers(encoder, layers, head_class(config.head), revision)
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
        """Load a trained model, with its tokenizer.

        Args:
            pretrained_model_name_or_path: A folder or a Hub id.
            *args: Passed on to transformers.
            **kwargs: Those of transformers' `from_pretrained`, such as `revision` and `token`.

        Raises:
            ModelInputError: If it is not a trained disrex model, or its weights are damaged or missing.

        Example:
            >>> BagRelationModel.from_pretrained("runs/model").config.relations[0]
            'NA'
        """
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
    def processor(self) -> Processor:
        return Processor(self.config, self.tokenizer, self.encoder.max_tokens)

    def tokenize(self, rows: Sequence[Row], *, labelled: bool = False) -> TokenizedBags:
        return self.processor.bags(rows, labelled=labelled)

    def forward(
        self,
        input_ids: Tensor,
        sentence_starts: Tensor,
        sizes: Tensor,
        mentions: Tensor,
        entities: Tensor,
        pairs: Tensor,
        bags: Tensor,
        bag_sizes: Tensor,
        languages: Tensor | None = None,
        labels: Tensor | None = None,
        tags: Tensor | None = None,
        types: Tensor | None = None,
        token_budget: int | None = None,
        output_logits: bool = True,
        has_gaps: bool = False,
        longest: int | None = None,
        most_relations: int | None = None,
    ) -> BagRelationOutput:
        """Score bags of pairs of mentions. `RelationCollator` makes these tensors from a dataset's rows.

        Args:
            input_ids: [tokens], the sequences laid end to end. Their mentions and pairs follow the same order.
            sentence_starts: [tokens], 1 at the first token of a sequence or a sentence.
            sizes: [sequences, 3], the numbers of tokens, mentions and pairs in each.
            mentions: [mentions, 2], the first token and the one after the last, counted within the sequence.
            entities: [mentions], the first mention of the same entity, counted within the sequence.
            pairs: [pairs, 2], the head's mention and the tail's, counted within the sequence.
            bags: [pairs], the bag of each.
            bag_sizes: the number of pairs in each bag, in whatever shape the logits are to have.
            languages: [pairs], an index into `config.languages`, or -1.
            labels: [*bag_sizes.shape, relations], 1 or 0, or -100 where it is unknown.
            tags: [tokens, 2], 0 outside a name, 1 at its beginning and 2 inside it, or -100 where it is unknown. The
                second column is for the names inside names.
            types: [mentions], 1 more than an index into `config.types`, 0 for another, or -100 where it is unknown.
            token_budget: the tokens that the encoder reads at a time; None is what suits the device.
            output_logits: false spares their cost where only the loss or the features are needed.
            has_gaps: whether many names are tagged as outside, since the knowledge base lacks them.
            longest: a number of tokens that no sequence exceeds. With it, an encoder that runs packed reads all the
                sequences at once and the host reads no tensor, which `torch.compile(fullgraph=True)` needs.
            most_relations: a number of relations that no bag exceeds, which a softmax head would otherwise count.
        """
        sequences = input_ids, sentence_starts, sizes, mentions, entities, pairs
        if longest and self.encoder.packed:
            packs = [one_pack(*sequences, longest)]
        else:
            packs = list(self.packs(*sequences, token_budget))
        read = functools.partial(self._read, tagged=tags is not None)
        if len(packs) > 1 and torch.is_grad_enabled():
            # Only one pack's activations are kept at a time, so that memory follows the token budget.
            parts = [recomputed(read, pack) for pack in packs]
        else:
            parts = [read(pack) for pack in packs]
        features, tag_logits, type_logits = map(torch.cat, zip(*parts, strict=True))

        shape = (*bag_sizes.shape, len(self.config.relations))
        by_bag = None if labels is None else labels.flatten(0, -2)
        batch = self.batch(bags, bag_sizes.numel(), languages, by_bag, most_relations)
        loss = None
        if labels is not None and tags is not None:
            of_names = tag_loss(tag_logits, tags, has_gaps)
            if types is not None:
                of_names += cross_entropy(type_logits, types, reduction="sum")
            loss = (self.head.loss(features, batch).sum() / _BAGS_A_WINDOW + of_names / _TAGS_A_WINDOW) / len(sizes)
        elif labels is not None:
            loss = self.head.loss(features, batch).mean()
        logits = self.head.logits(features, batch).view(shape) if output_logits else None
        return BagRelationOutput(loss, logits, features, None if tags is None else tag_logits)

    def packs(
        self,
        input_ids: Tensor,
        sentence_starts: Tensor,
        sizes: Tensor,
        mentions: Tensor,
        entities: Tensor,
        pairs: Tensor,
        token_budget: int | None = None,
        **_: Tensor,
    ) -> Iterator[Pack]:
        # An encoder that runs padded pays for each group with a whole pass, so it gets few.
        slack = max(group_slack(self.device), 0.0 if self.encoder.packed else 0.25)
        budget = token_budget or largest_pack(self.device)
        return make_packs(input_ids, sentence_starts, sizes, mentions, entities, pairs, budget, slack)

    @staticmethod
    def batch(
        bags: Tensor,
        size: int,
        languages: Tensor | None = None,
        labels: Tensor | None = None,
        most_relations: int | None = None,
    ) -> Batch:
        languages = torch.full_like(bags, -1) if languages is None else languages
        return Batch(size, bags, languages, bags.new_empty(0) if labels is None else labels, most_relations)

    def encode(self, pack: Pack) -> Tensor:
        """The encoder's output, computed in the precision and with the attention that suit the device."""
        dtype = self.precision or fastest_dtype(self.device)
        if pack.cumulative_lengths is not None and self._trusts_flash(pack, dtype):
            pack = dataclasses.replace(pack, flash=True)
        return self._encode_in(dtype, pack)

    def _trusts_flash(self, pack: Pack, dtype: torch.dtype) -> bool:
        setting = self.device, dtype
        if setting not in self.uses_flash and not torch.compiler.is_compiling():
            self.uses_flash[setting] = has_flash(*setting) and self._passes_flash_check(pack, dtype)
        return self.uses_flash.get(setting, False)

    def _passes_flash_check(self, pack: Pack, dtype: torch.dtype) -> bool:
        # Weights that an outer autocast had cached here, without gradients, would pass none on afterwards.
        try:
            with self.scoring():
                return bool(self.encoder.layers()) and agrees_with_sdpa(functools.partial(self._encode_in, dtype), pack)
        finally:
            torch.clear_autocast_cache()

    def _encode_in(self, dtype: torch.dtype, pack: Pack) -> Tensor:
        mixed = contextlib.nullcontext() if dtype == torch.float32 else torch.autocast(self.device.type, dtype)
        with mixed, sdpa_kernel(_ATTENTION_KERNELS):
            return self.encoder(pack).to(self.dtype)

    def _read(self, pack: Pack, tagged: bool) -> tuple[Tensor, Tensor, Tensor]:
        states = self.encode(pack)
        tag_logits = type_logits = states.new_empty(0)
        if tagged and self.head.tagger:
            tag_logits, by_token = self.head.tagger(states, pack)
            type_logits = span_means(by_token, *pack.mentions.unbind(1))
        return self.head.read(states, pack), tag_logits, type_logits

    def score(self, bags: TokenizedBags, token_budget: int | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Score whole bags, in order. Yields scores [bags, relations] and weights [sentences, relations], in runs."""
        for run, features in self._read_bags(bags, token_budget):
            yield self._pool(features, run)

    def embed(self, bags: TokenizedBags) -> np.ndarray:
        """The vectors that the head pools: [sentences, features]."""
        return np.concatenate([as_array(features) for _, features in self._read_bags(bags, None)])

    def pool(self, features: np.ndarray, bags: TokenizedBags) -> np.ndarray:
        """Scores [bags, relations] from what `embed` gave, so that sentences are encoded once for several bags."""
        return self._pool(torch.from_numpy(features).to(self.device, self.dtype), bags)[0]

    def _read_bags(self, bags: TokenizedBags, token_budget: int | None) -> Iterator[tuple[TokenizedBags, Tensor]]:
        for run in cut(bags.token_counts(), _PACKS_AT_ONCE * (token_budget or largest_pack(self.device))):
            own = bags.take(run)
            inputs, sentences = self.processor.lay_out(own)
            tensors = dataclasses.replace(inputs, labels=None).tensors(self.device)
            with self.scoring():
                features = self(**tensors, token_budget=token_budget, output_logits=False).features
            yield own, features[to_device(np.argsort(sentences[inputs.pair_order()]), self.device)]

    def _pool(self, features: Tensor, bags: TokenizedBags) -> tuple[np.ndarray, np.ndarray]:
        bag, languages = (to_device(a.astype(np.int64), self.device) for a in (owners(bags.sizes()), bags.languages))
        with self.scoring():
            scores, weights = self.head.score(features, self.batch(bag, len(bags), languages))
        return as_array(scores), as_array(weights)

    @contextlib.contextmanager
    def scoring(self) -> Iterator[None]:
        """Without dropout or gradients, for the time of the block."""
        with contextlib.ExitStack() as stack, torch.no_grad():
            if self.training:
                stack.callback(self.train)
                self.eval()
            yield

    def predict(
        self, rows: Iterable[Row] | Mapping[str, Any], threshold: float | None = None, *, whole_words: bool = True
    ) -> list[dict[str, Any]]:
        """Predict the relations of some bags.

        Args:
            rows: Bags shaped like a dataset's rows, or a whole split. Only `sentences` is read: each has a `text`,
                a `head` and a `tail` as [start, end] in characters, and perhaps a `language`.
            threshold: The score at which a relation is predicted. By default, `config.threshold`.
            whole_words: Whether to refuse offsets that cut a word. Those of a dataset's own rows are never refused.

        Returns:
            For each bag, the `scores` of all labels, the `relations` that reach the threshold, best first, and for
            each of those its `evidence`: the three sentences that weigh most, with their `index` and `weight`.

        Example:
            >>> model = BagRelationModel.from_pretrained("runs/model")
            >>> sentence = {"text": "Ulm liegt in Deutschland.", "head": [0, 3], "tail": [13, 24]}
            >>> [prediction] = model.predict([{"sentences": [sentence]}])
            >>> prediction["relations"], prediction["evidence"]["country"][0]["text"]
            (['country'], 'Ulm liegt in Deutschland.')
        """
        threshold = self.config.threshold if threshold is None else threshold
        predictions = []
        remaining = iter(as_rows(rows))
        while chunk := list(itertools.islice(remaining, _ROWS_AT_ONCE)):
            for row in chunk if whole_words else ():
                check_offsets(row)
            bags = self.tokenize(chunk)
            scores, weights = map(np.concatenate, zip(*self.score(bags), strict=True))
            by_bag = zip(chunk, scores, np.split(weights, bags.offsets[1:-1]), strict=True)
            predictions += [describe(*bag, self.config.relations, threshold) for bag in by_bag]
        return predictions


# Saving then copies this folder's code beside the weights, for those who load with trust_remote_code.
BagRelationConfig.register_for_auto_class()
BagRelationModel.register_for_auto_class("AutoModel")
