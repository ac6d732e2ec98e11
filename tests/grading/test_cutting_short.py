"""Some people drop the third decimal at every step, instead of rounding it."""

import math

import pytest

import cfcore
from cfcore.labs.generator import generate_set
from tests.students import Habit, students_of


class Cutting(Habit):
    def rounded(self, number, places=None):
        return math.trunc(round(number * 100, 7)) / 100


@pytest.mark.parametrize("lab", ["neighbourhood", "latent-factors", "gradient-descent"])
def test_cutting_every_step_short_is_at_worst_asked_for_more_digits(lab):
    statuses = set()
    for problem in generate_set(lab, 25, "cut"):
        data = problem.to_dict()
        answers = students_of(data).Student(data, Cutting("always", copies_biases=True)).answers()
        statuses |= {verdict.status for verdict in cfcore.grade(problem, answers).values()}
    assert statuses == {"correct", "imprecise"}
