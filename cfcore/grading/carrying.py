"""Credit carried forward: the sheet again, with the student's own earlier answers pinned."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Self, TypeVar

from cfcore.grading.key import Answer, Key
from cfcore.grading.ranges import BandSheet
from cfcore.sheet.band import HALF_A_HUNDREDTH, Band
from cfcore.sheet.cell import Cell
from cfcore.sheet.mistake import Mistake
from cfcore.sheet.problem import Problem, Stage
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.steps import on_the_page

Result = TypeVar("Result")


def is_possible(problem: Problem, cell: Cell, answer: Answer) -> bool:
    """Whether slips in the arithmetic could lead to this answer."""
    if isinstance(answer, tuple):
        return not set(cell.names) & set(answer)
    low, high, _ = cell.kind.range(problem)
    return low <= answer <= high


def is_filler(cell: Cell, answers: Mapping[Cell, Answer]) -> bool:
    """Whether its step was filled with zeros, or with ones, which would make the rest no work at all."""
    alike = [answer for other, answer in answers.items() if other.kind is cell.kind]
    return len(set(alike)) == 1 and (alike[0] == 0 or (len(alike) > 1 and alike[0] in (1, -1)))


def own_keys(
    key: Key, stage: Stage, earlier: Mapping[Cell, Answer], wrong: Collection[Cell]
) -> list["OwnKey"]:
    """The keys of one stage that follow from the student's earlier answers.

    A student may go on from the numbers that the page prints, or work those out again from their own.
    """
    if not earlier:
        return []
    problem = key.problem
    printed = {cell for cell in on_the_page(problem) if problem.stage(cell) < stage and cell not in earlier}
    if any(cell in wrong for cell in earlier):
        pins = {cell: _as_pin(answer, None) for cell, answer in earlier.items()}
        return [OwnKey(key, earlier, pins, printed), OwnKey(key, earlier, pins, ())]
    pins = {cell: _as_pin(answer, key.bands[cell]) for cell, answer in earlier.items()}
    return [OwnKey(key, earlier, pins, printed)]


class OwnKey(Key):
    """A key with answers pinned, which can tell on which of them a verdict rests."""

    def __init__(
        self, key: Key, answers: Mapping[Cell, Answer], pins: Mapping[Cell, Any], copied: Collection[Cell]
    ) -> None:
        """`pins` are the answers as bands. The `copied` cells keep their right values."""
        self._trail = _Trail(answers)
        self._used: dict[Cell, int] = {}
        exact, bands = _TracingSheet(key.problem), _TracingBands(key.problem)
        for sheet, right, own in ((exact, key.exact, answers), (bands, key.bands, pins)):
            sheet.parent, sheet.pins, sheet.trail = right, {**right.pins, **own}, self._trail
            sheet.first_changed, sheet.unchanged = min(right.order[cell.kind] for cell in own), copied
        super().__init__(exact, bands, key)

    def rivals(self, cell: Cell) -> Sequence[Mistake]:
        """Only this step's. An earlier one's would redo what was copied, and differ for that alone."""
        return self.catalogue(cell, certified_only=True)

    def traced(self, cell: Cell, judge: Callable[[Key], Result]) -> tuple[Result, list[Cell]]:
        """What the judge finds of a cell under this key, and the answers that it drew on."""
        self._trail.used = self._used.get(cell, 0)
        found = judge(self)
        used = self._used[cell] = self._trail.used
        return found, [answered for answered, bit in self._trail.bits.items() if used & bit]


class _Trail:
    """The answers that the work in hand has drawn on. Each answer is one bit of `used`."""

    def __init__(self, answers: Iterable[Cell]) -> None:
        self.bits = {cell: 1 << at for at, cell in enumerate(answers)}
        self.used = 0


class _TracingSheet(Sheet):
    """Each value remembers the answers behind it, so that all the cells of a stage can share one sheet."""

    parent: Any
    trail: _Trail

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._traced: dict[Cell, tuple[Any, int]] = {}

    def variant(self, *args: Any, **changes: Any) -> Self:
        sheet = super().variant(*args, **changes)
        sheet.trail = self.trail
        return sheet

    def __getitem__(self, cell: Cell) -> Any:
        trail = self.trail
        if known := self._traced.get(cell):
            value, behind = known
            trail.used |= behind
            return value
        so_far, trail.used = trail.used, trail.bits.get(cell, 0)
        value = self.__missing__(cell)
        self._traced[cell] = value, trail.used
        trail.used |= so_far
        return value

    def each(self, cells: Iterable[Cell]) -> list[Any]:
        """The same in one call, since a large problem's vectors are most of all look-ups."""
        values, used = [], 0
        for cell in cells:
            value, behind = self._traced.get(cell) or (self[cell], 0)
            values.append(value)
            used |= behind
        self.trail.used |= used
        return values


class _TracingBands(_TracingSheet, BandSheet):
    pass


def _as_pin(answer: Answer, honest: Band | None) -> Any:
    if isinstance(answer, tuple):
        return answer
    # The calculator may still have held the digits that were not typed,
    held = Band.around(answer, HALF_A_HUNDREDTH)
    if honest is None or not honest.meets(held):
        return held
    # but after right working only these ones, and any more room would let mistakes through.
    return Band.around(answer).joined(honest.clip(held.low, held.high))
