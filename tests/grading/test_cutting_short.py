"""Some people drop the third decimal at every step, instead of rounding it."""

import json
import math
from pathlib import Path

import pytest

import cfcore
from cfcore.labs.generator import generate_set
from tests.students import Habit, students_of


class Cutting(Habit):
    def rounded(self, number, places=None):
        return math.trunc(round(number * 100, 7)) / 100


def statuses_of(problem):
    data = problem.to_dict()
    answers = students_of(data).Student(data, Cutting("always", copies_biases=True)).answers()
    return {verdict.status for verdict in cfcore.grade(problem, answers).values()}


@pytest.mark.parametrize("lab", ["neighbourhood", "latent-factors", "gradient-descent"])
def test_cutting_every_step_short_is_never_marked_wrong(lab):
    for problem in generate_set(lab, 25, "cut"):
        assert statuses_of(problem) <= {"correct", "imprecise"}


# About one problem in a hundred is like these.
@pytest.mark.parametrize("data", json.loads(Path(__file__).with_name("cut_short.json").read_text()))
def test_where_cutting_short_leaves_the_range_more_digits_are_asked_for(data):
    assert statuses_of(cfcore.Problem.from_dict(data)) == {"correct", "imprecise"}
