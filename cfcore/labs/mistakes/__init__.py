"""The catalogue of mistakes, a module for each step. To add one, add an entry to its step's MISTAKES."""

from functools import lru_cache

from cfcore.labs.mistakes import baselines, errors, neighbours, predictions, scores, similarities
from cfcore.labs.mistakes.mistake import Mistake
from cfcore.recommender.method import Method

__all__ = ["CATALOGUE", "Mistake", "mistakes_for"]

CATALOGUE: tuple[Mistake, ...] = tuple(
    mistake
    for step in (similarities, baselines, scores, predictions, neighbours, errors)
    for mistake in step.MISTAKES
)


@lru_cache(maxsize=1024)
def mistakes_for(method: Method, kind: str, certified_only: bool = False) -> tuple[Mistake, ...]:
    """The mistakes that can show in this kind of cell: its own first, and of those the public ones."""
    possible = [mistake for mistake in CATALOGUE if mistake.is_possible(method)]
    own = sorted((m for m in possible if kind in (m.cells or (m.changes,))), key=lambda m: not m.public)
    return tuple(own if certified_only else own + [m for m in possible if kind in m.also])
