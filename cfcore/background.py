"""The one way to run slow work: in a worker process of low priority, so that no check waits for it.

A job is a function that can be pickled with its arguments and result. Keep Streamlit out of its module,
since the worker has to import that.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import IO, Any, Generic, TypeVar

from cfcore import memory
from cfcore.errors import InputError

Result = TypeVar("Result")

MOST_WAITING = 40
"""Jobs in one lane."""
LONGEST_JOB = 600  # seconds
LONGEST_IDLE = 300  # seconds; then a worker ends, and gives its memory back
_BULKY = 4 * 2**20  # bytes of parcels; a worker that has read more ends at once, for the same reason
_BETWEEN_REPORTS = 0.1  # seconds
_BETWEEN_COLLECTIONS = 50_000  # objects; at the usual 700, collecting is a sixth of a large check


class WorkerLost(InputError):
    """The worker ended before its job did: it ran out of time or memory, say."""


class Parcel(ABC):
    """Stands for bulky bytes, which are fetched when a job's turn comes and go straight to its worker."""

    @abstractmethod
    def unpacked(self) -> bytes: ...


class Job(Generic[Result]):
    future: Future[Result]

    def __init__(self) -> None:
        self.progress: tuple[str, float] | None = None
        """What it last reported."""
        self.stopped = False
        self.worker: _Worker | None = None
        self.size = 0
        """The bytes of the worker's answer, once it has given one."""

    def stop(self) -> None:
        """A job that is under way ends at its next report."""
        self.stopped = True
        self.future.cancel()


class Lane:
    """A queue with workers of its own, so that one kind of work never waits behind another."""

    def __init__(
        self, workers: int = 1, niceness: int = 10, most_waiting: float | None = None, remembers: bool = False
    ) -> None:
        """A worker empties its caches after each job, unless it `remembers`."""
        self._start = f"_serve({niceness}, {remembers})"
        self._most_waiting = most_waiting
        self._threads = ThreadPoolExecutor(workers)
        self._own = threading.local()  # each thread minds one worker
        self._jobs: set[Job[Any]] = set()
        _lanes.append(self)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def submit(self, work: Callable[[], Any], then: Callable[[Any], Result] = lambda x: x) -> Job[Result]:
        """`work` runs in a worker. `then` runs here, once, on what it returned."""
        if len(self._jobs) >= (self._most_waiting or MOST_WAITING):
            raise InputError("The server is busy with other people's work. Try again in a minute.")
        job = Job[Result]()
        job.future = self._threads.submit(lambda: then(self._run(job, work)))
        self._jobs.add(job)
        job.future.add_done_callback(lambda _: self._jobs.discard(job))
        return job

    def run(self, work: Callable[[], Result]) -> Result:
        """A server waits for a worker to do it. Any other process has nobody to hold up, and does it."""
        return self.submit(work).future.result() if is_serving else work()

    def in_order(self, works: Iterable[Callable[[], Result]]) -> Iterator[Result]:
        """What each returns, with enough queued ahead to keep every worker busy."""
        queued: deque[Job[Result]] = deque()
        try:
            for work in works:
                queued.append(self.submit(work))
                if len(queued) > MOST_WAITING // 2:
                    yield queued.popleft().future.result()
            while queued:
                yield queued.popleft().future.result()
        finally:
            for job in queued:
                job.stop()

    def _run(self, job: Job[Any], work: Callable[[], Any]) -> Any:
        worker = getattr(self._own, "worker", None)
        if not worker or worker.is_bloated or not worker.lasts(LONGEST_JOB):
            worker = self._own.worker = _Worker(self._start)
        job.worker = worker
        try:
            return worker.run(job, work)
        finally:
            job.worker = None
            worker.lasts(0 if worker.is_bloated else LONGEST_IDLE)


_lanes: list[Lane] = []
is_serving = False
WORTH_SHARING_OUT = 100
"""Fewer problems than this are ready before other processes have started."""


@cache
def on_every_core(module: str) -> Lane:
    """For a command that has the machine to itself. The workers begin at once to import the jobs' module."""
    cores = os.cpu_count() or 1
    lane = Lane(cores, niceness=0, most_waiting=math.inf, remembers=True)
    for _ in range(cores):
        lane.submit(partial(_load, module))
    return lane


def stop_all() -> None:
    """Python would finish every queued job before it let the server exit."""
    for job in [job for lane in _lanes for job in lane._jobs.copy()]:
        job.stop()
        if worker := job.worker:
            worker.lasts(0)


class _Worker:
    """Not from multiprocessing, whose workers run the main module again: under Streamlit, that is the app.

    It ends when its input closes, so it does not outlive a server that was killed.
    """

    def __init__(self, start: str) -> None:
        command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.{start}"]
        settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings)
        self.is_bloated = False
        self._settings: dict[str, str] = {}
        self._clock = threading.Condition()
        self._ends_at = self._wakes_at = time.monotonic() + LONGEST_JOB
        threading.Thread(target=self._end_in_time, daemon=True).start()

    def lasts(self, seconds: float) -> bool:
        """Give it this long to live from now. False if it has ended already."""
        with self._clock:
            self._ends_at = time.monotonic() + seconds
            if self._ends_at < self._wakes_at:
                self._clock.notify()
            return self._process.poll() is None

    def _end_in_time(self) -> None:
        with self._clock:
            while (left := self._ends_at - time.monotonic()) > 0:
                self._wakes_at = self._ends_at
                self._clock.wait(left)
            self.end()

    def end(self) -> None:
        self._process.kill()
        self._process.wait()

    def run(self, job: Job[Any], work: Callable[[], Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            self._hand_over(self._process.stdin, work)
            while (message := pickle.load(self._process.stdout))[0] == "progress":
                job.progress = message[1]
                if job.stopped:
                    self.end()
                    raise CancelledError
            kind, size = message
            content, job.size = pickle.load(self._process.stdout), size
        except (EOFError, OSError, pickle.UnpicklingError):
            self.end()
            raise WorkerLost("That stopped before it was finished. Try again with less at a time.") from None
        if kind == "error":
            raise content
        return content

    def _hand_over(self, pipe: IO[bytes], work: Callable[[], Any]) -> None:
        """Straight into the pipe, so that no parcel is copied."""
        packer, before, self._settings = _Packer(pipe), self._settings, dict(os.environ)
        try:
            packer.dump((None if self._settings == before else self._settings, work))
            pipe.flush()
        except Exception:
            self.end()  # it may have had half a message
            raise
        self.is_bloated = packer.parcels > _BULKY


class _Packer(pickle.Pickler):
    parcels = 0  # bytes

    def reducer_override(self, thing: Any) -> Any:
        if not isinstance(thing, Parcel):
            return NotImplemented
        content = thing.unpacked()
        self.parcels += len(content)
        return bytes, (content,)


# The worker's side

_server: IO[bytes] | None = None
_reported_at = 0.0


def _send(pipe: IO[bytes], *message: Any, then: bytes = b"") -> None:
    pipe.write(pickle.dumps(message))
    pipe.write(then)
    pipe.flush()


def _load(module: str) -> None:
    import_module(module)


def report(doing: str, share: float) -> None:
    """For a job to say what it is doing and how far it has got, from 0 to 1."""
    global _reported_at
    if _server and time.monotonic() - _reported_at > _BETWEEN_REPORTS:
        _reported_at = time.monotonic()
        _send(_server, "progress", (doing, min(share, 1.0)))


def _serve(niceness: int, remembers: bool) -> None:
    global _server
    _server, sys.stdout = sys.stdout.buffer, sys.stderr  # so that a stray print cannot garble a message
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it without a traceback
    if sys.platform != "win32":
        os.nice(niceness)
    memory.take_only(memory.A_WORKERS_PART)
    if remembers:
        gc.set_threshold(_BETWEEN_COLLECTIONS)
    with suppress(EOFError, BrokenPipeError):
        while True:
            _do(_server, *pickle.load(sys.stdin.buffer))
            if not remembers:
                memory.forget_all()


def _do(server: IO[bytes], settings: dict[str, str] | None, work: Callable[[], Any]) -> None:
    if settings is not None:
        os.environ.clear()
        os.environ.update(settings | {"OPENBLAS_NUM_THREADS": "1"})
    try:
        kind, answer = "result", pickle.dumps(work())
    except Exception as error:
        kind, answer = "error", pickle.dumps(_portable(error))
    _send(server, kind, len(answer), then=answer)


def outcome(work: Callable[[], Result]) -> Result | Exception:
    """For a job of several parts, in which one part's error must not spoil the others."""
    try:
        return work()
    except Exception as error:
        return _portable(error)


def _portable(error: Exception) -> Exception:
    """An error that can be unpickled, and that brings its traceback for the log."""
    trace = "".join(traceback.format_exception(error))
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(trace)
    copy.add_note(trace)
    return copy
