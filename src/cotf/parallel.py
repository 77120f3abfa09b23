"""Spread independent jobs over cores."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def cores(threads: int) -> int:
    """The cores that `--threads` asks for: 0 is all that this process may use."""
    return threads or cpu_count()


def map_in_processes(
    function: Callable[[Any], Result], jobs: Sequence[Any], threads: int
) -> Iterator[Result]:
    """Yield `function(job)` in the jobs' order.

    Each job gets one BLAS thread, so its sums are taken in one order whatever `threads` is.
    """
    workers = max(1, min(cores(threads), len(jobs)))
    setup = {"initializer": _end_with, "initargs": (os.getpid(),)}
    with threadpool_limits(1), parallel_config("loky", inner_max_num_threads=1, **setup):
        yield from Parallel(workers, return_as="generator")(delayed(function)(job) for job in jobs)


@contextmanager
def using_threads(threads: int) -> Iterator[None]:
    """BLAS gets one thread and `in_threads` the cores, so that no sum depends on their number."""
    with threadpool_limits(1), parallel_config("threading", n_jobs=cores(threads)):
        yield


def in_threads(function: Callable[[Any], Result], jobs: Iterable[Any]) -> Iterator[Result]:
    """Yield `function(job)` in the jobs' order. The function should release the GIL."""
    if len(jobs := list(jobs)) < 3:  # a pool takes some milliseconds to start
        return map(function, jobs)
    return Parallel(require="sharedmem", return_as="generator")(map(delayed(function), jobs))


def _end_with(parent: int) -> None:
    """The workers of a killed process would go on writing, and then wait for it for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
