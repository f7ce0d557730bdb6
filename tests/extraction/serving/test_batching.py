import contextlib
import threading

import pytest

from disrex.extraction import Extractor
from disrex.extraction.serving.batching import Batcher

TEXTS = ["Ulm is a town in Germany.", "Nothing.", "Karl Marx died in London.", "In Germany, many people know Ulm."]


def answers_after_a_wait(extractor, texts):
    """The texts arrive while the model is busy. Also returns the texts of each later call."""
    calls, is_busy, is_free, each = [], threading.Event(), threading.Event(), extractor.each

    def slowly(texts, language):
        calls.append(texts)
        is_busy.set()
        is_free.wait()
        if "Faulty." in texts:
            raise RuntimeError("faulty")
        return each(texts, language)

    extractor.each = slowly
    with contextlib.closing(Batcher(extractor)) as batcher:
        batcher.submit("First.", "en")
        is_busy.wait()
        answers = [batcher.submit(text, "en") for text in texts]
        is_free.set()
        answers[-1].exception()
    return answers, calls[1:]


@pytest.mark.parametrize("model", ["reading", "trained"])
def test_waiting_texts_are_read_together_and_none_adds_to_another(model, ruler, request):
    options = {"ner": f"en={ruler}"} if model == "trained" else {}
    extractor = Extractor(request.getfixturevalue(model), "en", precision="fp32", **options)
    answers, calls = answers_after_a_wait(extractor, TEXTS)
    assert calls == [TEXTS] and answers[0].result()
    for text, answer in zip(TEXTS, answers, strict=True):
        alone = [fact | {"score": pytest.approx(fact["score"], abs=1e-4)} for fact in extractor(text)]
        assert answer.result() == alone


def test_one_faulty_text_fails_alone(reading):
    (before, faulty, after), _ = answers_after_a_wait(
        Extractor(reading, "en", workers=1), [TEXTS[0], "Faulty.", TEXTS[2]]
    )
    assert before.result()[0]["head"] == "Ulm" and after.result()[0]["head"] == "Karl Marx"
    assert str(faulty.exception()) == "faulty"
