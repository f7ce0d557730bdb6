"""Running tasks in worker processes on this machine."""

import contextlib
import functools
import importlib.util
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.pool import ThreadPool

import psutil

from ...common.errors import UserError

Task = Callable[[int, int], None]  # is given its own number and that of all the tasks

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
_NO_RECYCLING = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # loky would take a second language's NER for a leak
_WATCH_SECONDS = 0.2


def check_executor(executor: str) -> None:
    """Fail before any download or reading."""
    if executor == "ray" and not all(map(importlib.util.find_spec, ("ray", "datatrove"))):
        raise UserError("--executor ray needs Ray and datatrove: pip install 'disrex[ray]'")
    if executor == "slurm" and not importlib.util.find_spec("datatrove"):
        raise UserError("--executor slurm needs datatrove: pip install 'disrex[cluster]'")
    if executor == "slurm" and not shutil.which("sbatch"):
        raise UserError("--executor slurm needs sbatch. Run the build on a node from which you can submit jobs.")


def run_locally(task: Task, tasks: int, workers: int, on_task: Callable[[], object]) -> None:
    if workers == 1:
        for rank in range(tasks):
            task(rank, tasks)
            on_task()
        return
    pool = _new_pool(workers)
    futures: list[Future] = []
    others = set(multiprocessing.active_children())
    try:
        # OpenMP ties its threads to the thread that started them. A fork of that one would wait for them for ever.
        with ThreadPool(1) as new_thread:
            futures.append(new_thread.apply(pool.submit, (task, 0, tasks)))  # the first task starts all the workers
        futures += (pool.submit(task, rank, tasks) for rank in range(1, tasks))
        for future in as_completed(futures):
            future.result()
            on_task()
    except BrokenProcessPool as error:
        raise UserError("A worker process was killed, most likely for lack of memory. Lower --workers.") from error
    except KeyboardInterrupt:  # a shard may take longer than whoever stops the job will wait
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    except BaseException:
        for future in futures:
            future.cancel()
        raise
    finally:
        pool.shutdown()


def _new_pool(workers: int) -> Executor:
    """Neither kind runs the user's script again, so that needs no `__main__` guard."""
    start = functools.partial(_start_worker, parent=os.getpid())
    if sys.platform == "linux":  # a fork has its parent's imports, and the spaCy components that a script registered
        return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), start)

    import loky  # it also keeps to the 61 workers that Windows allows

    return loky.ProcessPoolExecutor(workers, initializer=start, env=_ONE_THREAD | _NO_RECYCLING)


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.update(_ONE_THREAD)
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(1)
    threading.Thread(target=_exit_after, args=(psutil.Process(parent),), daemon=True).start()


def _exit_after(parent: psutil.Process) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        while parent.status() != psutil.STATUS_ZOMBIE and parent.is_running():
            time.sleep(_WATCH_SECONDS)
    os._exit(1)
