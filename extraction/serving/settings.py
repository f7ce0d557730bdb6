"""The settings of `disrex serve`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...common.settings import option
from ..settings import ExtractorSettings


@dataclass(frozen=True, kw_only=True)
class ServerSettings(ExtractorSettings):
    """Serve a model: POST /extract, and a page to paste text into."""

    languages: Sequence[str] = option(
        (), help="the languages to load the KB and NER for (default: the model's)", metavar="LANG"
    )
    host: str = option("127.0.0.1", help="the address to listen on; the server asks for no password")
    port: int = option(8000, help="the port to listen on; 0 takes a free one", minimum=0, below=65536)
    max_bytes: int = option(1_000_000, help="refuse a larger request", minimum=1)
