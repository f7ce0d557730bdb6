"""Finding the files of an import, each with its split and language."""

import logging
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from babel.localedata import exists

from ...common.download import is_url
from ...common.errors import UserError
from ...common.files import plain_name
from ...common.formats import kind_at
from ...common.languages import UNDETERMINED, code_of_name, language_code
from ..dataset_settings import ImportSettings
from ..jobs.sources import fetch_files
from ..storage.record import SPLITS
from .archives import Unpacker
from .brat import is_brat, without_brat_texts
from .labelled_files import format_of
from .recognising import other_parts

logger = logging.getLogger(__name__)

_SPLIT_WORDS = {"val": "validation", "valid": "validation", "dev": "validation"} | {split: split for split in SPLITS}
_SPLIT_WORDS |= {"trainingset": "train", "developmentset": "validation", "testset": "test"}  # BioCreative's
# The lists of labels that come with OpenNRE, DocRED, FewRel, SpERT, R-BERT and DeepKE.
_LABEL_LIST = re.compile(
    r"(rel|relation|ner|ent)2id|rel_info|pid2name|_types\.json|^labels?\.txt|^relation\.csv", re.IGNORECASE
)


class LabelledFile(NamedTuple):
    path: Path
    split: str | None
    language: str  # of the lines that name none


def find_inputs(settings: ImportSettings, sources: Sequence[str | Path], unpacker: Unpacker) -> list[LabelledFile]:
    """The files of the split options, and then those of `sources`, whose names give their splits."""
    splits = _given_splits(settings, unpacker)
    given = {path.resolve() for path in splits}
    paths = [path for source in sources for path in _find(source, unpacker)]
    paths = _without_other_parts(paths, unpacker)
    # Folders above the files, or above their archives, may have any name.
    shown = {path: Path(unpacker.shown(path)).absolute() for path in paths}
    folders = [path.parent for path in shown.values()]
    root = Path(os.path.commonpath(folders or ["."]))
    for path in paths:
        if path.resolve() not in given:
            splits[path] = _split_of(shown[path].relative_to(root))

    if not splits:
        raise UserError(f"{settings.source} holds no file of sentences.")
    unnamed = [path for path, split in splits.items() if not split]
    if unnamed and any(splits.values()):
        raise UserError(
            f"Some files belong to a split, but {unnamed[0]} names none. Use --train, --validation and --test."
        )
    languages = _languages(list(splits), settings.language)
    return list(map(LabelledFile, splits, splits.values(), languages))


def _given_splits(settings: ImportSettings, unpacker: Unpacker) -> dict[Path, str | None]:
    """The files of --train, --validation and --test."""
    splits: dict[Path, str | None] = {}
    for split in SPLITS:
        pattern = getattr(settings, split)
        if not pattern:
            continue
        paths = _find(pattern, unpacker)
        if not paths:
            raise UserError(f"{pattern} holds no file of sentences.")
        earlier = {path.resolve() for path in splits}
        for path in paths:
            if path.resolve() in earlier:
                raise UserError(f"{path} is given for two splits.")
            splits[path] = split
    return splits


def _find(pattern: str | Path, unpacker: Unpacker) -> list[Path]:
    kind = kind_at(Path(pattern))
    if kind:
        raise UserError(f"{pattern} is a disrex {kind.name} already, and needs no import.")
    if is_url(pattern):
        pattern = fetch_files([pattern])[0]
    return labelled_only(unpacker.find(pattern))


def _without_other_parts(paths: Sequence[Path], unpacker: Unpacker) -> list[Path]:
    others = other_parts(paths)
    if others:
        folders = ", ".join(sorted({unpacker.shown(path.parent) for path in others}))
        logger.info("Left out %d files that repeat the dataset or belong to another, in %s", len(others), folders)
    return [path for path in paths if path not in others]


def labelled_only(paths: Sequence[Path]) -> list[Path]:
    """Without the files that come with labelled ones."""
    return [path for path in without_brat_texts(paths) if not _LABEL_LIST.search(path.name) or format_of(path)]


def _telling(path: Path) -> Path:
    """The name of one document, such as `blood_test.ann`, says nothing of its split or its language."""
    return path.with_name("_") if is_brat(path) else path


def _split_of(path: Path) -> str | None:
    """The split that a file's name or its folders' names give."""
    words = re.findall("[a-z]+", str(_telling(path)).lower())
    named = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
    if len(named) > 1:
        raise UserError(f"{path} could be {' or '.join(sorted(named))}. Use --train, --validation and --test.")
    return min(named, default=None)


def _languages(paths: Sequence[Path], option: str | None) -> list[str]:
    """The option fills in for files that name no language. It overrules the names only where they all agree."""
    named = [_named_language(_telling(path)) for path in paths]
    if option and len(set(named)) == 1:
        named = [None] * len(paths)
    default = language_code(option) if option else UNDETERMINED
    return [language or default for language in named]


def _named_language(path: Path) -> str | None:
    """`de` for `german.txt`, `RELX_de.txt`, `test.de.jsonl` and `de/test.txt`. A code counts only as the last word."""
    stem, folder = Path(plain_name(path)).stem.lower(), path.absolute().parent.name.lower()
    words = [word for word in re.split("[^a-z0-9]+", stem) if word not in _SPLIT_WORDS]
    names = map(code_of_name, [*re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", stem)), folder])
    codes = (word for word in [*words[-1:], folder] if re.fullmatch("[a-z]{2}", word) and exists(word))
    return next(filter(None, [*names, *codes]), None)
