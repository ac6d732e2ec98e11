"""The lecture's arithmetic (Chiang, Networked Life, chapter 4), written once.

Each formula takes plain numbers, NumPy blocks, intervals or printable expressions alike.
"""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore.recommender.arithmetic import added, at_least, clip, if_zero, ratio, sqrt

Number: TypeAlias = Any
Vector: TypeAlias = Sequence[Number] | NDArray[Any]


def total(terms: Iterable[Number]) -> Number:
    if isinstance(terms, np.ndarray):
        return terms.sum(axis=0)
    return added(list(terms))


def mean(values: Vector) -> Number:
    return ratio(total(values), len(values))


def binarised(rating: Number, likes_from: float) -> Number:
    """+1 for a like, and −1 for a dislike."""
    return at_least(rating, likes_from, 1.0, -1.0)


def thresholded(rating: Number, likes_from: float) -> Number:
    """1 for a like, and 0 for any other rating."""
    return at_least(rating, likes_from, 1.0, 0.0)


def bias(leftovers: Vector, ridge: float = 0) -> Number:
    """b_u, given r_ui − r̄ − b_i for each rating: one row of the least squares' normal equations."""
    return ratio(total(leftovers), len(leftovers) + ridge)


def baseline(mean: Number, user_bias: Number, item_bias: Number) -> Number:
    """r̂_ui = r̄ + b_u + b_i (step 1)."""
    return mean + user_bias + item_bias


def residual(rating: Number, baseline: Number) -> Number:
    """r̃_ui = r_ui − r̂_ui (step 2)."""
    return rating - baseline


def dot(a: Vector, b: Vector) -> Number:
    return total([x * y for x, y in zip(a, b, strict=True)])


def norm(a: Vector) -> Number:
    return sqrt(total([x**2 for x in a]))


def cosine(dot: Number, norm_a: Number, norm_b: Number) -> Number:
    """d_ij (step 3). A vector of length 0 has no angle, and its cosine counts as 0."""
    return ratio(dot, norm_a * norm_b)


def shrunk(similarity: Number, co_raters: Number, shrink: float) -> Number:
    """Trust a similarity less when few ratings stand behind it."""
    return similarity * ratio(co_raters - 1, co_raters - 1 + shrink) if shrink else similarity


def strength(similarity: Number, rank: str) -> Number:
    """What neighbours are ranked by (step 4): an opposite movie says as much as a similar one."""
    return abs(similarity) if rank == "absolute" else similarity


def weighted_mean(weighted_sum: Number, total_weight: Number, damping: float = 0) -> Number:
    """Σ d·r / Σ|d| (step 5)."""
    # The numerator keeps signs so that an opposite movie pushes the other way;
    # the denominator drops them so that weights cannot cancel.
    return ratio(weighted_sum, total_weight + damping if damping else total_weight)


def prediction(centre: Number, average: Number, total_weight: Number, combine: str) -> Number:
    """r̂ᴺ_ui = r̂_ui + Σ d·r̃ / Σ|d| (step 5), given the centre r̂_ui and the neighbours' weighted mean.

    Combine "mean" averages raw ratings instead. Where no neighbour has any weight, the centre stands.
    """
    return if_zero(total_weight, centre, centre + average if combine == "offset" else average)


def on_scale(rating: Number, scale: tuple[float, float]) -> Number:
    return clip(rating, *scale)


def mean_square(errors: Vector) -> Number:
    return mean(errors**2 if isinstance(errors, np.ndarray) else [error**2 for error in errors])


def mean_size(errors: Vector) -> Number:
    """The mean absolute error, or MAE."""
    return mean(abs(errors) if isinstance(errors, np.ndarray) else [abs(error) for error in errors])


def rmse(errors: Vector) -> Number:
    """The root of the mean squared error, which the Netflix Prize was scored by."""
    return sqrt(mean_square(errors))
