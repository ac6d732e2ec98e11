"""Certified random problems: the family draws them, and the first that earns a certificate is issued."""

import secrets
import sys
import threading
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import partial
from itertools import chain
from random import Random
from typing import Any

from cachetools import LRUCache, cached

from cfcore.background import WORTH_SHARING_OUT, on_every_core
from cfcore.errors import InputError
from cfcore.labs.certificate import passed
from cfcore.labs.options import drawing_for
from cfcore.sheet.problem import Problem

Seed = int | str | None
Finder = Callable[..., Iterator[Problem]]
"""Finds a set's problem by its number, and optionally the fingerprints that it must not repeat.

After it come any spare problems that the same search turned up.
"""

MOST_IN_A_SET = 10_000
_BATCH = 20
_WITHOUT_SPARES = 100
"""So many problems of a set have a search each, which varies them most and is quick enough."""


def generate(method: Any, seed: Seed = None, **options: Any) -> Problem:
    """A certified problem. The same seed and options give the same one; see Options for the keywords."""
    return next(generate_set(method, 1, seed, **options))


def generate_set(
    method: Any, count: int, seed: Seed = None, *, every_core: bool = False, **options: Any
) -> Iterator[Problem]:
    """Different problems of even difficulty. A longer set with the same seed begins with the shorter.

    `every_core` gives the same problems sooner.
    """
    if type(count) is not int or not 1 <= count <= MOST_IN_A_SET:
        raise InputError(f"count must be a whole number from 1 to {MOST_IN_A_SET:,}.")
    if not (seed is None or type(seed) is int or isinstance(seed, str)):
        raise InputError("seed must be a whole number or text.")
    search = partial(_certified, method, options, secrets.token_hex(8) if seed is None else str(seed))
    first = next(search(0))  # at once, so that options that cannot be met are refused by this call
    batches = [range(start, min(start + _BATCH, count)) for start in range(1, count, _BATCH)]
    rest: Iterable[Iterable[Problem]]
    if every_core and count >= WORTH_SHARING_OUT:
        rest = on_every_core(__name__).in_order(partial(_all_drawn, search, batch) for batch in batches)
    else:
        rest = (_drawn(search, batch) for batch in batches)
    return _without_repeats(chain([first], chain.from_iterable(rest)), search)


def next_for_a_class(method: Any, **options: Any) -> Problem:
    """The next of an endless set with a secret seed. A large class gains from spares, as any set does."""
    problems, lock = _endless_set(method, options)
    with lock:
        return next(problems)


@cached(LRUCache(8), key=lambda *recipe: repr(recipe), lock=threading.Lock())
def _endless_set(method: Any, options: dict[str, Any]) -> tuple[Iterator[Problem], threading.Lock]:
    search = partial(_certified, method, options, secrets.token_hex(16))
    batches = (_drawn(search, range(start, start + _BATCH)) for start in range(0, sys.maxsize, _BATCH))
    return chain.from_iterable(batches), threading.Lock()


def _without_repeats(problems: Iterable[Problem], search: Finder) -> Iterator[Problem]:
    issued: set[Hashable] = set()
    for number, drawn in enumerate(problems):
        problem = next(search(number, issued)) if drawn.fingerprint in issued else drawn
        issued.add(problem.fingerprint)
        yield problem


def _drawn(search: Finder, numbers: range) -> Iterator[Problem]:
    found: Iterator[Problem] = iter(())
    for number in numbers:
        if number >= _WITHOUT_SPARES and (spare := next(found, None)):
            yield spare
        else:
            yield next(found := search(number))


def _all_drawn(search: Finder, numbers: range) -> list[Problem]:
    return list(_drawn(search, numbers))


def _certified(
    method: Any, options: dict[str, Any], seed: str, number: int, issued: Collection[Hashable] = ()
) -> Iterator[Problem]:
    """Each number has a random stream of its own, so a set's batches can be drawn in any order."""
    stream = f"{seed}\0{number}" if number else seed
    drawing = drawing_for(method, options, Random(stream.encode(errors="replace")))
    setbacks: Counter[str] = Counter()
    for draft in drawing.drafts(setbacks):
        problem: Problem = draft.problem
        if issued and problem.fingerprint in issued:
            setbacks["repeat"] += 1
        elif failure := next(draft.failures(), None):
            setbacks[failure.topic] += 1
        else:
            yield problem
            yield from (spare.problem for spare in drawing.spares() if passed(spare.failures()))
            return
    raise InputError(_refusal(number, *drawing.refusal(setbacks)))


def _refusal(found: int, reason: str, remedies: list[str]) -> str:
    if not found:
        return f"No fair problem was found: {reason}. Try {', or '.join(remedies)}."
    return (
        f"The set stopped at {found:,}, as no other fair problem was found: {reason}. "
        f"Try fewer problems, or {', or '.join(remedies)}."
    )
