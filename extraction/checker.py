"""`--check`: an entailment model reads each finding's evidence, and its verdict joins the finding's score."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ..common.progress import progress_bar
from ..evaluation.teacher import Question, Teacher
from ..modeling.facts import Finding
from ..modeling.sentences import split_text
from ..modeling.stems import language_code

NEAR = 0.25  # a finding is checked if it reaches this share of the model's threshold
_NEUTRAL_MARGIN = 3.0  # entailment models say yes readily, so only a surer verdict than this raises a score
_MARGIN_WEIGHT = 0.5
_SURE = 1e-4  # no score counts as nearer than this to 0 or 1
_AT_ONCE = 256


class Checker:
    def __init__(self, teacher: Teacher) -> None:
        self.teacher = teacher

    def check(self, findings: Iterable[Finding], progress: bool = False) -> Iterator[Finding]:
        """The findings in their order, each with its new score, and with the evidence first that states it best."""
        remaining = iter(findings)
        with progress_bar("Checking", None, "facts", show=progress) as bar:
            while batch := list(itertools.islice(remaining, _AT_ONCE)):
                yield from self._checked(batch)
                bar.update(len(batch))

    def _checked(self, findings: Sequence[Finding]) -> Iterator[Finding]:
        questions = [question_about(evidence, own.relation) for own in findings for evidence in own.evidence]
        margins = iter(self.teacher.margins(questions))
        for finding in findings:
            own = np.fromiter(margins, float, count=len(finding.evidence))
            evidence = [finding.evidence[number] for number in np.argsort(-own, kind="stable")]
            yield finding._replace(score=combined(finding.score, own.max()), evidence=evidence)


def question_about(evidence: Mapping[str, Any], relation: str) -> Question:
    """Without the sentences between the two names' own, which would take most of the time."""
    question = Question.about(evidence, relation)
    text, sentences = split_text(question.text, language_code(evidence.get("language")))
    if len(sentences) < 3 or text != question.text:
        return question
    names = evidence["head"], evidence["tail"]
    own = [text[start:end] for start, end in sentences if any(start < b and a < end for a, b in names)]
    return question._replace(text=" ".join(own))


def combined(score: float, margin: float) -> float:
    """Both opinions add up as log-odds."""
    log_odds = logit(np.clip(score, _SURE, 1 - _SURE))
    return float(expit(log_odds + _MARGIN_WEIGHT * (margin - _NEUTRAL_MARGIN)))
