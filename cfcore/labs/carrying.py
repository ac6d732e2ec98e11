"""Credit carried forward: the sheet again, with the student's own earlier answers pinned."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from cfcore.grading.band import HALF_A_HUNDREDTH, Band
from cfcore.labs.cells import STAGE, Cell
from cfcore.labs.key import Answer, Key
from cfcore.labs.problem import Problem
from cfcore.labs.steps import given_cells


def possible_range(problem: Problem, cell: Cell) -> tuple[float, float]:
    """Where any value of this kind lies, however it was worked out."""
    low, high = problem.scale
    span, anything = high - low, float("inf")
    match cell[0]:
        case "sim":
            return -1, 1
        case "mean" | "pair_mean":
            # Blanks counted as zeros pull a mean below the scale, and that is a slip like any other.
            return min(low, 0), max(high, 0)
        case "bias" | "residual":
            return -span, span
        case "baseline" | "predict" if problem.method.combine != "sum":
            return low - span, high + span
        case "score":
            return -len(problem.items), len(problem.items)
        case "norm" | "count" | "denominator" | "mse" | "baseline_mse":
            return 0, anything
    return -anything, anything


def usable(problem: Problem, answers: Mapping[Cell, Answer]) -> dict[Cell, Answer]:
    """Leave out what is impossible, and what would make the rest of the lab no work at all."""
    by_kind: dict[str, list[Answer]] = {}
    for cell, answer in answers.items():
        by_kind.setdefault(cell[0], []).append(answer)

    def carries(cell: Cell, answer: Answer) -> bool:
        if isinstance(answer, tuple):
            return cell[0] == "neighbours" and bool(answer) and cell[1] not in answer
        alike = by_kind[cell[0]]
        if len(set(alike)) == 1 and (answer == 0 or (len(alike) > 1 and answer in (1, -1))):
            return False
        low, high = possible_range(problem, cell)
        return low <= answer <= high

    return {cell: answer for cell, answer in answers.items() if carries(cell, answer)}


class _Pins(dict[Cell, Any]):
    """Notes which of the student's answers a cell draws on."""

    def __init__(self, pins: Mapping[Cell, Any], used: list[Cell]) -> None:
        super().__init__(pins)
        self.used = used

    def __getitem__(self, cell: Cell) -> Any:
        self.used.append(cell)
        return super().__getitem__(cell)


def own_keys(
    key: Key, cell: Cell, answers: Mapping[Cell, Answer], wrong: Collection[Cell]
) -> Iterator[tuple[Key, list[Cell]]]:
    """Keys that follow from the student's earlier answers, each with a list that fills with those it uses.

    A student may go on from the numbers that the page prints, or work those out again from their own.
    """
    earlier = {other: answer for other, answer in answers.items() if STAGE[other[0]] < STAGE[cell[0]]}
    if not earlier:
        return
    first = min((other[0] for other in earlier), key=STAGE.__getitem__)
    on_the_page = given_cells(key.exact.problem).union(key.exact.problem.asked)
    has_slipped = any(other in wrong for other in earlier)
    pins = {
        other: _as_pin(answer, None if has_slipped else key.bands[other]) for other, answer in earlier.items()
    }
    for printed in [on_the_page, frozenset()] if has_slipped else [on_the_page]:
        used: list[Cell] = []
        exact, bands = key.exact.variant(first), key.bands.variant(first)
        exact.pins = _Pins(earlier, used)
        bands.pins = _Pins(pins, used)
        exact.unchanged = bands.unchanged = printed - {cell, *earlier}
        yield Key(exact, bands), used


def _as_pin(answer: Answer, honest: Band | None) -> Any:
    if isinstance(answer, tuple):
        return answer
    # The calculator may still have held the digits that were not typed,
    held = Band.around(answer, HALF_A_HUNDREDTH)
    if honest is None or not honest.meets(held):
        return held
    # but after right working only these ones, and any more room would let mistakes through.
    return Band.around(answer).joined(honest.clip(held.low, held.high))
