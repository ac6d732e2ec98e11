"""One cache, bounded in bytes, for everything that is worked out from a problem.

The results refer to each other and to the key, so memory comes back only if they all go together.
"""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

from cfcore.memory import SHARES, Memory
from cfcore.sheet.problem import Problem

Function = TypeVar("Function", bound=Callable[..., Any])

# The lab's page takes this much, as measured from 4 × 4 to 50 × 50.
_BYTES_AT_LEAST, _BYTES_A_PAIR, _BYTES_A_QUESTION_AND_NAME = 25_000, 250, 200


class _Results(dict[Hashable, Any]):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.growing: list[Any] = []
        """Results that fill up with use, and so state their own `bytes_held`."""

    def size(self) -> int:
        names, questions = len(self.problem.position), len(self.problem.ask)
        page = _BYTES_AT_LEAST + names * (names * _BYTES_A_PAIR + questions * _BYTES_A_QUESTION_AND_NAME)
        return page + sum(int(result.bytes_held) for result in self.growing)


memory = Memory[_Results](SHARES["keys"], _Results.size)
_latest: _Results | None = None


def _results_of(problem: Problem) -> _Results:
    """A problem is weighed when work moves on to another, since by then it has grown."""
    global _latest
    if (latest := _latest) is not None:
        if latest.problem is problem:
            return latest
        memory.keep(latest.problem, latest)
    found = memory.get(problem)
    _latest = found = _Results(problem) if found is None else found
    found.problem = problem
    return found


def remembered(work: Function) -> Function:
    """Cache a function whose first argument is a problem."""

    @wraps(work)
    def recall(problem: Problem, *more: Hashable) -> Any:
        results, key = _results_of(problem), (work, more)
        if key not in results:
            results[key] = result = work(problem, *more)
            if hasattr(type(result), "bytes_held"):
                results.growing.append(result)
        return results[key]

    return cast(Function, recall)


def forget(problem: Problem) -> None:
    """For a pass over a whole class, whose results would otherwise push out those that are in use."""
    global _latest
    if (latest := _latest) is not None and latest.problem is problem:
        _latest = None
    memory.forget(problem)


def forget_all() -> None:
    global _latest
    _latest = None
    memory.clear()
