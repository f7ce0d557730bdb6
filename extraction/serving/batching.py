"""Sharing one model among many requests.

There are as many threads as may call the model at once. Each takes the requests that are waiting, up to what the model
reads in one call. So the cores or a GPU stay busy, and a lone request never waits for company.
"""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from ...common.machine import available_cores
from ...modeling.facts import Fact
from ..extractor import Extractor

_CHARACTERS_A_TOKEN = 4


class _Job(NamedTuple):
    text: str
    language: str
    facts: Future[list[Fact]]


class Batcher:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor
        self._reader = extractor.loaded.reader
        self._waiting: deque[_Job] = deque()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(self._reader.threads)

    def submit(self, text: str, language: str) -> Future[list[Fact]]:
        job = _Job(text, language, Future())
        self._waiting.append(job)
        self._threads.submit(self._work)
        return job.facts

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _work(self) -> None:
        """It runs once for each job, and finds nothing to do if an earlier run took that job too."""
        batch = [job for job in self._take() if job.facts.set_running_or_notify_cancel()]
        with self._reader.on_cores(self.extractor.settings.workers or available_cores()):
            for language in {job.language for job in batch}:
                self._answer([job for job in batch if job.language == language])

    def _take(self) -> list[_Job]:
        batch, room = [], self._reader.tokens_at_once * _CHARACTERS_A_TOKEN
        with self._lock:
            while self._waiting and (not batch or len(self._waiting[0].text) <= room):
                batch.append(self._waiting.popleft())
                room -= len(batch[-1].text)
        return batch

    def _answer(self, jobs: list[_Job]) -> None:
        try:
            found = self.extractor.each([job.text for job in jobs], jobs[0].language)
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].facts.set_exception(error)
                return
            for job in jobs:  # one text's fault must not fail the others
                self._answer([job])
        else:
            for job, facts in zip(jobs, found, strict=True):
                job.facts.set_result(facts)
