"""Whether a problem can be marked fairly, and if not, why.

The checks on exact values are written once, for the sheet of one problem and for a block of thousands alike.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cache, reduce
from itertools import chain, combinations
from math import inf
from operator import and_
from typing import Any, Generic, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cfcore.grading.key import same_answer
from cfcore.grading.ranges import BandSheet
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.band import HALF_A_HUNDREDTH
from cfcore.sheet.cell import Cell, Kind
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.problem import Problem
from cfcore.sheet.problem_file import TOLERANCE
from cfcore.sheet.rounding import fixed, rounded, short, written
from cfcore.sheet.sheet import AnyProblem, Sheet

MISTAKES_APART = 0.0101
PUBLIC_MISTAKES_APART = 0.025
_CARRIED_ROUNDING = 0.01
"""What the rounding of earlier answers can add to a later one."""
_HALF_A_TENTH = 0.05
"""Whoever gets 0.70 may type 0.7, and must not then hear that it is right so far."""


class Check(NamedTuple):
    failed: Any
    """True or false. On a block, how many times each problem fails."""
    topic: str
    cell: Cell | None
    wording: str
    values: tuple[Any, ...] = ()
    bears_on_marks: bool = True
    """Otherwise every answer is still marked rightly, and failing it only makes the problem teach less."""
    if_level: str = ""
    """The wording to use if the numbers among the values look the same when shown."""

    @property
    def sentence(self) -> str:
        numbers = {fixed(value) for value in self.values if not isinstance(value, str | tuple)}
        wording = self.if_level if self.if_level and len(numbers) == 1 else self.wording
        text = wording.format(*map(written, self.values))
        return f"{self.cell.name}: {text}." if self.cell else f"{text}."


def weaknesses(problem: Problem) -> list[str]:
    """What stands between this problem and its certificate, in plain words. None at all means certified."""
    return list(dict.fromkeys(check.sentence for check in _failures(problem)))


def weaknesses_by_sort(problem: Problem) -> list[list[str]]:
    """The same sentences, with those that differ only in their cells and numbers kept together."""
    sorts: dict[str, dict[str, None]] = {}
    for check in _failures(problem):
        sorts.setdefault(check.wording, {})[check.sentence] = None
    return [list(sentences) for sentences in sorts.values()]


def is_certified(problem: Problem) -> bool:
    return passed(_failures(problem))


def unfairness(problem: Problem) -> list[str]:
    """The weaknesses that could change a mark."""
    return [check.sentence for check in _failures(problem) if check.bears_on_marks]


def is_fair_to_mark(problem: Problem) -> bool:
    return not any(check.bears_on_marks for check in _failures(problem))


def _failures(problem: Problem) -> Iterator[Check]:
    examiner: Examiner = problem.family.examiner(Sheet(problem))
    return examiner.failures()


def passed(checks: Iterable[Check]) -> bool:
    return not any(check.failed for check in checks)


class Examiner(Generic[AnyProblem]):
    """What makes any problem fair. A family adds its own conditions in a subclass.

    Checks come lazily, so that the generator can stop at the first that fails.
    """

    problems = 1
    """How many the sheet holds at once."""
    slack = 0.0
    """Room to leave for ranges that have not been worked out yet."""
    widest = inf
    """The widest range that rounding may give an asked cell."""
    cleared: Collection[Cell] = ()
    """Cells whose rounding has been examined already, and has passed."""

    def __init__(self, sheet: Sheet[AnyProblem]) -> None:
        self.sheet, self.problem, self.method = sheet, sheet.problem, sheet.method
        self.bands = BandSheet(sheet.problem)
        self._sheets: dict[Mistake, Sheet[AnyProblem]] = {}
        self._mistaken: dict[Cell, dict[Mistake, Any]] = {}

    def asking(self, cells: Iterable[Cell]) -> Self:
        """The examiner of the same givens with these cells asked. It keeps the exact values found so far."""
        examiner = type(self)(Sheet(self.problem.asking(cells)))
        examiner.learn_from(self)
        return examiner

    def learn_from(self, other: Self) -> None:
        """Take over the exact values that another has found on the same givens, where we have none yet."""
        self.sheet.update(other.sheet | self.sheet)
        self._mistaken = other._mistaken | self._mistaken

    def failures(self) -> Iterator[Check]:
        """The whole certificate. The failures that are cheapest to find come first."""
        cells = list(self.problem.asked)
        uncleared = [cell for cell in cells if cell not in self.cleared]
        checks = chain(self.of_givens(cells), self.of_exact_values(cells), self.of_rounding(uncleared))
        return (check for check in checks if check.failed)

    def of_givens(self, cells: list[Cell]) -> Iterable[Check]:
        """The givens are enough to work from."""
        return ()

    def of_values(self, cells: list[Cell]) -> Iterable[Check]:
        """The right answers are clear-cut."""
        return ()

    def of_exact_values(self, cells: list[Cell]) -> Iterator[Check]:
        yield from self.of_values(cells)
        for cell in reversed(cells):
            yield from self.of_mistakes(cell)
        yield from self.of_coverage(cells)

    def catalogue(self, kind: Kind) -> tuple[Mistake, ...]:
        return self.problem.family.mistakes_for(self.method, kind, certified_only=True)

    def mistaken(self, cell: Cell) -> dict[Mistake, Any]:
        """What each mistake that can be made here gives, whether or not that differs from the answer."""
        if cell not in self._mistaken:
            made = self._mistaken[cell] = {}
            for mistake in self.catalogue(cell.kind):
                if mistake not in self._sheets:
                    self._sheets[mistake] = self.sheet.making(mistake)
                if (value := self._sheets[mistake][cell]) is not None:
                    made[mistake] = value
        return self._mistaken[cell]

    def of_mistakes(self, cell: Cell) -> Iterator[Check]:
        """A mistake that changes the answer lands clear of it, and of every other mistake."""
        made, right = self.mistaken(cell), self.sheet[cell]
        if cell.kind.choice:
            wrong = [mistake for mistake, names in made.items() if not same_answer(names, right)]
            for first, second in combinations(wrong, 2):
                if first.id != second.id and same_answer(made[first], made[second]):
                    yield self._alike(cell, first, second)
            return
        mistakes, (too_close, alike) = tuple(made), self.clashes(cell)
        for at in too_close.nonzero()[0]:
            yield self._too_close(cell, mistakes[at])
        firsts, seconds, _ = _rivals(mistakes)
        for at in alike.nonzero()[0]:
            yield self._alike(cell, mistakes[firsts[at]], mistakes[seconds[at]])

    def clashes(self, cell: Cell) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which mistakes land too near the right number, and which pairs of them too near each other.

        Each array has a column for each problem.
        """
        made = self.mistaken(cell)
        values = np.empty((len(made), self.problems))
        for at, value in enumerate(made.values()):
            values[at] = value
        gaps = abs(values - self.sheet[cell])
        idle = gaps <= EPSILON
        values[idle] = gaps[idle] = np.nan  # a mistake that changes nothing clashes with nothing
        needed = self._margin(cell.kind) + HALF_A_HUNDREDTH + self.slack
        needed_at_one_decimal = needed + max(0, _HALF_A_TENTH - self.problem.tolerance)
        has_one_decimal = abs(values - np.rint(values * 10) / 10) <= HALF_A_HUNDREDTH + EPSILON
        too_close = (gaps <= needed) | (has_one_decimal & (gaps <= needed_at_one_decimal))
        firsts, seconds, least = _rivals(tuple(made))
        # In place, since on a block this is the largest array that the search makes.
        apart = values.take(firsts, axis=0)
        apart -= values.take(seconds, axis=0)
        return too_close, np.abs(apart, out=apart) < least

    def of_coverage(self, cells: list[Cell]) -> Iterator[Check]:
        """A public mistake that changes no answer would earn full marks."""
        wording = "No asked {} is changed by {}, so that mistake would go unnoticed"
        for kind in dict.fromkeys(cell.kind for cell in cells):
            for mistake in self.catalogue(kind):
                # Choosing wrongly is caught at the choice, not in the numbers that follow from it.
                changed = self.problem.family.kinds[mistake.changes]
                if (
                    mistake.public
                    and (changed is kind or not changed.choice)
                    and mistake.can_show(self.problem)
                ):
                    unseen = reduce(
                        and_, (self._unchanged(cell, mistake) for cell in cells if cell.kind is kind)
                    )
                    yield Check(
                        unseen, "unseen", None, wording, (kind.noun, mistake.name), bears_on_marks=False
                    )

    def _unchanged(self, cell: Cell, mistake: Mistake) -> Any:
        value = self.mistaken(cell).get(mistake)
        return value is None or same_answer(value, self.sheet[cell])

    def of_rounding(self, cells: list[Cell]) -> Iterator[Check]:
        """What only the bands can tell."""
        bands, tolerance = self.bands, self.problem.tolerance
        wording = "rounding alone can give anything from {} to {}, too wide a range"
        for cell in reversed(cells) if self.widest < inf else ():
            if not cell.kind.choice and (band := bands[cell]).width > self.widest + EPSILON:
                yield Check(True, "rounding", cell, wording, (band.low, band.high))
        for cell in cells:
            if cell.kind.choice and len(in_doubt := bands.contest(cell).outlook.in_doubt) > 1:
                yield Check(True, "tie", cell, "rounding can change the order of {}", (tuple(in_doubt),))
        mistaken_bands = cache(bands.making)
        for cell in (cell for cell in cells if not cell.kind.choice):
            band, margin = bands[cell], self._margin(cell.kind)
            for mistake, value in self.mistaken(cell).items():
                if same_answer(value, band.value):
                    continue
                typed = rounded(value)
                if (
                    band.holds(typed, margin)
                    or band.holds(value, tolerance)
                    or (band.holds(typed, _HALF_A_TENTH) and typed == rounded(value, 1))
                    or (mistake.public and band.meets(mistaken_bands(mistake)[cell] or band, tolerance))
                ):
                    yield self._too_close(cell, mistake)

    def _margin(self, kind: Kind) -> float:
        """How far outside its band an answer can still be marked right."""
        tolerance: float = self.problem.tolerance
        return tolerance if kind.from_givens else tolerance + _CARRIED_ROUNDING

    def _too_close(self, cell: Cell, mistake: Mistake) -> Check:
        wording = "the mistake of {} gives {}, which could pass for the right answer of {}"
        if (tolerance := self.problem.tolerance) != TOLERANCE:
            wording += f", with a tolerance of {short(tolerance)}"
        if_level = "the right answer is {2}, and the mistake of {0} gives that too"
        values = mistake.name, self.mistaken(cell)[mistake], self.sheet[cell]
        return Check(True, "mistakes", cell, wording, values, if_level=if_level)

    def _alike(self, cell: Cell, first: Mistake, second: Mistake) -> Check:
        wording = "{} gives {} and {} gives {}, so those mistakes cannot be told apart"
        if_level = "{0} and {2} both give {1}, so those mistakes cannot be told apart"
        made = self.mistaken(cell)
        values = first.name, made[first], second.name, made[second]
        return Check(True, "mistakes", cell, wording, values, bears_on_marks=False, if_level=if_level)


@cache
def _rivals(mistakes: tuple[Mistake, ...]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Each pair of different mistakes, and how far apart they must be."""
    pairs = [(a, b) for b, second in enumerate(mistakes) for a in range(b) if mistakes[a].id != second.id]
    least = [
        PUBLIC_MISTAKES_APART if mistakes[a].public or mistakes[b].public else MISTAKES_APART
        for a, b in pairs
    ]
    firsts, seconds = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    return firsts, seconds, np.array(least).reshape(-1, 1)
