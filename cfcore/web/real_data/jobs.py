"""Slow work, done once in the background and shared by all who ask for it."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

from cfcore.background import Job, Lane, Result
from cfcore.web.ui.waiting import wait_for

# Apart, so that nobody's recommendations wait for someone else's experiment or for the network.
FITTING, HEAVY, NETWORK = Lane(), Lane(), Lane()


class Jobs:
    """Results by key. Asking again joins the job that is under way."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()

    def started(self, key: Hashable, start: Callable[[], Job[Result]]) -> Job[Result]:
        with self._lock:
            if key not in self._jobs:
                self._jobs[key] = start()
            return self._jobs[key]

    def result(self, key: Hashable, start: Callable[[], Job[Result]], doing: str, done: float = 0) -> Result:
        """Wait for a job, behind a progress bar. A failure is not remembered.

        Where the job is one of several, `done` is the share of them that has been done.
        """
        job = self.started(key, start)
        try:
            return wait_for(job, doing, done)
        finally:
            if job.future.done() and job.future.exception():
                with self._lock:
                    self._jobs.pop(key, None)

    @property
    def size(self) -> int:
        """The bytes of all the results."""
        return sum(job.size for job in list(self._jobs.values()))
