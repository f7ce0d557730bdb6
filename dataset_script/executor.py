"""A local datatrove executor that shows progress, and that fails when a worker dies. datatrove's own waits for ever."""

import copy
import multiprocessing
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool

from datatrove.executor.local import LocalPipelineExecutor
from datatrove.utils.stats import PipelineStats
from loguru import logger

from ..common.errors import UserError
from ..common.progress import progress_bar

# Every worker imports this module. Our progress bar and funnel replace datatrove's page of log for each task.
logger.disable("datatrove")


class LocalExecutor(LocalPipelineExecutor):
    description = ""

    def run(self) -> PipelineStats:
        total = PipelineStats()
        with progress_bar(self.description, self.tasks, "shards") as bar:
            for stats in self._finish_tasks():
                total += stats
                bar.update()
        return total

    def _finish_tasks(self) -> Iterator[PipelineStats]:
        if self.workers == 1:
            yield from (copy.deepcopy(self)._run_for_rank(rank) for rank in range(self.tasks))
            return
        # Forking spares each worker its imports, and spares users' scripts a `__main__` guard.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(self.workers, context, initializer=_exit_with_parent)
        try:
            for task in as_completed([pool.submit(self._run_for_rank, rank) for rank in range(self.tasks)]):
                yield task.result()
        except BrokenProcessPool as error:
            raise UserError("A worker process was killed, most likely for lack of memory. Lower --workers.") from error
        finally:
            pool.shutdown(cancel_futures=True)


def _exit_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
