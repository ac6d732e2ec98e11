"""The biases of a small matrix (lecture, step 1)."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.labs.problem import Pair, Problem


def bias_system(problem: Problem) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A and c of ‖Ab − c‖²: a row for each training rating, a column for each user and then each item."""
    pairs = problem.pairs("train")
    ratings = np.array([problem.rated[user][item] for user, item in pairs])
    return _ones(problem.users + problem.items, tuple(pairs)), ratings - ratings.mean(axis=0)


@lru_cache(maxsize=8)
def _ones(names: tuple[str, ...], pairs: tuple[Pair, ...]) -> NDArray[np.float64]:
    ones = np.zeros((len(pairs), len(names)))
    for side in zip(*pairs, strict=True):
        ones[np.arange(len(pairs)), [names.index(name) for name in side]] = 1
    return ones


@lru_cache(maxsize=8)
def _solver(names: tuple[str, ...], pairs: tuple[Pair, ...], ridge: float) -> NDArray[np.float64]:
    """Users' biases can all rise if items' fall, so of the many solutions take the shortest."""
    ones = _ones(names, pairs)
    normal = ones.T @ ones + ridge * np.eye(len(names))
    return np.asarray(np.linalg.lstsq(normal, ones.T, rcond=1e-11)[0])


def fitted_biases_of(problem: Problem) -> dict[str, Any]:
    """Ratings may be numbers or arrays of them."""
    names = problem.users + problem.items
    solver = _solver(names, tuple(problem.pairs("train")), problem.method.ridge)
    # Threads cost a product this small far more than they save, and einsum starts none.
    return dict(zip(names, np.einsum("ij,j...->i...", solver, bias_system(problem)[1]), strict=True))


@lru_cache(maxsize=64)
def fitted_biases(problem: Problem) -> dict[str, float]:
    return {name: float(bias) for name, bias in fitted_biases_of(problem).items()}
