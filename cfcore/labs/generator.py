"""Certified random problems: draw a matrix, choose its cells, and keep it only if nothing is weak."""

import secrets
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from cfcore.labs.cells import Cell
from cfcore.labs.certificate import Examiner
from cfcore.labs.choosing import Chooser
from cfcore.labs.drawing import draw, steps_of
from cfcore.labs.options import Options, Recipe, recipe_for
from cfcore.labs.problem import Problem
from cfcore.labs.titles import invented_labels, plain_labels
from cfcore.recommender.method import MethodSpec

Seed = int | str | None
MOST_IN_A_SET = 10_000
HELD_OUT = 3


def generate(method: MethodSpec, seed: Seed = None, **options: Any) -> Problem:
    """A certified problem. The same seed and options give the same one; see Options for the keywords."""
    return next(generate_set(method, 1, seed, **options))


def generate_set(method: MethodSpec, count: int, seed: Seed = None, **options: Any) -> Iterator[Problem]:
    """Different problems of even difficulty. A longer set with the same seed begins with the shorter."""
    if type(count) is not int or not 1 <= count <= MOST_IN_A_SET:
        raise ValueError(f"count must be a whole number from 1 to {MOST_IN_A_SET:,}.")
    if not (seed is None or type(seed) is int or isinstance(seed, str)):
        raise ValueError("seed must be a whole number or text.")
    recipe = recipe_for(method, Options.of(**options))
    return islice(_problems(recipe, secrets.token_hex(8) if seed is None else str(seed)), count)


def _problems(recipe: Recipe, seed: str) -> Iterator[Problem]:
    random, naming = Random(seed), Random(f"{seed} labels")
    seen: set[Hashable] = set()
    while True:
        size = recipe.items, recipe.users
        labels = invented_labels(*size, naming) if recipe.labels == "titles" else plain_labels(*size)
        for _ in range(30000):
            problem = _completed(draw(recipe, *labels, random), recipe.kinds, random)
            if problem and (mark := _fingerprint(problem)) not in seen:
                seen.add(mark)
                yield problem
                break
        else:
            raise ValueError("No fair problem was found with these options. Raise users or lower asked.")


def _completed(draft: Problem, kinds: tuple[str, ...], random: Random) -> Problem | None:
    examiner = Examiner(draft)
    if any(examiner.of_matrix()):
        return None
    errors: list[Cell] = [(kind, "test") for kind in kinds if "rmse" in kind]
    for cells in Chooser(examiner, kinds, random).choices():
        problem = (_holding_out(draft, cells, random) if errors else draft).asking(cells + errors)
        if not any(Examiner(problem).weaknesses()):
            return problem
    return None


def _holding_out(draft: Problem, cells: list[Cell], random: Random) -> Problem:
    blanks = [(u, m) for m in draft.items for u in draft.users if draft.rating(u, m) is None]
    random.shuffle(blanks)
    pairs = list(dict.fromkeys([(c[1], c[2]) for c in cells if c[0] == "predict"] + blanks))[:HELD_OUT]
    ratings = [list(row) for row in draft.ratings]
    for user, item in pairs:
        ratings[draft.position[item]][draft.position[user]] = random.choice(steps_of(draft.scale))
    return replace(draft, ratings=tuple(map(tuple, ratings)), held_out=tuple(pairs))


def _fingerprint(problem: Problem) -> Hashable:
    """The same however the rows and columns are shuffled."""
    return tuple(
        tuple(sorted(tuple(sorted(problem.rated[name].values())) for name in names))
        for names in (problem.items, problem.users)
    )
