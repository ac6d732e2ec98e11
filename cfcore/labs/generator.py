"""Certified random problems.

Few random matrices pass. So draw the blanks, plan what to ask, fill in the ratings in hundreds
of ways at once, and examine alone only those that survive.
"""

import secrets
from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from cfcore.labs.certificate import failures
from cfcore.labs.generating.blocks import filled
from cfcore.labs.generating.choosing import Chooser
from cfcore.labs.generating.conditions import of_blanks, passed
from cfcore.labs.generating.drawing import draw_outline
from cfcore.labs.generating.planning import Plan, draw_plan
from cfcore.labs.generating.refusal import refusal
from cfcore.labs.generating.sifting import sift
from cfcore.labs.generating.titles import invented_labels, plain_labels
from cfcore.labs.options import Options, recipe_for
from cfcore.labs.problem import Problem
from cfcore.recommender.method import MethodSpec

Seed = int | str | None
MOST_IN_A_SET = 10_000

WORK_ALLOWED = 700_000
"""For each problem. Counted in ratings handled, not in seconds, so that a slow machine gives the same one."""
_COST_OF_A_BLOCK = 28
_COST_OF_A_MATRIX = 15
_EXAMINED_ALONE = 4


def generate(method: MethodSpec, seed: Seed = None, **options: Any) -> Problem:
    """A certified problem. The same seed and options give the same one; see Options for the keywords."""
    return next(generate_set(method, 1, seed, **options))


def generate_set(method: MethodSpec, count: int, seed: Seed = None, **options: Any) -> Iterator[Problem]:
    """Different problems of even difficulty. A longer set with the same seed begins with the shorter."""
    if type(count) is not int or not 1 <= count <= MOST_IN_A_SET:
        raise ValueError(f"count must be a whole number from 1 to {MOST_IN_A_SET:,}.")
    if not (seed is None or type(seed) is int or isinstance(seed, str)):
        raise ValueError("seed must be a whole number or text.")
    search = Search(method, Options.of(**options), secrets.token_hex(8) if seed is None else str(seed))
    return islice(iter(search.next_problem, None), count)


class Search:
    def __init__(self, method: MethodSpec, options: Options, seed: str) -> None:
        self.method, self.options, self.recipe = method, options, recipe_for(method, options)
        self.wanted = Counter(self.recipe.kinds)
        self.random = Random(seed.encode(errors="replace"))
        # Names have a stream of their own, so that they leave the numbers as they are.
        self.naming = Random(self.random.getrandbits(64))
        self.arrays = np.random.default_rng(self.random.getrandbits(64))
        self.seen: set[Hashable] = set()
        self.work = 0
        self.setbacks: Counter[str] = Counter()

    def next_problem(self) -> Problem:
        recipe, size = self.recipe, (self.recipe.items, self.recipe.users)
        labels = invented_labels(*size, self.naming) if recipe.labels == "titles" else plain_labels(*size)
        self.work, self.setbacks = 0, Counter()
        while self.work * (recipe.ratings + 20) < WORK_ALLOWED:
            self.work += 1
            outline = draw_outline(recipe, *labels, self.random)
            plan = draw_plan(outline, self.wanted, self.random)
            if plan and passed(of_blanks(outline, plan.cells)):
                for draft in self._drafts(outline, plan):
                    if problem := self._certified(draft, plan):
                        return problem
        raise ValueError(refusal(self.method, self.options, self.setbacks, len(self.seen)))

    def _drafts(self, outline: Problem, plan: Plan) -> Iterator[Problem]:
        tried: set[tuple[float, ...]] = set()
        for survivors, setbacks in sift(outline, plan, self.recipe.difficulty == "easy", self.arrays):
            self.work += _COST_OF_A_BLOCK
            self.setbacks.update(dict.fromkeys(setbacks, 1))
            new = (ratings for ratings in map(tuple, survivors.T) if ratings not in tried)
            for ratings in islice(new, _EXAMINED_ALONE):
                tried.add(ratings)
                yield filled(outline, map(float, ratings))

    def _certified(self, draft: Problem, plan: Plan) -> Problem | None:
        self.work += _COST_OF_A_MATRIX
        chooser = Chooser(draft, self.wanted, self.random)
        if (fingerprint := _fingerprint(draft)) in self.seen:
            self.setbacks["repeat"] += 1
        elif not (problem := chooser.completed(plan.cells)):
            self.setbacks["cells"] += 1
        elif failure := next(failures(problem, chooser.sheet), None):
            self.setbacks[failure.topic] += 1
        else:
            self.seen.add(fingerprint)
            return problem
        return None


def _fingerprint(problem: Problem) -> Hashable:
    """The same however the rows and columns are shuffled."""
    return tuple(
        tuple(sorted(tuple(sorted(problem.rated[name].values())) for name in names))
        for names in (problem.items, problem.users)
    )
