"""All that the server holds for its visitors, for a while and up to a size."""

import gc
import math
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

Value = TypeVar("Value")

MB = 2**20
CAP = 900 * MB
SHARES = {
    "keys": 380 * MB,
    "problems": 50 * MB,
    "the two workers for large problems": 75 * MB,
    "visitors' ratings": 220 * MB,
    "small uploads": 50 * MB,
    "workers' results": 70 * MB,
    "studio desks": 26 * MB,
    "boxes on staff's screens": 20 * MB,
    "unsaved forms": 4 * MB,
    "pipeline sections": 5 * MB,
}
"""Together they stay under the cap. They are apart so that uploads never push out a class's keys."""
A_WORKERS_PART = 1 / 12
"""Of the keys' and the problems' shares. It goes through one problem at a time, so it needs little."""


class Memory(Generic[Value]):
    """A thread-safe cache. Reading a value renews it and weighs it again. The longest unused go first."""

    def __init__(self, most: int, size: Callable[[Value], int], seconds: float = math.inf) -> None:
        self._most, self._size, self._seconds = most, size, seconds
        self._lock = threading.RLock()
        self.clear()
        _memories.append(self)

    @property
    def held(self) -> float:
        with self._lock:
            return self._cache.currsize

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            value = self._cache.get(key)
            return None if value is None else self.keep(key, value)

    def keep(self, key: Hashable, value: Value) -> Value:
        with self._lock:
            try:
                self._cache[key] = value
            except ValueError:  # it is larger than the whole
                self.forget(key)
        return value

    def forget(self, key: Hashable) -> None:
        with self._lock:
            self._cache.pop(key, None)

    def clear(self) -> None:
        with self._lock:
            most = self._most * _part
            self._cache: TTLCache[Hashable, Value] = TTLCache(most, self._seconds, getsizeof=self._size)


_memories: list[Memory[Any]] = []
_part = 1.0


def take_only(part: float) -> None:
    """Start afresh, in a process that has only this part of each share."""
    global _part
    _part = part
    forget_all()


def forget_all() -> None:
    for memory in _memories:
        memory.clear()


def collect_seldom() -> None:
    """A full collection stops every check for a quarter second, and by default comes every few seconds."""
    gc.freeze()
    # A burst of requests makes fewer objects than this, and frees them without a collection.
    gc.set_threshold(50_000, 0, 50)


def forget_expired() -> None:
    for memory in _memories:
        with memory._lock:
            memory._cache.expire()
