"""Recognising the authors' releases by their files."""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ...common.files import plain_name
from ..storage.releases import LANGUAGES, RELEASES, SPLIT_WORDS
from .labelled_files import read_sentences


def recognise(
    files: Mapping[Path, str | None], relations: Collection[str], languages: Collection[str], lines: int
) -> str | None:
    """The release that has this layout, these relations and languages, and this order of size."""
    layout = {(split, _name_in_release(path)) for path, split in files.items()}
    for name, release in RELEASES.items():
        if (
            layout in release.layouts
            and release.relations in (len(relations), set(relations))
            and release.languages == set(languages) - {"tr"}
            and lines in release.lines
        ):
            return name
    return None


def _name_in_release(path: Path) -> str:
    name, folder = plain_name(path).lower(), path.absolute().parent.name
    return f"{folder}/{name}" if folder in LANGUAGES else name


def other_parts(paths: Sequence[Path]) -> set[Path]:
    """The files of a release that repeat the dataset in another arrangement, or that belong to another dataset."""
    names = {path: f"{path.absolute().parent.as_posix()}/{plain_name(path)}" for path in paths}

    def matching(pattern: str) -> set[Path]:
        return {path for path, name in names.items() if re.search(f"/{pattern}$", name)}

    language, split = f"({'|'.join(LANGUAGES)})", rf"({'|'.join(SPLIT_WORDS)})\.txt"
    relx = matching(f"(relx_{split}|relx_distant/{language}/{split})")
    relx_pooled, pooled = matching(f"relx_{split}"), matching(f"disrex_{split}")
    by_language, unsplit = matching(f"{language}/{split}") - relx, matching(rf"{language}\.txt")
    if pooled or (by_language and unsplit) or (relx and (by_language or unsplit)):
        return (relx | pooled | by_language | unsplit) - (_one_copy(pooled, by_language) or unsplit)
    return relx - _one_copy(relx_pooled, relx - relx_pooled)


def _one_copy(pooled: set[Path], by_language: set[Path]) -> set[Path]:
    """The paper's models read the pooled files. The languages' folders stand in where those name no language."""
    if not (pooled and by_language):
        return pooled or by_language
    with contextlib.closing(read_sentences(min(pooled))) as sentences:
        first = next(sentences, None)
    return pooled if first and first.language else by_language
