"""Waiting on a page for a worker."""

import copy
import time
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import wait
from functools import lru_cache, partial
from typing import Any

import streamlit as st

from cfcore.background import Job, Lane, Result
from cfcore.course.work.sizes import is_large_problem
from cfcore.errors import InputError
from cfcore.labs.examples import LABS
from cfcore.labs.generator import generate
from cfcore.memory import SHARES, Memory
from cfcore.sheet.family import method_of
from cfcore.sheet.problem import Problem

_QUICK, _SLOW = Lane(niceness=0), Lane()
_UNPICKLED = 12
"""A table of short texts takes about this many times the room of its pickle."""
_jobs = Memory[Job[Any]](SHARES["workers' results"], lambda job: 20_000 + _UNPICKLED * job.size, 3600)


def wait_for(job: Job[Result], doing: str, done: float = 0) -> Result:
    """A job's result, behind a progress bar. Where it is one of several, `done` is the share already done."""
    bar, started = st.empty(), time.monotonic()
    while wait([job.future], timeout=0.2).not_done:
        # Each redraw is also where Streamlit notices that the visitor has moved on.
        waited = time.monotonic() - started
        text, share = job.progress or (doing, done or waited / (waited + 3))
        bar.progress(share, text if job.future.running() else f"{text} (waiting for a turn)")
    bar.empty()
    if error := job.future.exception():
        # A copy, since the job's own would gather the frames of every run that raised it.
        raise copy.copy(error) from error
    return job.future.result()


def once_in_worker(work: partial[Result], doing: str, *, is_quick: bool = False) -> Result:
    """A page runs again at every click, so the result or the refusal is kept."""
    key = work.func, repr((work.args, work.keywords))
    if not (job := _jobs.get(key)):
        job = _jobs.keep(key, (_QUICK if is_quick else _SLOW).submit(work))
    try:
        result: Result = wait_for(job, doing)
    finally:
        if job.future.done() and not (job.size and isinstance(job.future.exception(), InputError | None)):
            _jobs.forget(key)  # it may go better next time
        _jobs.get(key)  # reading makes the cache weigh it again, now with its result
    return result


def worked_out(work: Callable[[Problem], Result], problem: Problem) -> Result:
    """Here for a problem of the usual size, and by a worker for a large one."""
    if is_large_problem(problem):
        return once_in_worker(partial(work, problem), "Working it out")
    result: Result = _here(work, problem)
    return result


def generated(method: Any, seed: str, options: Mapping[str, Any]) -> Problem:
    """Here for a lab as it stands. Other choices can take a second, so they go to a worker."""
    if options or method not in map(method_of, LABS):
        return once_in_worker(partial(generate, method, seed, **options), "Drawing", is_quick=True)
    problem: Problem = _here(generate, method, seed)
    return problem


@lru_cache(maxsize=96)
def _here(work: Callable[..., Any], *given: Hashable) -> Any:
    return work(*given)
