"""Choosing neighbours for many predictions at once (lecture, step 4)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cfcore.recommender import formulas
from cfcore.recommender.arithmetic import EPSILON
from cfcore.recommender.matrix import Array, Sparse, row_sizes

BATCH = 2**18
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


def strongest(d: Array, eligible: Array, count: int | None, rank: str) -> tuple[Array, Array]:
    """Row and column of the `count` best eligible entries in each row of d. A tie goes to the first."""
    width = d.shape[1]
    strength = np.where(eligible, formulas.strength(d, rank), -np.inf)
    # Equal similarities may differ in their last digits.
    tie = max(EPSILON, 4 * float(np.finfo(d.dtype).eps))
    floor = EPSILON if rank == "positive" else -2.0
    if count is None or count >= width:
        return np.divmod(np.flatnonzero(strength > floor), max(width, 1))
    cut_off = np.partition(strength, width - count, axis=1)[:, width - count]
    found = np.flatnonzero(strength > np.maximum(cut_off - tie, floor)[:, None])
    rows, columns = np.divmod(found, width)
    tied = strength.ravel()[found] <= (cut_off + tie)[rows]
    ties = np.bincount(rows[tied], minlength=len(d))
    places_left = count - (np.bincount(rows, minlength=len(d)) - ties)
    kept = ~tied | (np.cumsum(tied) <= (np.cumsum(ties) - ties + places_left)[rows])
    return rows[kept], columns[kept]


def chosen_once(targets: Array, block: Array, count: int, rank: str) -> Array:
    """Pool "all": which of every row are each target's neighbours, whoever has rated them."""
    chosen = np.zeros(block.shape, bool)
    height = max(1, BATCH // block.shape[1])
    for start in range(0, len(block), height):
        part = slice(start, start + height)
        others = np.arange(block.shape[1]) != targets[part, None]
        chosen[part][strongest(block[part], others, count, rank)] = True
    return chosen


class Candidates:
    """For each column, the rows that have a rating in it: pool "rated"."""

    def __init__(self, values: Sparse) -> None:
        by_column = values.T.tocsr()
        self.values: Array = by_column.data
        self.starts: Array = by_column.indptr
        self.sizes = row_sizes(by_column)
        self._rows = np.pad(by_column.indices, (0, self.sizes.max()))

    def batches(self, columns: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Positions in `columns`, their candidates padded to one width, and which of those are real.

        Columns of like size go together, so that little is padding.
        """
        order = np.argsort(self.sizes[columns], kind="stable")
        sizes = self.sizes[columns[order]]
        start = 0
        while start < len(order):
            widest = int(sizes[start] * 1.25) + 4
            end = min(int(np.searchsorted(sizes, widest, "right")), start + max(1, BATCH // widest))
            width = int(sizes[end - 1])
            rows = sliding_window_view(self._rows, width)[self.starts[columns[order[start:end]]]]
            yield order[start:end], rows, np.arange(width, dtype=sizes.dtype) < sizes[start:end, None]
            start = end
