"""Slow work, done once in the background and shared by all who ask for it."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st

T = TypeVar("T")

MOST_WAITING = 40


class Lane:
    """One job at a time, so that however many people ask, the rest of the site keeps its share."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="real-data")
        self._places = threading.BoundedSemaphore(MOST_WAITING)

    def submit(self, work: Callable[[], T]) -> Future[T]:
        if not self._places.acquire(blocking=False):
            raise ValueError("Many people are fitting models just now. Try again in a minute.")
        future = self._worker.submit(work)
        future.add_done_callback(lambda _: self._places.release())
        return future


# Apart, so that nobody's recommendations wait for someone else's experiment or for the network.
FITTING, HEAVY, NETWORK = Lane(), Lane(), Lane()


class Jobs:
    """Results by key. Asking again joins the job that is under way."""

    def __init__(self) -> None:
        self._futures: dict[Hashable, Future[Any]] = {}
        self._lock = threading.Lock()

    def result(
        self,
        key: Hashable,
        lane: Lane,
        work: Callable[[], T],
        doing: str,
        progress: Callable[[], float] | None = None,
    ) -> T:
        """Wait for a job, behind a progress bar. A failure is not remembered."""
        with self._lock:
            if key not in self._futures:
                self._futures[key] = lane.submit(work)
            future: Future[T] = self._futures[key]
        bar, started = st.empty(), time.monotonic()
        try:
            while wait([future], timeout=0.2).not_done:
                # Each redraw is also where Streamlit notices that the visitor has moved on.
                waited = time.monotonic() - started
                done = progress() if progress else waited / (waited + 3)
                bar.progress(done, doing if future.running() else f"{doing} (waiting for a turn)")
        finally:
            if future.done() and future.exception():
                with self._lock:
                    self._futures.pop(key, None)
        bar.empty()
        return future.result()
