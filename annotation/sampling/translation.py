"""Translating English terms, by a dictionary file or by a model."""

import itertools
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ...common.errors import UserError
from ...common.files import open_text
from ...common.languages import language_code
from ...common.tables import read_table, tidy
from ..project.instructions import language_name

Translate = Callable[[list[str]], list[str]]  # an empty string where there is no translation


def dictionary_files(arguments: Sequence[str], languages: Sequence[str]) -> dict[str, Path]:
    """From `LANG=FILE`, or a bare file where there is one language."""
    files = {}
    for argument in arguments:
        match = re.fullmatch(r"([\w-]+)=(.+)", argument)
        if match:
            language, name = language_code(match[1]), match[2]
        elif len(languages) == 1:
            language, name = languages[0], argument
        else:
            raise UserError(f"Say which language the dictionary is for: --dictionary fr={argument}")
        if language in files or (languages and language not in languages):
            raise UserError(f"--dictionary {argument}: give one dictionary at most for each --language.")
        files[language] = Path(name).expanduser()
    return files


def read_dictionary(path: Path, language: str) -> Translate:
    """Two columns, English first unless a header says otherwise. A term's first translation is the one used."""
    with open_text(path) as text:
        lines = list(text)
    if any(re.search("[,;\t]", line) for line in itertools.islice(filter(str.strip, lines), 3)):
        columns = {
            "english": ("en", "source", "word", "term"),
            "translation": (language, language_name(language), "target"),
        }
        entries = [(line, [r["english"], r["translation"]]) for line, r in read_table(path, columns, headerless=True)]
    else:
        entries = [(line, tidy(entry).split()) for line, entry in enumerate(lines, start=1)]
    translations: dict[str, str] = {}
    for line, entry in entries:
        if len(entry) > 2:
            raise UserError(f"{path}, line {line}: where a term has several words, separate the columns by a tab.")
        if len(entry) == 2 and all(entry):
            translations.setdefault(entry[0].casefold(), entry[1])
    return lambda terms: [translations.get(term.casefold(), "") for term in terms]


def model_translator(name: str, language: str) -> Translate:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    try:
        model: Any = AutoModelForSeq2SeqLM.from_pretrained(name)
        tokenizer = AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise UserError(f"Could not load {name}. Give another --translator, or a --dictionary. {error}") from error
    prefix = _prefix(model.config, tokenizer, language)
    if prefix is None:
        raise UserError(f"{name} is not a Marian or T5 model that translates English into {language_name(language)}.")

    def translate(terms: list[str]) -> list[str]:
        inputs = tokenizer([prefix + term for term in terms], padding=True, return_tensors="pt")
        longest = 3 * int(inputs["attention_mask"].sum(dim=1).max())
        outputs = model.generate(**inputs, do_sample=False, max_length=longest + 2)
        # A model that never stops, or lacks a character, has not translated its term.
        whole = [tokenizer.eos_token_id in ids[1:] and tokenizer.unk_token_id not in ids for ids in outputs.tolist()]
        texts = tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return [tidy(text) if ok else "" for text, ok in zip(texts, whole, strict=True)]

    return translate


def _prefix(config: Any, tokenizer: Any, language: str) -> str | None:
    """What asks the model for this language; None if it does not know it."""
    if config.model_type != "marian":
        tasks = getattr(config, "task_specific_params", None) or {}
        return tasks.get(f"translation_en_to_{language}", {}).get("prefix")
    prefixes = {code.strip("<>"): f"{code} " for code in tokenizer.supported_language_codes}
    for target, prefix in (prefixes or {tokenizer.target_lang or language: ""}).items():
        if re.fullmatch(r"[a-z]{2,3}([_-]\w+)?", target) and language_code(target) == language:
            return prefix
    return None
