"""Long jobs run in a process of their own, at low priority, so that students' checks do not wait for them."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")
Report = Callable[[str, float], None]
"""Told what is being done, and how far along it is, from 0 to 1."""

MOST_AT_ONCE = 2
LONGEST_JOB = 600  # seconds
_places = threading.BoundedSemaphore(MOST_AT_ONCE)


def run_apart(job: Callable[..., Result], *arguments: Any, report: Report) -> Result:
    """Call `job(*arguments, report)` elsewhere. If `report` raises, as when a page is left, the job ends."""
    if not _places.acquire(timeout=2):
        raise ValueError("The server is busy with other people's sets. Try again in a minute.")
    try:
        # Not multiprocessing, which would run the page again: Streamlit makes that the main module.
        command = [sys.executable, "-P", "-m", __name__]
        settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings
        ) as process:
            alarm = threading.Timer(LONGEST_JOB, process.kill)
            alarm.start()
            try:
                result: Result = _follow(process, job, arguments, report)
                return result
            finally:
                alarm.cancel()
                process.kill()
    finally:
        _places.release()


def _follow(process: subprocess.Popen[bytes], job: Any, arguments: tuple[Any, ...], report: Report) -> Any:
    assert process.stdin and process.stdout
    pickle.dump((job, arguments), process.stdin)
    process.stdin.close()
    while True:
        try:
            kind, content = pickle.load(process.stdout)
        except EOFError:
            raise ValueError("That stopped before it was finished. Try again with fewer problems.") from None
        if kind == "result":
            return content
        if kind == "refusal":
            raise ValueError(content)
        report(*content)


def _work() -> None:
    if sys.platform != "win32":
        os.nice(10)
    reported = 0.0

    def send(kind: str, content: Any) -> None:
        pickle.dump((kind, content), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    def report(doing: str, share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.1:
            reported = time.monotonic()
            send("progress", (doing, share))

    job, arguments = pickle.load(sys.stdin.buffer)
    try:
        send("result", job(*arguments, report))
    except ValueError as error:
        send("refusal", str(error))


if __name__ == "__main__":
    _work()
