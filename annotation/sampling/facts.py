"""Sampling extracted facts."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

from ...common.errors import UserError
from ...common.extracted import read_facts
from ...common.languages import language_code
from ...common.tables import tidy
from ..items import Draw, Item, choose_language
from ..settings import CreateSettings

logger = logging.getLogger(__name__)


def draw_facts(settings: CreateSettings, languages: Sequence[str], spare: int) -> Draw:
    """The facts that the knowledge base lacks, each with its weightiest evidence in one language."""
    path, chance = Path(str(settings.facts)), random.Random(settings.seed)
    new: list[Item] = []
    known: list[Item] = []
    for line, fact in read_facts(path):
        try:
            evidence = [
                sentence | {"language": language_code(sentence["language"])}
                for sentence in sorted(fact["evidence"], key=lambda sentence: -(sentence.get("weight") or 0))
            ]
            if languages and not any(sentence["language"] in languages for sentence in evidence):
                continue
            language, sentences = choose_language(evidence, languages, chance)
            head, relation, tail = (tidy(fact[part]) for part in ("head", "relation", "tail"))
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise UserError(
                f"{path}, line {line}: expected head, relation, tail and evidence, as `disrex extract` writes them "
                f"({error!r})."
            ) from None
        if not (head and relation and tail):
            raise UserError(f"{path}, line {line}: the head, the relation or the tail is empty.")
        origin = {name: fact.get(name) for name in ("head_id", "tail_id")}
        item = Item(language, head, relation, tail, sentences[: settings.max_sentences], origin)
        (known if fact.get("known") is True else new).append(item)
    if known:
        logger.info("Left out %d facts that the knowledge base already has.", len(known))
    chance.shuffle(new)
    chance.shuffle(known)
    size = settings.sample or len(new)
    unsampled = (new[size:] + known)[: size + spare * len({item.language for item in new})]
    return Draw("facts", new[:size], unsampled, sorted({item.relation for item in new + known}), {})
