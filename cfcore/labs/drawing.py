"""Random matrices of the right shape. Whether one makes a good problem is for the certificate to say."""

from collections.abc import Callable
from itertools import combinations
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.labs.asking import centres_columns
from cfcore.labs.blocks import Block, places
from cfcore.labs.options import Recipe
from cfcore.labs.problem import Problem
from cfcore.recommender.method import Method


def steps_of(scale: tuple[float, float]) -> list[float]:
    """The ratings that can be given."""
    low, high = scale
    step = 1 if low % 1 == high % 1 == 0 else min(0.5, high - low)
    return [float(low + step * n) for n in range(int((high - low) / step) + 1)]


def draw_outline(recipe: Recipe, items: tuple[str, ...], users: tuple[str, ...], random: Random) -> Problem:
    """Who rated what, with 0 for each rating, and the new user's profile."""
    rows = [[0.0 if at in row else None for at in range(recipe.shape[1])] for row in _pattern(recipe, random)]
    by_item = rows if recipe.method.between == "items" else zip(*rows, strict=True)
    profile = {items[at]: 1 for at in sorted(random.sample(range(len(items)), recipe.likes))}
    if recipe.difficulty == "hard" and recipe.likes > 2:
        profile[random.choice(list(profile))] = -1
    return Problem(recipe.method, items, users, tuple(map(tuple, by_item)), recipe.scale, profile)


def _pattern(recipe: Recipe, random: Random) -> list[list[int]]:
    """The rated columns of each row. Rows are equally full, so that every problem takes the same work."""
    rows, columns = recipe.shape
    each, extra = divmod(recipe.ratings, rows)
    sizes = [each + (row < extra) for row in range(rows)]
    random.shuffle(sizes)
    pattern = [random.sample(range(columns), size) for size in sizes]
    counts = [sum(column in row for row in pattern) for column in range(columns)]
    while min(counts) < min(2, recipe.ratings // columns):
        emptiest, fullest = counts.index(min(counts)), counts.index(max(counts))
        row = random.choice([row for row in pattern if fullest in row and emptiest not in row])
        row[row.index(fullest)] = emptiest
        counts[emptiest] += 1
        counts[fullest] -= 1
    return pattern


def draw_block(outline: Problem, size: int, friendly: bool, random: np.random.Generator) -> Block:
    """Up to `size` ways to fill an outline."""
    method, where, steps = outline.method, np.array(places(outline)), np.array(steps_of(outline.scale))
    if not friendly:
        return _any_ratings(steps, len(where), size, random)
    if _solves_least_squares(method):
        return _with_whole_biases(where, steps, size, random)
    lines = independent_parts(outline, friendly)
    is_friendly = _whole_norm if method.values == "raw" else _whole_mean
    block = np.empty((len(where), size))
    for line in np.unique(lines):
        candidates = _any_ratings(steps, (lines == line).sum(), 2048, random)
        block[lines == line] = _resampled(candidates, is_friendly, size, random)
    return block


def independent_parts(outline: Problem, friendly: bool) -> NDArray[np.intp]:
    """Numbers the places. Those with the same number must change together for the matrix to stay friendly."""
    method, where = outline.method, np.array(places(outline))
    if not friendly:
        return np.arange(len(where))
    if _solves_least_squares(method):
        return np.zeros(len(where), dtype=np.intp)
    return where[:, int((method.between == "users") != centres_columns(method))]


def _solves_least_squares(method: Method) -> bool:
    return method.values == "residual" and method.baseline == "least-squares" and not method.ridge


def _any_ratings(steps: Block, count: int, size: int, random: np.random.Generator) -> Block:
    return steps[0] + (steps[1] - steps[0]) * random.integers(len(steps), size=(count, size), dtype=np.int16)


def _whole_norm(line: Block) -> Any:
    return np.sqrt((line**2).sum(axis=0)) % 1 == 0


def _whole_mean(line: Block) -> Any:
    return line.sum(axis=0) % len(line) == 0


def _resampled(
    candidates: Block, keep: Callable[[Block], Any], size: int, random: np.random.Generator
) -> Block:
    kept = keep(candidates)
    return random.choice(candidates[:, kept] if kept.any() else candidates, size, axis=1)


def _with_whole_biases(where: Any, steps: Block, size: int, random: np.random.Generator) -> Block:
    """Work backwards, from whole biases and residuals that the least squares will find again."""
    items, users = where.T
    users = users + items.max() + 1

    def balanced(biases: Block) -> Any:
        # They leave the mean alone, and no shift from users to items makes them shorter.
        shift = biases[: users.min()].sum(axis=0) - biases[users.min() :].sum(axis=0)
        return (shift == 0) & ((biases[items] + biases[users]).sum(axis=0) == 0) & biases.any(axis=0)

    biases = _resampled(random.choice([-1.0, 0, 0, 0, 0, 1], (users.max() + 1, 2048)), balanced, size, random)
    block: Block = steps[len(steps) // 2] + biases[items] + biases[users]
    # +1 and −1 at the corners of a rectangle cancel along every row and column.
    at = {(item, user): place for place, (item, user) in enumerate(zip(items, users, strict=True))}
    corners = [
        [at[a, u], at[b, v], at[a, v], at[b, u]]
        for a, b in combinations(np.unique(items), 2)
        for u, v in combinations([u for u in np.unique(users) if (a, u) in at and (b, u) in at], 2)
    ]
    lanes, signs = np.arange(size), np.array([[1], [1], [-1], [-1]])
    for _ in range(len(where) if corners else 0):
        chosen = np.array(corners)[random.integers(len(corners), size=size)].T
        moved = block[chosen, lanes] + signs * random.choice([-1, 1], size)
        on_scale = ((moved >= steps[0]) & (moved <= steps[-1])).all(axis=0)
        block[chosen[:, on_scale], lanes[on_scale]] = moved[:, on_scale]
    return block[:, ((block >= steps[0]) & (block <= steps[-1])).all(axis=0)]
