"""Having the teacher check a dataset, within a budget."""

import contextlib
import itertools
import json
import logging
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from filelock import FileLock
from huggingface_hub import cached_assets_path
from tqdm import tqdm

from ...common.files import fingerprint
from ...common.output import replacing
from ...common.progress import progress_bar
from ...dataset_script.storage import StoredDataset
from ...evaluation.teacher import Teacher
from ..record import RunRecord
from ..settings import TrainSettings
from .pool import Pool
from .search import search
from .sentences import NamePair, PairedSentence, sentences_of_bag, sentences_of_passage
from .verdicts import Scale, Verdict, Verdicts

logger = logging.getLogger(__name__)

_VERSION = "1"  # raise it when the same dataset would get other verdicts
_MOST_PAIRS = 300_000  # in the pool, where each takes 6 kB
_CHECKS_OF_RELATION, _USUAL_BUDGET = 400, (2_000, 20_000)
_VALIDATION_SHARE = 0.1  # of the budget
_FEWEST_FACTS = 10  # in single sentences: a rarer relation keeps its labels
_FEWEST_CHECKS = 40  # for a relation


def verdicts_on(dataset: StoredDataset, settings: TrainSettings, record: RunRecord, teacher: Teacher) -> Verdicts:
    """They are cached, so a resumed run learns from the same ones."""
    inputs = dataset.record.content_hash, dataset.config, record.encoder_fingerprint, teacher.fingerprint
    options = settings.reads_passages(dataset), settings.teacher_budget, settings.seed
    path = cached_assets_path("disrex", "verdicts") / f"{fingerprint([_VERSION, *inputs, str(options)])}.json"
    with FileLock(path.with_suffix(".lock")):  # one process asks, and the others wait for it
        with contextlib.suppress(FileNotFoundError, ValueError):
            return Verdicts(**json.loads(path.read_bytes()))
        verdicts = _Examination(dataset, settings, teacher).run()
        with replacing(path) as partial:
            partial.write_text(verdicts.to_json())
    return verdicts


class _Examination:
    def __init__(self, dataset: StoredDataset, settings: TrainSettings, teacher: Teacher) -> None:
        self._dataset, self._settings, self._teacher = dataset, settings, teacher
        self._names = dataset.record.relations
        self._verdicts = Verdicts()
        self._scales: dict[int, Scale] = {}

    def run(self) -> Verdicts:
        sentences = list(_first_pairs(self._sentences("train"), _MOST_PAIRS))
        facts = _facts_by_relation(sentences)
        budget = self._settings.teacher_budget or int(np.clip(_CHECKS_OF_RELATION * len(facts), *_USUAL_BUDGET))
        for_validation = int(_VALIDATION_SHARE * budget)
        relations = list(facts)[: (budget - for_validation) // _FEWEST_CHECKS]
        if not relations:
            logger.warning("No relation has %d facts within single sentences, so nothing is taught.", _FEWEST_FACTS)
            return self._verdicts
        self._teacher.load()  # a mistyped name is reported before the slow work
        pool = Pool.read(sentences, self._settings.encoder)
        with progress_bar("Asking the teacher", budget, "checks") as bar:
            for relation in relations:
                self._examine(pool, relation, facts[relation], (budget - for_validation) // len(relations), bar)
            self._check_validation(for_validation, bar)
            bar.total = bar.n
        for relation in self._verdicts.noisy:
            share = 100 * self._scales[relation].stated_share
            name = self._names[relation]
            logger.info('%s: %.0f%% of its sentences say "%s".', name, share, self._teacher.statements[name])
        return self._verdicts

    def _sentences(self, split: str) -> Iterator[PairedSentence]:
        if self._settings.reads_passages(self._dataset):
            return itertools.chain.from_iterable(map(sentences_of_passage, self._dataset.passages(split)))
        return itertools.chain.from_iterable(map(sentences_of_bag, self._dataset.rows(split)))

    def _examine(self, pool: Pool, relation: int, facts: Sequence[int], checks: int, bar: tqdm) -> None:
        def placed(pair: int) -> tuple[PairedSentence, NamePair]:
            return pool.sentences[pool.sentence_of[pair]], pool.pairs[pair]

        def ask(pairs: Sequence[int]) -> np.ndarray:
            return self._ask([(*placed(pair), relation) for pair in pairs], bar)

        rng = np.random.default_rng([self._settings.seed, relation])
        answers = search(pool, np.array(facts), ask, checks, rng)
        scale = self._scales[relation] = Scale.of(list(answers.margins.values()), answers.of_facts)
        if scale.is_noisy:
            self._verdicts.noisy.append(relation)
        for pair, margin in answers.margins.items():
            self._verdicts.add(*placed(pair), relation, scale.verdict(margin))
        for pair in answers.misfits:
            if relation not in pool.pairs[pair].relations:
                self._verdicts.add(*placed(pair), relation, Verdict.UNSTATED)

    def _check_validation(self, checks: int, bar: tqdm) -> None:
        """The threshold for raw text is set on passages, where it is to rest on facts that are stated."""
        if not self._settings.reads_passages(self._dataset):
            return
        doubted = (
            (sentence, pair, relation)
            for sentence in self._sentences("validation")
            for pair in sentence.pairs
            for relation in pair.relations
            if relation in self._verdicts.noisy
        )
        asked = list(itertools.islice(doubted, checks))
        for (sentence, pair, relation), margin in zip(asked, self._ask(asked, bar), strict=True):
            self._verdicts.add(sentence, pair, relation, self._scales[relation].verdict(margin))

    def _ask(self, asked: Sequence[tuple[PairedSentence, NamePair, int]], bar: tqdm) -> np.ndarray:
        margins = self._teacher.margins([text.question(pair, self._names[label]) for text, pair, label in asked])
        bar.update(len(asked))
        return margins


def _first_pairs(sentences: Iterable[PairedSentence], most: int) -> Iterator[PairedSentence]:
    for sentence in sentences:
        most -= len(sentence.pairs)
        if most < 0:
            return
        yield sentence


def _facts_by_relation(sentences: Sequence[PairedSentence]) -> dict[int, list[int]]:
    """For each relation that has enough, the most frequent first: the numbers of its pairs."""
    facts: dict[int, list[int]] = {}
    for number, pair in enumerate(pair for sentence in sentences for pair in sentence.pairs):
        for relation in pair.relations:
            facts.setdefault(relation, []).append(number)
    frequent = [relation for relation, pairs in facts.items() if len(pairs) >= _FEWEST_FACTS]
    return {relation: facts[relation] for relation in sorted(frequent, key=lambda relation: -len(facts[relation]))}
