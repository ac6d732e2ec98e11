"""Random matrices of the right shape. Whether one makes a good problem is for the certificate to say."""

import math
from collections.abc import Callable
from random import Random

from cfcore.labs.options import Recipe
from cfcore.labs.problem import Problem

Rows = list[list[float | None]]
"""A row for each thing that the method compares."""

_TRIES = 60


def steps_of(scale: tuple[float, float]) -> list[float]:
    """The ratings that can be given."""
    low, high = scale
    step = 1 if low % 1 == high % 1 == 0 else 0.5
    return [low + step * n for n in range(int((high - low) / step) + 1)]


def draw(recipe: Recipe, items: tuple[str, ...], users: tuple[str, ...], random: Random) -> Problem:
    """Ratings and a profile, with nothing asked yet."""
    rows = _ratings(recipe, _pattern(recipe, random), random)
    by_item = rows if recipe.method.between == "items" else _transposed(rows)
    liked = sorted(random.sample(range(len(items)), recipe.likes))
    profile = {items[at]: 1 for at in liked}
    if recipe.difficulty == "hard" and recipe.likes > 2:
        profile[items[random.choice(liked)]] = -1
    return Problem(recipe.method, items, users, tuple(map(tuple, by_item)), recipe.scale, profile)


def _transposed(rows: Rows) -> Rows:
    return [list(column) for column in zip(*rows, strict=True)]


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


def _ratings(recipe: Recipe, pattern: list[list[int]], random: Random) -> Rows:
    method, steps, columns = recipe.method, steps_of(recipe.scale), recipe.shape[1]
    rows: Rows = [[random.choice(steps) if at in row else None for at in range(columns)] for row in pattern]
    if recipe.difficulty != "easy":
        return rows
    if method.values == "raw":
        return [_redrawn(row, _whole_norm, steps, random) for row in rows]
    if method.values in ("item-centred", "user-centred") and method.values[:4] != method.between[:4]:
        return _transposed([_redrawn(column, _whole_mean, steps, random) for column in _transposed(rows)])
    return [_redrawn(row, _whole_mean, steps, random) for row in rows]


def _whole_norm(ratings: list[float]) -> bool:
    return math.sqrt(sum(rating**2 for rating in ratings)) % 1 == 0


def _whole_mean(ratings: list[float]) -> bool:
    return sum(ratings) % len(ratings) == 0


def _redrawn(
    line: list[float | None], friendly: Callable[[list[float]], bool], steps: list[float], random: Random
) -> list[float | None]:
    ratings = [rating for rating in line if rating is not None]
    for _ in range(_TRIES * len(steps)):
        if friendly(ratings) and (len(ratings) == 1 or min(ratings) < max(ratings)):
            break
        ratings = random.choices(steps, k=len(ratings))
    return [None if rating is None else ratings.pop() for rating in line]
