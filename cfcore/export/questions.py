"""A problem's numbered questions, and the key to each, as every export states them."""

import math
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import islice
from typing import Any

from cfcore.grading.diagnosis import rounding_reach
from cfcore.grading.key import Key, key_of
from cfcore.grading.zones import accepts
from cfcore.labs.examples import LABS
from cfcore.sheet.band import HALF_A_HUNDREDTH, Band
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem
from cfcore.sheet.remembered import remembered
from cfcore.sheet.rounding import fixed, short, written

Range = tuple[float, float]
Names = tuple[str, ...]

MOST_CHOICES = 20
"""Of the ways to break a tie, and of the options in a list to choose from."""


@dataclass(frozen=True)
class Slip:
    """What one catalogued mistake gives."""

    id: str
    name: str
    question: str
    value: float | Names
    range: Range | None
    """Where honest rounding can take that value."""
    accepted: bool
    """It lands among the right answers, so nobody can tell."""


@dataclass(frozen=True)
class Solved:
    label: str
    cell: Cell
    value: float | Names
    ranges: tuple[Range, ...]
    """The numbers accepted, tolerance included."""
    choices: tuple[Names, ...]
    """The names accepted."""
    slips: tuple[Slip, ...]

    @property
    def name(self) -> str:
        return self.cell.name

    def to_dict(self) -> dict[str, Any]:
        cell = [self.cell.kind.name, *self.cell.names]
        return vars(self) | {"cell": cell, "slips": [vars(slip) for slip in self.slips]}

    @property
    def accepted(self) -> str:
        ranges = (inward(ends, 3) for ends in self.ranges)
        spans = [f"{fixed(low, 3)} to {fixed(high, 3)}" for low, high in ranges]
        return " or ".join(spans or map(written, self.choices))


def title(problem: Problem) -> str:
    lab = LABS.get(problem.method.preset or "")
    return lab.title if lab else "Collaborative filtering"


@remembered
def labels(problem: Problem) -> dict[Cell, str]:
    """Q1, Q2 and so on, in the order of working. A set's problems share these, whatever cells they ask."""
    return {cell: f"Q{number}" for number, cell in enumerate(sorted(problem.asked, key=problem.stage), 1)}


def inward(ends: Range, decimals: int) -> Range:
    """A range rounded inwards, so that both of its printed ends are accepted."""
    unit = 10**decimals
    low, high = math.ceil(ends[0] * unit - 1e-6) / unit, math.floor(ends[1] * unit + 1e-6) / unit
    return (low, high) if low <= high else ends


def decimal(number: float) -> str:
    """A number written for another program to read."""
    return short(number).replace("−", "-")


@lru_cache(maxsize=16)
def answer_key(problem: Problem) -> dict[Cell, Solved]:
    key = key_of(problem)
    return {cell: _solved(key, cell, label) for cell, label in labels(problem).items()}


def _solved(key: Key, cell: Cell, label: str) -> Solved:
    value, tolerance = _answer(key, key.exact[cell]), key.exact.problem.tolerance
    slips: dict[tuple[str, str], Slip] = {}
    for mistake, result in key.mistaken(cell):
        wrong, ends = _answer(key, result), None
        if not isinstance(wrong, tuple):
            # A band can be vast where a mistaken denominator may vanish.
            band = reduce(Band.joined, key.mistaken_bands(cell, mistake)).widened(HALF_A_HUNDREDTH)
            reach = rounding_reach(wrong)
            ends = max(band.low, wrong - reach), min(band.high, wrong + reach)
        question, accepted = key.problem.say(mistake.question), accepts(key, cell, wrong, tolerance)
        slip = Slip(mistake.id, mistake.name, question, wrong, ends, accepted)
        slips.setdefault((mistake.id, written(wrong)), slip)
    if cell.kind.choice:
        assert isinstance(value, tuple)
        tied = (_answer(key, names) for names in islice(key.contest(cell).choices(), MOST_CHOICES))
        return Solved(label, cell, value, (), tuple(dict.fromkeys([value, *tied])), tuple(slips.values()))
    ranges = _merged([(band.low - tolerance, band.high + tolerance) for band in key.ranges(cell)])
    return Solved(label, cell, value, ranges, (), tuple(slips.values()))


def _answer(key: Key, result: Any) -> Any:
    """A float, or names in the order of the matrix, which gives nothing away."""
    if isinstance(result, tuple):
        return tuple(sorted(result, key=key.problem.position.__getitem__))
    return float(result)


def _merged(ranges: list[Range]) -> tuple[Range, ...]:
    merged: list[Range] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return tuple(merged)
