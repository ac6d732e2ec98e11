"""The sheet in which any step may have been rounded, and any tie broken either way."""

from collections.abc import Iterator
from functools import cached_property, reduce
from typing import Any

from cfcore.recommender.arithmetic import EPSILON
from cfcore.sheet.band import Band, as_band
from cfcore.sheet.cell import Cell
from cfcore.sheet.contest import Contest
from cfcore.sheet.sheet import Sheet

MOST_TIED_CHOICES = 64
"""Past this many, anything between the lowest and the highest result is accepted."""


class BandSheet(Sheet):
    def number(self, value: float) -> Band:
        return Band(value, value, value)

    def may_be_zero(self, number: Band) -> bool:
        return as_band(number).holds(0)

    def work_out(self, cell: Cell) -> Any:
        kind, result = cell.kind, super().work_out(cell)
        if result is None or kind.given or kind.choice:
            return result
        band = as_band(result).maybe_rounded()
        low, high, rule = kind.range(self.problem)
        if rule and low - EPSILON <= band.value <= high + EPSILON:
            band = band.clip(low, high)
        if kind.rests_on:
            return reduce(Band.joined, self._with_each(cell, self._extreme_choices(cell)), band)
        return band

    def contest(self, cell: Cell) -> Contest:
        """Who may be named in a cell that is answered with names."""
        if self.parent is not None and self.order[cell.kind] < self.first_changed:
            return self.parent.contest(cell)
        if cell not in self._contests:
            assert cell.kind.choice
            self._contests[cell] = cell.kind.choice.contest(self, *cell.names)
        return self._contests[cell]

    @cached_property
    def _contests(self) -> dict[Cell, Contest]:
        return {}

    def ranges(self, cell: Cell) -> list[Band]:
        """The values of a numeric cell: one band, or one for each way to break a tie."""
        by_contest = cell.kind.rests_on and self._choice_under(cell).kind not in self.swapped
        contest = self._open_contest(cell) if by_contest else None
        if contest and not contest.few_choices(1) and contest.few_choices(MOST_TIED_CHOICES):
            return self._with_each(cell, contest.choices())
        return [self[cell]] if self[cell] else []

    def _choice_under(self, cell: Cell) -> Cell:
        assert cell.kind.rests_on
        return cell.kind.rests_on(self, *cell.names)

    def _open_contest(self, cell: Cell) -> Contest | None:
        choice = self._choice_under(cell)
        return None if choice in self.pins else self.contest(choice)

    def _with_each(self, cell: Cell, winners: Iterator[tuple[str, ...]]) -> list[Band]:
        choice = self._choice_under(cell)
        bands = (self.variant(choice.kind, pins={choice: names})[cell] for names in winners)
        return [band for band in bands if band is not None]  # a mistake may be impossible under some choices

    def _extreme_choices(self, cell: Cell) -> Iterator[tuple[str, ...]]:
        """The ways to break a tie that push the result lowest and highest."""
        contest = self._open_contest(cell)
        if contest is None or not contest.outlook.in_doubt:
            return
        certain, in_doubt, sizes = contest.outlook
        pulls = cell.kind.pulls(self, in_doubt, *cell.names)
        pulling = sorted((name for name in in_doubt if name in pulls), key=pulls.__getitem__)
        idle = len(in_doubt) - len(pulling)  # each of these fills a place and adds nothing
        for size in range(max(0, sizes[0] - idle), min(len(pulling), sizes[-1]) + 1):
            yield (*certain, *pulling[:size])
            if 0 < size < len(pulling):
                yield (*certain, *pulling[-size:])
