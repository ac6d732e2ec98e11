"""Drafts of a neighbourhood problem.

Few random matrices pass. So draw the blanks, plan what to ask, fill in the ratings in hundreds of ways at
once, and examine alone only those that survive.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

import numpy as np

from cfcore.families.neighbourhood.conventions import ignores_stars
from cfcore.families.neighbourhood.generating.breeding import survivors
from cfcore.families.neighbourhood.generating.choosing import Chooser
from cfcore.families.neighbourhood.generating.conditions import Conditions, of_blanks
from cfcore.families.neighbourhood.generating.drawing import draw_outline
from cfcore.families.neighbourhood.generating.planning import Plan, draw_plan
from cfcore.families.neighbourhood.generating.recipe import recipe_for
from cfcore.families.neighbourhood.generating.refusal import refusal
from cfcore.families.neighbourhood.problem import Problem, Sheet
from cfcore.labs.certificate import passed
from cfcore.labs.options import Drawing, Options
from cfcore.labs.titles import labels
from cfcore.recommender.method import MethodSpec

WORK_ALLOWED = 700_000
"""For each problem. Counted in ratings handled, not in seconds, so that a slow machine gives the same one."""
_COST_OF_A_BLOCK, _COST_OF_A_MATRIX = 28, 15
"""In units of drawing one pattern of blanks."""
_OVERHEAD = 20
"""Any of those costs as much again as this many more ratings would."""
_EXAMINED_ALONE = 4
"""Of a generation's survivors. They are close kin, so where these fail the rest will too."""


class Search(Drawing):
    def __init__(self, method: MethodSpec, options: Options, random: Random) -> None:
        self.method, self.options, self.recipe = method, options, recipe_for(method, options)
        self.asked_range, self.wanted = self.recipe.asked_range, Counter(self.recipe.kinds)
        self.random = random
        # Names have a stream of their own, so that they leave the numbers as they are.
        self.naming = Random(random.getrandbits(64))
        self.arrays = np.random.default_rng(random.getrandbits(64))
        self.work = 0
        self._spares: Iterable[Conditions] = ()

    def drafts(self, setbacks: Counter[str]) -> Iterator[Conditions]:
        recipe = self.recipe
        items, users = labels(recipe.items, recipe.users, recipe.labels, self.naming)
        while self.work * (recipe.ratings + _OVERHEAD) < WORK_ALLOWED:
            # Where the blanks fix the similarities, planning already examines them.
            self.work += _COST_OF_A_MATRIX if recipe.method.values == "rated" else 1
            outline = draw_outline(recipe, items, users, self.random)
            plan = draw_plan(outline, self.wanted, self.random)
            if not (plan and passed(of_blanks(outline, plan.cells))):
                continue
            for matrix in self._matrices(outline, plan, setbacks):
                self.work += _COST_OF_A_MATRIX
                if draft := self._completed(plan, matrix):
                    yield draft
                else:
                    setbacks["cells"] += 1

    def spares(self) -> Iterable[Conditions]:
        return self._spares

    def refusal(self, setbacks: Counter[str]) -> tuple[str, list[str]]:
        return refusal(self.method, self.options, setbacks)

    def _completed(self, plan: Plan, matrix: Conditions) -> Conditions | None:
        return Chooser(matrix, self.wanted, self.random).completed(plan.cells)

    def _matrices(self, outline: Problem, plan: Plan, setbacks: Counter[str]) -> Iterator[Conditions]:
        """The examiner of each matrix that is worth a closer look."""
        if ignores_stars(outline.method):
            yield Conditions(Sheet(outline), cautious=True)
            return
        tried: set[bytes] = set()
        friendly = self.recipe.difficulty == "easy"
        generations = survivors(outline, plan, friendly, self.arrays, setbacks)
        for bred, (examiner, _, hopeful) in enumerate(generations):
            self.work += _COST_OF_A_BLOCK
            new = (matrix for matrix in hopeful if examiner.block[:, matrix].tobytes() not in tried)
            # Bred matrices share most of their ratings, and friendly ones of an outline about half.
            unrelated = () if bred or friendly else map(examiner.alone, new)
            self._spares = filter(None, (self._completed(plan, matrix) for matrix in unrelated))
            for matrix in islice(new, _EXAMINED_ALONE):
                tried.add(examiner.block[:, matrix].tobytes())
                yield examiner.alone(matrix)
