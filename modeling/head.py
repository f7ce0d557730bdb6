"""What a bag head is."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from torch import Tensor, nn

from .collation import Batch
from .configuration import BagRelationConfig
from .encoder import TokenStates
from .layouts import Layout, Sentences


class BagScores(NamedTuple):
    scores: Tensor  # [bags, relations], from 0 to 1
    weights: Tensor  # [sentences, relations]: each sentence's share in its bag's score


class BagHead(nn.Module, ABC):
    """Reads token states pack by pack into one vector a sentence, and then scores whole bags from those.

    So a bag may be larger than any pack. A head runs in fp32, and its loss must reach all its parameters.
    """

    layout: ClassVar[Layout] = Sentences()
    markers_only: ClassVar[bool] = True  # it reads no states but the two opening markers'

    def __init__(self, config: BagRelationConfig, hidden_size: int) -> None:
        super().__init__()

    @abstractmethod
    def read(self, tokens: TokenStates) -> Tensor:
        """[sentences of the pack, features]"""

    @abstractmethod
    def score(self, features: Tensor, batch: Batch) -> BagScores: ...

    @abstractmethod
    def loss(self, features: Tensor, batch: Batch) -> Tensor:
        """[bags]"""
