"""The baseline predictor r̄ + b_u + b_i, fitted to sparse ratings."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cfcore.recommender import formulas
from cfcore.recommender.matrix import Array, Sparse, row_sizes, with_values
from cfcore.recommender.method import Method

MOST_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class Baseline:
    """Each array of biases ends in an extra 0, which is what position −1, an unknown id, finds."""

    mean: float
    item_biases: Array
    user_biases: Array

    @staticmethod
    def fit(ratings: Sparse, method: Method) -> "Baseline":
        mean = float(ratings.data.mean())
        centred = with_values(ratings, ratings.data - mean)
        sums = np.concatenate([centred.sum(axis=1), centred.sum(axis=0)])
        counts = np.concatenate([row_sizes(ratings), np.bincount(ratings.indices)])
        if method.baseline == "averages":
            biases = sums / counts
        else:
            rated = with_values(ratings, np.ones(ratings.nnz))
            biases = _smallest(_least_squares(rated, sums, counts + float(method.ridge)), rated)
        items, users = np.split(biases, [ratings.shape[0]])
        return Baseline(mean, np.append(items, 0), np.append(users, 0))

    def at(self, users: Array, items: Array) -> Array:
        return np.asarray(formulas.baseline(self.mean, self.user_biases[users], self.item_biases[items]))


def _least_squares(rated: Sparse, sums: Array, diagonal: Array) -> Array:
    """Solve the normal equations by conjugate gradients, for the items' biases and then the users'.

    SciPy's `cg` wakes BLAS's threads at every step, which then spin on the cores that serve other people.
    """
    items, by_user = rated.shape[0], rated.T
    biases, error, direction = np.zeros(len(sums)), sums.copy(), sums / diagonal
    size = (error * direction).sum()
    small_enough = max(1e-27 * size, 1e-25)
    for _ in range(MOST_STEPS):
        if size <= small_enough:
            break
        effect = diagonal * direction + np.concatenate(
            [rated @ direction[items:], by_user @ direction[:items]]
        )
        step = size / (direction * effect).sum()
        biases += step * direction
        error -= step * effect
        size, previous = (error**2 / diagonal).sum(), size
        direction = error / diagonal + size / previous * direction
    else:
        raise ValueError("These ratings are too thinly connected for plain least squares. Set method.ridge.")
    return biases


def _smallest(biases: Array, rated: Sparse) -> Array:
    """The solution of minimum norm.

    Raising every item and lowering every user of a connected group by the same amount changes no fit.
    """
    items, users = rated.shape
    starts = np.pad(rated.indptr, (0, users), mode="edge")
    links = sparse.csr_array((rated.data, rated.indices + items, starts), shape=(len(biases), len(biases)))
    _, group = connected_components(links, directed=False)
    side = np.repeat([1.0, -1.0], [items, users])
    shift = np.bincount(group, side * biases) / np.bincount(group)
    return np.asarray(biases - side * shift[group])
