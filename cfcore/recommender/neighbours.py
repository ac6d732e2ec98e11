"""Choosing neighbours for many predictions at once (lecture, step 4)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.matrix import Array, Sparse, row_sizes

BATCH = 2**17
"""Candidates handled at once."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The neighbours of several targets, as flat arrays in the order of their targets."""

    targets: Array
    """The row that each prediction is for."""
    owner: Array
    """For each neighbour, the position of its prediction in `targets`."""
    row: Array
    similarity: Array
    value: Array
    """What the neighbour contributes: its rating, that less its centre, or a like."""

    def total(self, terms: Array) -> Array:
        """Σ over each target's neighbours."""
        return np.bincount(self.owner, terms, minlength=len(self.targets)).astype(float, copy=False)


def strongest(d: Array, count: int | None, rank: str) -> tuple[Array, Array]:
    """Row and column of the `count` best entries in each row of d. NaN is barred; a tie goes to the first."""
    strength, width = formulas.strength(d, rank), d.shape[1]
    floor = EPSILON if rank == "positive" else -2.0
    if count is None or count >= width:
        return _row_and_column(np.flatnonzero(strength > floor), width)
    # Equal similarities may differ in their last digits.
    tie = max(EPSILON, 4 * float(np.finfo(d.dtype).eps))
    ranked = np.fmax(strength, floor, order="C")
    ranked.sort()  # quicker than partitioning, which is slowed by the many entries at the floor
    cut_off = ranked[:, width - count]
    rows, columns = _row_and_column(
        np.flatnonzero(strength > np.maximum(cut_off - tie, floor)[:, None]), width
    )
    surplus = np.bincount(rows, minlength=len(d)) - count
    if surplus.max() <= 0:
        return rows, columns
    tied = np.flatnonzero(strength[rows, columns] <= (cut_off + tie)[rows])
    later_ties = np.searchsorted(rows[tied], rows[tied], "right") - np.arange(len(tied)) - 1
    dropped = tied[later_ties < surplus[rows[tied]]]
    return np.delete(rows, dropped), np.delete(columns, dropped)


def _row_and_column(cells: Array, width: int) -> tuple[Array, Array]:
    rows = cells // max(width, 1)
    return rows, cells - rows * width


def chosen_once(block: Array, count: int, rank: str) -> Array:
    """Pool "all": each target's neighbours among every row, whoever has rated them, padded with −1."""
    chosen = np.full((len(block), min(count, block.shape[1])), -1, np.int32)
    height = max(1, BATCH // block.shape[1])
    for start in range(0, len(block), height):
        owner, row = strongest(block[start : start + height], count, rank)
        chosen[start + owner, np.arange(len(owner)) - np.searchsorted(owner, owner)] = row
    return chosen


def only_the_best(block: Array, chosen: Array, count: int, rank: str) -> Array:
    """The block with all barred but the best `count` of the neighbours already chosen."""
    d = np.take_along_axis(block, chosen, axis=1)
    owner, place = strongest(d, count, rank)
    kept = np.full_like(block, np.nan)
    kept[owner, chosen[owner, place]] = d[owner, place]
    return kept


class Candidates:
    """For each column, the rows that have a rating in it: pool "rated".

    Columns of like length are stacked, and padded with a row past the last, which a block bars.
    """

    def __init__(self, values: Sparse) -> None:
        by_column = values.T.tocsr()
        self.values: Array = by_column.data
        self.starts: Array = by_column.indptr
        sizes = row_sizes(by_column)
        self._stack_of = (4 * np.log2(sizes + 24)).astype(np.uint8)
        self._place = np.empty(len(sizes), np.intp)
        self._stacks: dict[int, Array] = {}
        for stack in np.unique(self._stack_of):
            columns = np.flatnonzero(self._stack_of == stack)
            self._place[columns] = np.arange(len(columns))
            real = np.arange(sizes[columns].max()) < sizes[columns, None]
            self._stacks[stack] = np.full(real.shape, values.shape[0], np.int32)
            self._stacks[stack][real] = by_column[columns].indices

    def batches(self, columns: Array) -> Iterator[tuple[Array, Array]]:
        """Some positions in `columns`, and the candidates of each."""
        stack_of = self._stack_of[columns]
        order = np.argsort(stack_of, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(stack_of[order])) + 1):
            stack = self._stacks[stack_of[members[0]]]
            height = max(1, BATCH // stack.shape[1])
            for start in range(0, len(members), height):
                batch = members[start : start + height]
                yield batch, stack.take(self._place[columns[batch]], axis=0)
