"""The biases of a small matrix (lecture, step 1)."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from cfcore.labs.problem import Problem


def bias_system(problem: Problem) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A and c of ‖Ab − c‖²: a row for each training rating, a column for each user and then each item."""
    pairs, at, first_item = problem.pairs("train"), problem.position, len(problem.users)
    ones = np.zeros((len(pairs), first_item + len(problem.items)))
    rows = np.arange(len(pairs))
    ones[rows, [at[user] for user, _ in pairs]] = 1
    ones[rows, [first_item + at[item] for _, item in pairs]] = 1
    ratings = np.array([problem.rated[user][item] for user, item in pairs])
    return ones, ratings - ratings.mean()


@lru_cache(maxsize=64)
def fitted_biases(problem: Problem) -> dict[str, float]:
    """Users' biases can all rise if items' fall, so of the many solutions take the shortest."""
    ones, offsets = bias_system(problem)
    normal = ones.T @ ones + problem.method.ridge * np.eye(ones.shape[1])
    biases = np.linalg.lstsq(normal, ones.T @ offsets, rcond=1e-11)[0]
    return dict(zip(problem.users + problem.items, biases.tolist(), strict=True))
