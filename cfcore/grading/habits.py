"""The sheet as a few hundred careful people would work it, each rounding in a way of their own.

Interval arithmetic gives the worst that rounding can do. On short vectors, nobody's rounding does that.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.grading.ranges import BandSheet
from cfcore.recommender import arithmetic
from cfcore.sheet.band import HALF_A_HUNDREDTH, Band
from cfcore.sheet.cell import Cell
from cfcore.sheet.contest import Contest
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.steps import on_the_page

Values = NDArray[np.float64]
"""One for each habit. The first is exact."""
Winners = dict[tuple[str, ...], NDArray[np.bool_]]
"""Each set of a contest's winners, and the habits that come to it."""

# How finely a habit keeps a number: to two decimals, to three, or whole.
_TWO, _THREE, _ALL = 1e2, 1e3, 1e12
_PRODUCT, _QUOTIENT, _ROOT, _SUM = range(4)
"""The sorts of step that may be rounded. After these, each kind of cell is a sort."""
_SORTS, _PATTERNS = 48, 31

_NOTHING, _FITTED, _EVERYTHING = range(3)
"""What a habit copies from the page. The rest is worked out again, but few can redo what was fitted."""

_PLAIN = [
    (named, steps, copies)
    for copies in (_NOTHING, _FITTED, _EVERYTHING)
    for named, steps in ((_ALL, _ALL), (_TWO, _ALL), (_THREE, _ALL), (_TWO, _TWO), (_THREE, _THREE))
]
"""The habits that nearly everybody has: the precision of named values and of the steps between them, and
what is copied."""
PLAIN = len(_PLAIN)
_STEADY, _ERRATIC = 243, 131
"""A steady habit treats each sort of step in one way. An erratic one decides afresh at every step."""
_ROUNDING = PLAIN + _STEADY + _ERRATIC
_CUTTING = [at for at, (named, _, _) in enumerate(_PLAIN) if named == _TWO]
"""These plain habits come again after the rest, dropping the third decimal instead of rounding it."""
_LARGE_FIELD = 12
_ODD_SHARE = 0.03
"""At each end of a range, the habits whose roundings all happened to go one way. They count as freaks."""


def _drawn_habits() -> tuple[Values, NDArray[np.int_], Values]:
    """By sort of step, pattern and habit, the precision; then what each copies, and where halves go."""
    random, count = np.random.RandomState(0), _ROUNDING  # its stream never changes
    precisions = random.choice([_TWO, _THREE, _ALL], (_SORTS, _PATTERNS, count))
    precisions[:, :, : PLAIN + _STEADY] = precisions[:, :1, : PLAIN + _STEADY]
    copies = random.choice([_NOTHING, _FITTED, _EVERYTHING, _EVERYTHING], count)
    halves = random.choice([0.5 - 1e-6, 0.5 + 1e-6], count)
    for habit, (named, steps, copying) in enumerate(_PLAIN):
        precisions[:, :, habit], precisions[: _SUM + 1, :, habit] = named, steps
        copies[habit], halves[habit] = copying, 0.5 + 1e-6
    # Indexing, unlike `take`, would scatter each row of habits across memory.
    return precisions.take(_EVERY, axis=2), copies[_EVERY], np.append(halves, [1e-6] * len(_CUTTING))


_EVERY = np.array([*range(_ROUNDING), *_CUTTING])
_PRECISIONS, _COPIES, _HALVES = _drawn_habits()
_CHANCES = np.random.RandomState(1).random_sample((_PATTERNS, _ROUNDING)).take(_EVERY, axis=1)
"""From 0 to 1, by pattern and habit."""
_COPY_FITTED, _COPY_ALL = _COPIES >= _FITTED, _COPIES == _EVERYTHING


def _to(precision: Values | float, values: Values, halves: Values = _HALVES) -> Values:
    """Most of the habits' time goes here, so it works in place."""
    units = np.abs(values) * precision
    units += halves
    units = np.floor(units, units)
    units /= precision
    return np.copysign(units, values, units)


def _as_printed(exact: float) -> Values | float:
    """A page rounds its numbers, even for someone who cuts their own short. Only a half goes both ways."""
    is_half = abs(abs(exact) * _TWO % 1 - 0.5) < 1e-5
    return _to(_TWO, np.asarray(exact), _HALVES[_EVERY]) if is_half else round(exact * _TWO) / _TWO


class Worked:
    """A number, as each habit gets it."""

    __slots__ = ("_square", "values")

    def __init__(self, values: Any) -> None:
        self.values: Values = values
        self._square: Worked | None = None

    def rounded(self, sort: int) -> Worked:
        # The pattern follows from the number, so that a verdict never depends on what was asked before.
        pattern = int(abs(self.values.item(0)) * 1e6) % _PATTERNS
        return Worked(_to(_PRECISIONS[sort % _SORTS, pattern], self.values))

    def __float__(self) -> float:
        return float(self.values[0])

    def __add__(self, other: Worked | float) -> Worked:
        return Worked(self.values + _values(other))

    __radd__ = __add__

    def __sub__(self, other: Worked | float) -> Worked:
        return Worked(self.values - _values(other))

    def __rsub__(self, other: float) -> Worked:
        return Worked(other - self.values)

    def __neg__(self) -> Worked:
        return Worked(-self.values)

    def __abs__(self) -> Worked:
        return Worked(np.abs(self.values))

    def __mul__(self, other: Worked | float) -> Worked:
        return Worked(self.values * _values(other)).rounded(_PRODUCT)

    __rmul__ = __mul__

    def __pow__(self, power: int) -> Worked:
        if power != 2:
            return Worked(self.values**power).rounded(_PRODUCT)
        # Kept, since a value is squared again for every row that its own is compared with.
        self._square = self._square or self * self
        return self._square

    def __truediv__(self, other: Worked | float) -> Worked:
        top, bottom = self.rounded(_SUM), as_worked(other).rounded(_SUM)
        return Worked(arithmetic.ratio(top.values, bottom.values)).rounded(_QUOTIENT)

    def __rtruediv__(self, other: float) -> Worked:
        return as_worked(other) / self

    def sqrt(self) -> Worked:
        return Worked(np.sqrt(np.maximum(self.rounded(_SUM).values, 0))).rounded(_ROOT)

    def clip(self, low: float, high: float) -> Worked:
        return Worked(np.minimum(np.maximum(self.values, low), high))

    def at_least(self, threshold: float, then: float, otherwise: float) -> Worked:
        return Worked(arithmetic.at_least(self.values, threshold, then, otherwise))

    def if_zero(self, then: Worked, otherwise: Worked) -> Worked:
        return Worked(arithmetic.if_zero(self.values, _values(then), _values(otherwise)))


def _values(number: Worked | float) -> Values | float:
    return number.values if isinstance(number, Worked) else number


def as_worked(number: Worked | float) -> Worked:
    return number if isinstance(number, Worked) else Worked(np.full(len(_HALVES), float(number)))


class HabitSheet(Sheet):
    bands: BandSheet | None = None
    """The same sheet in bands, if it is to hand."""

    def like(self, exact: Sheet) -> HabitSheet:
        """The same changes to this sheet as that one has to its own parent."""
        assert exact.parent is not None
        sheet = HabitSheet(self.problem)
        sheet.parent, sheet.first_changed, sheet.unchanged = self, exact.first_changed, exact.unchanged
        sheet.method, sheet.swapped = exact.method, exact.swapped
        sheet.pins = {cell: self._held(cell, answer) for cell, answer in exact.pins.items()}
        return sheet

    def _held(self, cell: Cell, answer: Any) -> Any:
        """Whoever typed a rounded answer may have gone on from it, or from the digits in their calculator."""
        if cell.kind.choice:
            return answer
        own = self._not_copied(cell)
        unseen = (2 * _CHANCES[int(abs(answer) * 100) % _PATTERNS] - 1) * HALF_A_HUNDREDTH
        unseen[:PLAIN] = 0
        held = np.where(np.abs(own - answer) <= HALF_A_HUNDREDTH, own, answer + unseen)
        return Worked(np.append(answer, np.where(_COPY_ALL, answer, held)[1:]))

    def contenders(self, choice: Cell, names: list[str]) -> list[str]:
        """Habits are dear, and bands rule out most of a large field. Cutting short strays twice as far."""
        if len(names) <= _LARGE_FIELD or self.bands is None or choice.kind in self.swapped:
            return names
        return self.bands.contest(choice).within_reach

    def number(self, value: float) -> Worked:
        return as_worked(value)

    def may_be_zero(self, number: Worked) -> bool:
        return bool((np.abs(_values(number)) <= arithmetic.EPSILON).any())

    def work_out(self, cell: Cell) -> Any:
        result = self._by_hand(cell)
        if result is None or cell.kind.choice or not (cell.kind.printed_as or cell in self._on_the_page):
            return result
        copies = _COPY_FITTED if cell.kind.printed_as else _COPY_ALL
        return Worked(np.where(copies, _as_printed(result.values.item(0)), result.values))

    def values_of(self, cell: Cell) -> Values:
        """What each habit of rounding gives."""
        return self._not_copied(cell)[:_ROUNDING]

    def cut_short(self, cell: Cell) -> Values:
        """What each habit of cutting numbers short gives."""
        return self._not_copied(cell)[_ROUNDING:]

    def _not_copied(self, cell: Cell) -> Values:
        """What each habit gives when it has to work the cell out, and cannot copy it."""
        if self.parent is not None and self.inherits(cell):
            return self.parent._not_copied(cell)
        result = self._by_hand(cell) if cell in self._on_the_page else self[cell]
        return np.empty(0) if result is None else result.values

    @cached_property
    def _on_the_page(self) -> frozenset[Cell]:
        return on_the_page(self.problem)

    def _by_hand(self, cell: Cell) -> Any:
        kind = cell.kind
        result = self._with_own_choices(cell) if kind.rests_on else super().work_out(cell)
        if result is None or kind.given or kind.choice:
            return result
        low, high, rule = kind.range(self.problem)
        worked = as_worked(result).rounded(_SUM + 1 + self.order[kind])
        return worked.clip(low, high) if rule and low <= float(worked) <= high else worked

    def _with_own_choices(self, cell: Cell) -> Worked | None:
        """Each habit chooses by its own rounded numbers, and breaks an exact tie in a way of its own."""
        assert cell.kind.rests_on
        choice = cell.kind.rests_on(self, *cell.names)
        result = super().work_out(cell)
        if result is None or choice in self.pins or choice.kind in self.swapped:
            return result  # type: ignore[no-any-return]
        values = as_worked(result).values
        for winners, habits in self._choices(choice).items():
            if set(winners) != set(self[choice]) and (other := self._choosing(choice, winners, cell)):
                values = np.where(habits, other.values, values)
        return Worked(values)

    def _choosing(self, choice: Cell, winners: tuple[str, ...], cell: Cell) -> Any:
        return self.variant(choice.kind, pins={choice: winners})._by_hand(cell)

    def _choices(self, choice: Cell) -> Winners:
        """A mistake in a later step leaves the choices as they were."""
        if self.parent is not None and self.order[choice.kind] < self.first_changed:
            return self.parent._choices(choice)
        if choice not in self._winners:
            assert choice.kind.choice
            self._winners[choice] = _winners_of(choice.kind.choice.contest(self, *choice.names))
        return self._winners[choice]

    @cached_property
    def _winners(self) -> dict[Cell, Winners]:
        return {}


def _winners_of(contest: Contest) -> Winners:
    if contest.takes_all or not contest.strengths:
        return {}
    names = np.array(list(contest.strengths), object)
    strengths = np.array([as_worked(strength).values for strength in contest.strengths.values()])
    jitter = _CHANCES[np.arange(len(names)) % _PATTERNS] * 100 * arithmetic.EPSILON
    jitter[:, 0] = -np.arange(len(names)) * arithmetic.EPSILON  # the exact habit takes the earlier name
    strongest = np.argsort(-(strengths + jitter), axis=0)[: contest.places]
    chosen = np.zeros(strengths.shape, bool)
    np.put_along_axis(chosen, strongest, True, axis=0)
    if contest.positive_only:
        chosen &= strengths > arithmetic.EPSILON
    # As one string of bytes for each habit, since NumPy is slow to find distinct columns.
    packed = np.ascontiguousarray(chosen.T).view(f"S{len(names)}").ravel()
    _, firsts, which = np.unique(packed, return_index=True, return_inverse=True)
    return {tuple(names[chosen[:, first]]): which == at for at, first in enumerate(firsts)}


def gives(values: Values, answer: float, within: float = HALF_A_HUNDREDTH) -> bool:
    """Whether any of these habits would type this answer."""
    return bool((np.abs(values - answer) <= within + arithmetic.EPSILON).any())


def as_bands(values: Values, exact: float, gap: float) -> Sequence[Band]:
    """The stretches that these values cover, split wherever two are further apart than the gap."""
    ordered, bands = np.sort(values), []
    for run in np.split(ordered, np.flatnonzero(np.diff(ordered) > gap) + 1):
        odd = int(len(run) * _ODD_SHARE)
        plain = values[:PLAIN][(run[0] <= values[:PLAIN]) & (values[:PLAIN] <= run[-1])]
        usual = np.append(run[[odd, -1 - odd]], plain)
        bands.append(Band(exact, float(usual.min()), float(usual.max())).maybe_rounded())
    return bands
