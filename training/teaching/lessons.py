"""A dataset's rows as the teacher's verdicts leave them. The stored dataset does not change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...modeling.inputs import UNKNOWN
from .sentences import PairedSentence, Row, sentences_of_bag, sentences_of_passage
from .verdicts import Verdict, Verdicts

_Cell = tuple[int, int, int]  # a passage's head entity, its tail entity, and a relation

_DRILLS = 2  # a checked sentence is also an example by itself, so many times: in its passage it is one label of many
_LEAST_TYPE_SHARE = 0.05


def taught_bags(rows: Iterable[Row], verdicts: Verdicts) -> Iterator[Row]:
    """A bag loses the sentences that do not bear out its labels, and a relation that none of the others states."""
    for row in rows:
        on_sentences = [verdicts.on(sentence, sentence.pairs[0]) for sentence in sentences_of_bag(row)]
        relations = [r for r in row["relations"] if not r or _is_possible(r, on_sentences, verdicts)]
        fitting = [
            own for own, said in zip(row["sentences"], on_sentences, strict=True) if _fits(relations, said, verdicts)
        ]
        if relations and fitting:
            yield {**row, "relations": relations, "sentences": fitting}


def _is_possible(relation: int, on_sentences: Sequence[Mapping[int, Verdict]], verdicts: Verdicts) -> bool:
    return any(_may_state(relation, said, verdicts) for said in on_sentences)


def _may_state(relation: int, said: Mapping[int, Verdict], verdicts: Verdicts) -> bool:
    return relation not in said or verdicts.upholds(relation, [said[relation]])


def _fits(relations: Sequence[int], said: Mapping[int, Verdict], verdicts: Verdicts) -> bool:
    if relations == [0]:
        return Verdict.STATED not in said.values()
    return any(_may_state(relation, said, verdicts) for relation in relations)


def taught_passages(rows: Iterable[Row], verdicts: Verdicts) -> Iterator[Row]:
    """Each passage with its `lessons`, and after it the sentences that the teacher has checked."""
    for row in rows:
        sentences = list(sentences_of_passage(row))
        yield _with_lessons(row, _said_in(sentences, verdicts), verdicts)
        for sentence in sentences:
            said = _said_in([sentence], verdicts)
            if said:
                yield from [_with_lessons(_cut_to(row, sentence), said, verdicts)] * _DRILLS


def stated_passages(rows: Iterable[Row], verdicts: Verdicts) -> Iterator[Row]:
    """Held-out passages without the facts that the teacher does not uphold. A doubted pair is not judged."""
    for row in rows:
        sentences = list(sentences_of_passage(row))
        said = _said_in(sentences, verdicts)
        together = {pair.entities for sentence in sentences for pair in sentence.pairs}
        facts, unlabelled = [], list(row["unlabelled"])
        for fact in row["facts"]:
            own = said.get(_cell(fact), [])
            if verdicts.upholds(fact["relation"], own):
                facts.append(fact)
            elif (fact["head"], fact["tail"]) in together and not _are_against(own):
                unlabelled.append([fact["head"], fact["tail"]])
        yield {**row, "facts": facts, "unlabelled": unlabelled}


def taught_types(rows: Iterable[Row], verdicts: Verdicts) -> dict[int, list[set[str]]]:
    """For each relation, the types that its heads and its tails often have where the teacher finds it stated."""
    counts: dict[int, list[Counter[str]]] = defaultdict(lambda: [Counter(), Counter()])
    for row in rows:
        for (*entities, relation), said in _said_in(sentences_of_passage(row), verdicts).items():
            if Verdict.STATED in said:
                for side, entity in zip(counts[relation], entities, strict=True):
                    side[row["entities"][entity]["type"]] += 1
    return {relation: list(map(_frequent, sides)) for relation, sides in counts.items()}


def _frequent(types: Counter[str]) -> set[str]:
    return {kind for kind, count in types.items() if kind and count >= _LEAST_TYPE_SHARE * types.total()}


def _said_in(sentences: Iterable[PairedSentence], verdicts: Verdicts) -> dict[_Cell, list[Verdict]]:
    said: dict[_Cell, list[Verdict]] = {}
    for sentence in sentences:
        for pair in sentence.pairs:
            for relation, verdict in verdicts.on(sentence, pair).items():
                said.setdefault((*pair.entities, relation), []).append(verdict)
    return said


def _with_lessons(row: Row, said: Mapping[_Cell, Sequence[Verdict]], verdicts: Verdicts) -> Row:
    facts = set(map(_cell, row["facts"]))
    labels = {cell: _label_of_fact(cell[2], said.get(cell, ()), verdicts) for cell in facts}
    for cell in said.keys() - facts:
        are_linked = all(row["entities"][entity]["id"] is not None for entity in cell[:2])
        labels[cell] = _label_of_other(said[cell], are_linked)
    return {**row, "lessons": sorted([*cell, label] for cell, label in labels.items())}


def _label_of_fact(relation: int, said: Sequence[Verdict], verdicts: Verdicts) -> int:
    if verdicts.upholds(relation, said):
        return 1
    return 0 if relation in verdicts.noisy and _are_against(said) else UNKNOWN


def _label_of_other(said: Sequence[Verdict], are_linked: bool) -> int:
    """Where the knowledge base has both entities and lacks the fact, it and the teacher cancel out."""
    if Verdict.STATED in said:
        return UNKNOWN if are_linked else 1
    return 0 if are_linked or _are_against(said) else UNKNOWN


def _are_against(said: Sequence[Verdict]) -> bool:
    return bool(said) and set(said) <= {Verdict.UNSTATED, Verdict.CLEARLY_UNSTATED}


def _cell(fact: Mapping[str, int]) -> _Cell:
    return fact["head"], fact["tail"], fact["relation"]


def _cut_to(row: Row, sentence: PairedSentence) -> Row:
    """A passage of one sentence. Its entities keep their places, so some have no mention."""
    start, end = sentence.start, sentence.start + len(sentence.text)

    def moved(spans: Iterable[Sequence[int]]) -> list[list[int]]:
        return [[a - start, b - start] for a, b in spans if start <= a and b <= end]

    entities = [entity | {"mentions": moved(entity["mentions"])} for entity in row["entities"]]
    cut = {"text": sentence.text, "sentences": [[0, end - start]], "entities": entities, "unsure": moved(row["unsure"])}
    return {**row, **cut}
