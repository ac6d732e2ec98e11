"""A certificate speaks for the tolerance that the problem is marked at."""

from dataclasses import replace

import pytest

import cfcore
from cfcore.grading.key import key_of
from cfcore.labs.certificate import is_certified, weaknesses
from cfcore.labs.examples import LABS
from cfcore.labs.repair import nearest_certified


def accepted_mistakes(problem):
    key = key_of(problem)
    return [
        (cell.name, mistake.id)
        for cell in problem.asked
        if not cell.kind.choice
        for mistake, value in key.mistaken(cell, key.catalogue(cell, certified_only=True))
        if cfcore.grade(problem, {cell.name: f"{value:.2f}"})[cell.name].status != "wrong"
    ]


@pytest.mark.parametrize("lab", LABS)
def test_a_problem_is_certified_only_at_tolerances_that_let_no_mistake_pass(lab):
    drawn = cfcore.generate(lab, 1)
    problems = [replace(drawn, tolerance=tolerance) for tolerance in (0, 0.005, 0.01, 0.02, 0.04, 0.1, 1)]
    assert all(map(is_certified, problems[:3]))
    assert not any(accepted_mistakes(problem) for problem in problems if is_certified(problem))
    assert accepted_mistakes(problems[-1])
    assert any("with a tolerance of 1." in sentence for sentence in weaknesses(problems[-1]))


def test_a_repair_keeps_the_tolerance_and_is_fair_at_it():
    wide = replace(cfcore.example("item-cosine"), tolerance=0.06)
    mended = nearest_certified(wide)
    assert accepted_mistakes(wide) and not accepted_mistakes(mended)
    assert mended.tolerance == 0.06
