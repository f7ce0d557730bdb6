"""What a dataset folder records about itself."""

from dataclasses import dataclass, field
from typing import Any

NA = "NA"
ALL_LANGUAGES = "all"
PASSAGES = "passages"
SPLITS = ("train", "validation", "test")


@dataclass(kw_only=True)
class DatasetRecord:
    origin: str  # "build", "import" or "verified"
    settings: dict[str, Any]  # never paths: the record is published
    input_fingerprint: str
    relations: list[str]  # NA first
    relation_iris: dict[str, str]
    statements: dict[str, str] = field(default_factory=dict)  # relation -> what it says, in words
    inverse_relations: list[list[str]] = field(default_factory=list)  # a symmetric relation is paired with itself
    # language -> predicate, or "" for any other -> whether the text writes its heads, and its tails, as common nouns
    common_nouns: dict[str, dict[str, list[bool]]] = field(default_factory=dict)
    types: list[str] = field(default_factory=list)  # of the entities in the passages, the most frequent first
    relation_types: dict[str, list[list[str]]] = field(default_factory=dict)  # relation -> its heads' and its tails'
    text_form: str = "original"  # or "lowercase", or "release": lower-cased, with most punctuation stripped
    hashed_splits: bool = True  # whether any split was drawn by disrex rather than given by the source
    split_by: str = "pairs"  # what was hashed: "pairs" or "documents"
    # language -> relation or NA -> bags kept / bags found
    sampling_rates: dict[str, dict[str, float]] = field(default_factory=dict)
    # language, "kb" or "lines" -> what was read or skipped -> how many
    funnel: dict[str, dict[str, int]] = field(default_factory=dict)
    # The writer fills in the rest. Both tables go by config, then split.
    content_hash: str = ""
    files: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    counts: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)
    # split -> language -> the numbers of passages and of their facts
    passage_counts: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)

    @property
    def languages(self) -> list[str]:
        return [config for config in self.files if config not in (ALL_LANGUAGES, PASSAGES)]
