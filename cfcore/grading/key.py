"""A problem's answer key: exact values, what honest rounding gives, and what each mistake would give."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, TypeVar

from cfcore.grading.habits import HabitSheet, Values, as_bands
from cfcore.grading.ranges import BandSheet
from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.band import HALF_A_HUNDREDTH, Band
from cfcore.sheet.cell import Cell
from cfcore.sheet.contest import Contest
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.problem import Problem
from cfcore.sheet.remembered import remembered
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.words import listed

Answer = float | tuple[str, ...]
"""A number, or the names chosen."""

NARROW = 0.06
"""Where the worst that rounding can do spans no more than this, all of it counts as usual."""
_GAP = 0.05
"""Habits further apart than this have broken a tie differently, and nothing between them is right."""
_BYTES_A_CELL, _BYTES_A_HABIT_CELL = 300, 5000
_MANY_QUESTIONS = 20
AnySheet = TypeVar("AnySheet", bound=Sheet)


class Key:
    def __init__(self, exact: Sheet, bands: BandSheet, parent: "Key | None" = None) -> None:
        self.exact, self.bands, self.parent = exact, bands, parent
        self.problem: Problem = exact.problem
        self._bands: dict[Cell, list[Band]] = {}
        self._ranges: dict[Cell, Sequence[Band]] = {}
        self._mistaken: dict[tuple[Cell, Mistake], Any] = {}
        self._mistaken_habits: dict[tuple[Cell, Mistake], Values] = {}
        self._made: dict[tuple[type, Mistake], Any] = {}

    @staticmethod
    def of(problem: Problem) -> "Key":
        return Key(Sheet(problem), BandSheet(problem))

    @property
    def bytes_held(self) -> int:
        """An estimate from above, since cells are worked out as they are needed."""
        sheets = [self.exact, self.bands, vars(self).get("habits", ()), *list(self._made.values())]
        cells = sum(
            len(each) * (_BYTES_A_HABIT_CELL if isinstance(each, HabitSheet) else _BYTES_A_CELL)
            for each in sheets
        )
        return cells + _BYTES_A_CELL * len(self._mistaken) + _BYTES_A_HABIT_CELL * len(self._mistaken_habits)

    def given(self, values: Mapping[Cell, float]) -> "Key":
        """The key that follows from these values, which are known only to two decimals."""
        first = min((cell.kind for cell in values), key=self.exact.order.__getitem__)
        bands = {cell: Band.around(value, HALF_A_HUNDREDTH) for cell, value in values.items()}
        return Key(self.exact.variant(first, pins=values), self.bands.variant(first, pins=bands), self)

    @cached_property
    def habits(self) -> HabitSheet:
        habits = self.parent.habits.like(self.exact) if self.parent else HabitSheet(self.problem)
        habits.bands = self.bands
        return habits

    def bands_of(self, cell: Cell) -> list[Band]:
        """The worst that rounding can do: one band, or one for each way to break a tie."""
        if cell not in self._bands:
            self._bands[cell] = self.bands.ranges(cell)
        return self._bands[cell]

    def ranges(self, cell: Cell) -> Sequence[Band]:
        """What people's rounding gives, before the tolerance is added."""
        if cell not in self._ranges:
            bands = self.bands_of(cell)
            is_narrow = len(bands) == 1 and bands[0].width <= NARROW + EPSILON
            self._ranges[cell] = (
                bands if is_narrow else as_bands(self.habits.values_of(cell), self.exact[cell], _GAP)
            )
        return self._ranges[cell]

    def contest(self, cell: Cell) -> Contest:
        """Who may be named in a cell that is answered with names, as people round."""
        assert cell.kind.choice
        at_worst = self.bands.contest(cell)
        return cell.kind.choice.contest(_Usual(self), *cell.names) if at_worst.outlook.in_doubt else at_worst

    def convention(self, cell: Cell) -> str | None:
        """A sentence on what is unusual about this cell, if anything is."""
        if cell.kind.choice and len(in_doubt := self.contest(cell).outlook.in_doubt) > 1:
            return f"{listed(in_doubt)} tie, or nearly, so any choice among them is right."
        return cell.kind.convention(self.exact, *cell.names)

    def catalogue(self, cell: Cell, certified_only: bool = False) -> tuple[Mistake, ...]:
        return self.problem.family.mistakes_for(self.exact.method, cell.kind, certified_only)

    def rivals(self, cell: Cell) -> Sequence[Mistake]:
        """The mistakes that must not pass for the answer: this step's, also where made in an earlier one."""
        own = {mistake.id for mistake in self.catalogue(cell, certified_only=True)}
        return [mistake for mistake in self.catalogue(cell) if mistake.id in own]

    def _making(self, sheet: AnySheet, mistake: Mistake) -> AnySheet:
        """The sheet under a mistake. With many questions it is kept, or each would redo the steps before."""
        if (made := self._made.get((type(sheet), mistake))) is None:
            made = sheet.making(mistake)
            if self.parent and sheet.parent is not None and made.first_changed < sheet.first_changed:
                # Up to the first pinned answer, the mistake does here just what it does on the parent key.
                made.parent = self.parent._making(sheet.parent, mistake)
                made.first_changed = sheet.first_changed
            if len(self.problem.ask) > _MANY_QUESTIONS:
                self._made[type(sheet), mistake] = made
        return made

    def mistaken(self, cell: Cell, among: Iterable[Mistake] | None = None) -> list[tuple[Mistake, Any]]:
        """Each mistake that changes this cell, with the value that it gives. The likeliest come first."""
        made = []
        for mistake in self.catalogue(cell) if among is None else among:
            if (cell, mistake) not in self._mistaken:
                self._mistaken[cell, mistake] = self._making(self.exact, mistake)[cell]
            value = self._mistaken[cell, mistake]
            if value is not None and not same_answer(value, self.exact[cell]):
                made.append((mistake, value))
        return made

    def mistaken_bands(self, cell: Cell, mistake: Mistake) -> list[Band]:
        """What rounding can make of a mistake: one band, or one for each way to break a tie."""
        # A near tie can be broken on the bands so that the mistake cannot be made at all.
        bands = self._making(self.bands, mistake).ranges(cell)
        return bands or [Band.around(self._making(self.exact, mistake)[cell])]

    def mistaken_habits(self, cell: Cell, mistake: Mistake) -> Values:
        if (cell, mistake) not in self._mistaken_habits:
            habits = self._making(self.habits, mistake)
            habits.bands = self._making(self.bands, mistake)
            self._mistaken_habits[cell, mistake] = habits.values_of(cell)
        return self._mistaken_habits[cell, mistake]


class _Usual(BandSheet):
    """Each number as the range that people's rounding gives it."""

    def __init__(self, key: Key) -> None:
        super().__init__(key.problem)
        self.key = key

    def work_out(self, cell: Cell) -> Any:
        if cell.kind.choice or cell.kind.given or cell in self.key.bands.pins:
            return self.key.bands[cell]
        return reduce(Band.joined, self.key.ranges(cell))


def same_answer(a: Any, b: Any) -> Any:
    """Names may come in any order. Arrays of numbers give an array."""
    return set(a) == set(b) if isinstance(a, tuple) else abs(a - b) <= EPSILON


key_of = remembered(Key.of)
