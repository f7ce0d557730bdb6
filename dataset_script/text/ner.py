"""Choosing and running a named-entity recogniser. A pipeline is one of spaCy's, or a model of transformers."""

import importlib.util
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...common.errors import UserError
from ...common.files import fingerprint_inputs
from ...common.hub import is_hub_id
from ...common.languages import language_code
from ...modeling.spans import Span
from .ner_download import check_model, download_model
from .spacy_ner import SpacyNer, stock_pipeline

AUTO = "auto"
NUMERIC_LABELS = frozenset({"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"})


def read_choices(choices: Sequence[str], languages: Sequence[str]) -> dict[str, str]:
    """What `--ner` says for each language: auto, spacy, none or a pipeline."""
    default, named = AUTO, {}
    for choice in choices:
        language, has_language, pipeline = choice.partition("=")
        if has_language and language_code(language) not in languages:
            raise UserError(f"--ner {choice} names a language that has no --text.")
        if has_language:
            named[language_code(language)] = os.path.expanduser(pipeline)  # noqa: PTH111
        elif choice in (AUTO, "spacy", "none"):
            default = choice
        else:
            raise UserError(
                f"--ner takes auto, spacy, none, LANG=PIPELINE or LANG=HUB_MODEL, such as --ner en={choice}"
            )
    return {language: named.get(language, default) for language in languages}


def is_installed(pipeline: str) -> bool:
    """Or can be asked of the Hub."""
    return is_hub_id(pipeline) or _folder(pipeline) is not None


def find_pipelines(choices: Mapping[str, str]) -> dict[str, str | None]:
    """The pipeline of each language that is not left to auto, or None to link by alias alone. All must exist."""
    pipelines = {
        language: {"spacy": stock_pipeline(language), "none": None}.get(choice, choice)
        for language, choice in choices.items()
        if choice != AUTO
    }
    missing = sorted({name for name in pipelines.values() if name is not None and not is_installed(name)})
    if missing:
        folders = [name for name in missing if not name.isidentifier()]
        if folders:
            raise UserError(
                f"{folders[0]} is not a spaCy pipeline or a model. Name a spaCy package, a folder with a config.cfg "
                "or a config.json, or a model on the Hub, such as dslim/bert-base-NER."
            )
        commands = "\n".join(f"  python -m spacy download {name}" for name in missing)
        raise UserError(f"spaCy pipelines are missing. Install them:\n{commands}\nOr link by alias alone: --ner none")
    return {language: name and _located(name) for language, name in pipelines.items()}


def public_name(pipeline: str | None) -> str:
    """What a dataset records of it: never a path."""
    return pipeline if pipeline and is_hub_id(pipeline) else Path(pipeline or "none").name


def pipeline_fingerprint(pipeline: str | None) -> str | None:
    """The Hub's commit or a hash of its files, which changes when it is trained again."""
    if not pipeline:
        return None
    if is_hub_id(pipeline):
        return download_model(pipeline).name
    folder = _folder(pipeline)
    if not folder:
        return None
    paths = folder.iterdir() if _is_transformer(pipeline) else folder.rglob("*")  # a model's folders are checkpoints
    files = (file for file in paths if file.is_file() and file.suffix != ".pyc")
    return fingerprint_inputs((file.relative_to(folder).as_posix(), file) for file in files)


class Recognizer:
    """A pipeline of either kind, loaded."""

    def __init__(self, pipeline: str) -> None:
        if _is_transformer(pipeline):
            from .transformer_ner import TransformerNer  # it imports torch

            self._ner = TransformerNer(download_model(pipeline) if is_hub_id(pipeline) else Path(pipeline), pipeline)
        else:
            self._ner = SpacyNer(pipeline)

    def find(self, texts: Sequence[str]) -> list[dict[Span, str]]:
        """Each text's named entities, from their start and end to their label. Dates and numbers are none."""
        found = self._ner.find(texts)
        return [{span: label for span, label in names.items() if label not in NUMERIC_LABELS} for names in found]


def _located(pipeline: str) -> str:
    """A name that holds in any working folder. A model of the wrong kind is refused before any text is read."""
    if is_hub_id(pipeline):
        download_model(pipeline)
        return pipeline
    if _is_transformer(pipeline):
        check_model(Path(pipeline, "config.json"), pipeline)
    return pipeline if _package(pipeline) else str(Path(pipeline).absolute())


def _is_transformer(pipeline: str) -> bool:
    return is_hub_id(pipeline) or not (_package(pipeline) or Path(pipeline, "config.cfg").is_file())


def _package(pipeline: str) -> Path | None:
    spec = importlib.util.find_spec(pipeline) if pipeline.isidentifier() else None
    return Path(spec.origin).parent if spec and spec.origin and spec.submodule_search_locations else None


def _folder(pipeline: str) -> Path | None:
    has_config = any(Path(pipeline, name).is_file() for name in ("config.cfg", "config.json"))
    return _package(pipeline) or (Path(pipeline) if has_config else None)
