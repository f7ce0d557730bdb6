"""From the sources of `--text` to the files that hold text, each with the name that its sentences give as source."""

import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from ...common.download import is_url
from ...common.errors import UserError
from ...common.files import distinct_files, plain_name, plain_suffix
from ...common.pipes import is_pipe
from ..readers.formats import BY_SUFFIX, check_suffixless, named_reader
from ..readers.pieces import InputFile
from ..tallies import Skipped
from .sources import fetch_files

logger = logging.getLogger(__name__)

_SHOWN = 5
# Files that stand beside text in folders. Many hold letters too, and would be taken for plain text.
_OTHER_SUFFIXES = re.compile(
    r"\.(doc|od[tsp]|rtf|epub|pptx?|xlsx?|eml|msg|mht(ml)?|css|js|download|py|ipynb|toml|ya?ml|ini|db|nt|ttl|ann"
    r"|png|jpe?g|gif|svg|tiff?|webp|bmp|heic|ico|mp[34]|wav|mov|zip|tar|tgz|7z|zst|rar"
    r"|sh|bat|ps1|cfg|conf|lock|sql|bib|ris|ics|vcf|url|webloc|lnk|mbox|emlx|bak|tmp|part|crdownload|e?ps|owl|rdf"
    r"|graphml)"
)


def text_files(
    sources: Sequence[str | Path], language: str, *, format: str | None = None, tally: Counter[str] | None = None
) -> list[InputFile]:
    """Where a folder or a glob holds several files, they are optional, and its strays are left out and counted.

    `format` names the format of all the files, which is otherwise recognised.
    """
    if format:
        named_reader(format)
    tally = Counter() if tally is None else tally
    paths: list[Path] = []
    required: set[Path] = set()
    for source in sources:
        found = fetch_files([source], language)
        if len(found) > 1:
            paths += _without_strays(found, source, tally)
            continue
        [path] = found
        is_stream = is_url(source) or is_pipe(Path(source))
        if is_stream and not format and not plain_suffix(path):
            check_suffixless(path)
        paths.append(path)
        required.add(path.resolve())
    paths = distinct_files(paths) if len(sources) > 1 else paths
    return [
        InputFile.at(path, name)._replace(format=format, is_optional=not (required and path.resolve() in required))
        for path, name in zip(paths, _distinct_names(paths), strict=True)
    ]


def _without_strays(paths: Sequence[Path], source: str | Path, tally: Counter[str]) -> list[Path]:
    strays = set(filter(_is_stray, paths))
    if len(strays) == len(paths):
        raise UserError(f"{source} holds no text that disrex reads, only {_kinds(strays)}.")
    if strays:
        logger.warning("Passed over what is not text or cannot be opened, in %s: %s.", source, _kinds(strays))
        tally[Skipped.STRAY_FILE] += len(strays)
    return [path for path in paths if path not in strays]


def _is_stray(path: Path) -> bool:
    suffix = plain_suffix(path)
    is_other_kind = suffix not in BY_SUFFIX and bool(_OTHER_SUFFIXES.fullmatch(suffix))
    return is_other_kind or not os.access(path, os.R_OK)


def _kinds(paths: Collection[Path]) -> str:
    in_order = sorted(paths)
    suffixes = Counter(plain_suffix(path) or "without a suffix" for path in in_order)
    counts = ", ".join(f"{count:,} {suffix}" for suffix, count in suffixes.most_common())
    return f"{counts}, such as {', '.join(path.name for path in in_order[:_SHOWN])}"


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name, with only as many of its folders as tell it from the others: sources are published."""
    paths = [path.absolute() for path in paths]
    names, folders = [plain_name(path) for path in paths], 0
    while True:
        places = Counter(name for name, _ in set(zip(names, (path.parts[:-1] for path in paths), strict=True)))
        folders += 1
        longer = [
            f"{path.parts[-1 - folders]}/{name}" if places[name] > 1 and folders < len(path.parts) - 1 else name
            for path, name in zip(paths, names, strict=True)
        ]
        if longer == names:
            return names
        names = longer
