"""Ranges and ties, against calculations that share nothing with the engine."""

import json
import math
import random
from itertools import combinations, product
from pathlib import Path

import pytest

import cfcore
from cfcore.families.neighbourhood.neighbours import NEIGHBOURS
from cfcore.grading.habits import HabitSheet
from cfcore.grading.key import Key, key_of
from cfcore.sheet.band import Band
from cfcore.sheet.contest import Contest
from tests.students import honest_habits
from tests.students.census import mistaken_trials
from tests.students.neighbourhood import Student
from tests.students.neighbourhood.awkward import every_cell

LECTURE = cfcore.example("neighbourhood")
PUBLISHED = json.loads((Path(__file__).parents[1] / "cases/published.json").read_text())


def status(cell, text, problem=LECTURE):
    return cfcore.grade(problem, {cell: text})[cell].status


def every_rounded_cosine(a, b):
    """Of two rows once centred, with the values, terms, roots and their product each rounded or not."""
    for places in product((2, 3, 9), repeat=4):
        x, y = ([round(r - round(sum(row) / len(row), places[0]), 9) for r in row] for row in (a, b))
        dot, xx, yy = (
            sum(round(p * q, places[1]) for p, q in zip(*pair, strict=True))
            for pair in ((x, y), (x, x), (y, y))
        )
        yield dot / round(round(math.sqrt(xx), places[2]) * round(math.sqrt(yy), places[2]), places[3])


@pytest.mark.parametrize("seed", range(25))
def test_a_range_holds_every_way_of_rounding_and_little_else(seed):
    generator = random.Random(seed)
    a, b = ([1, 5, *(generator.randint(1, 5) for _ in range(4))] for _ in "ab")
    generator.shuffle(b)
    data = {"format": 1, "method": "centred-cosine", "items": ["A", "B"], "users": list("UVWXYZ")}
    problem = cfcore.Problem.from_dict(data | {"ratings": [a, b], "ask": ["sim(A,B)"]})
    ways = [max(-1, min(1, way)) for way in every_rounded_cosine(a, b)]
    (accepted,) = key_of(problem).ranges(problem.asked[0])
    assert min(ways) - 0.02 <= accepted.low <= min(ways) + 1e-6
    assert max(ways) - 1e-6 <= accepted.high <= max(ways) + 0.02


@pytest.mark.parametrize("positive_only", [False, True])
def test_a_choice_is_allowed_just_when_some_strengths_in_the_bands_make_it(positive_only):
    generator = random.Random(positive_only)
    for _ in range(150):
        lows = {name: generator.randint(-2, 3) for name in "ABCD"}
        ends = {name: (low, low + generator.choice([0, 0, 1, 2])) for name, low in lows.items()}
        places, possible = generator.randint(1, 4), set()
        for strengths in product(*(range(low, high + 1) for low, high in ends.values())):
            standing = {n: s for n, s in zip(ends, strengths, strict=True) if s > 0 or not positive_only}
            for chosen in combinations(standing, min(places, len(standing))):
                if all(standing[c] >= s for c in chosen for n, s in standing.items() if n not in chosen):
                    possible.add(frozenset(chosen))
        contest = Contest(
            {name: Band(low, low, high) for name, (low, high) in ends.items()}, places, "", positive_only
        )
        everything = (frozenset(names) for size in range(5) for names in combinations("ABCD", size))
        assert set(filter(contest.allows, everything)) == possible == set(map(frozenset, contest.choices()))


@pytest.mark.parametrize(
    ("cell", "text", "expected"),
    [
        ("sim(M2,M5)", "0.48", "correct"),
        ("sim(M2,M5)", "0.47", "imprecise"),
        ("sim(M2,M5)", "0.51", "correct"),
        ("sim(M2,M5)", "0.63", "imprecise"),
        ("sim(M2,M5)", "0.68", "wrong"),
        ("predict(U3,M4)", "2.35", "correct"),
        ("predict(U3,M4)", "2.41", "wrong"),
        ("bias(M1)", "0.72", "correct"),
        ("rmse(test)", "0.54", "correct"),
        ("rmse(test)", "0.585", "wrong"),
    ],
)
def test_the_three_zones_on_chiangs_matrix(cell, text, expected):
    assert status(cell, text) == expected


def test_the_lab_asks_for_the_books_own_prediction_and_names_dividing_by_the_count():
    assert "predict(U3,M4)" in LECTURE.ask
    assert cfcore.grade(LECTURE, {"predict(U3,M4)": "2.41"})["predict(U3,M4)"].mistake == "divide-by-count"


def test_a_plain_average_for_a_bias_is_asked_for_more_and_its_working_or_digits_decide():
    assert status("bias(M1)", "0.73") == "imprecise"
    assert status("bias(M1)", "0.733") == status("bias(M1)", "22/5 - 3.67 = 0.73") == "wrong"


def test_right_working_settles_an_answer_that_the_number_leaves_in_doubt():
    working = Student(LECTURE.to_dict()).written("sim(M2,M5)")
    assert (status("sim(M2,M5)", "0.52"), status("sim(M2,M5)", f"{working} = 0.52")) == (
        "imprecise",
        "correct",
    )


@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: case["name"])
def test_on_published_matrices_honest_work_is_never_wrong_and_a_mistake_never_right_by_itself(case):
    problem = cfcore.Problem.from_dict(case["problem"])
    data = problem.to_dict()
    cells = [cell for cell in every_cell(Student(data).paper) if cell.startswith(("sim", "bias", "rmse"))]
    students = [Student(data, habit) for habit in honest_habits(erratic=6)]
    for cell in dict.fromkeys([*problem.ask, *cells]):
        honest = [student.work(cell) for student in students]
        for student, value in zip(students, honest, strict=True):
            assert status(cell, student.write(value), problem) != "wrong", (cell, student.habit)
        for trial in mistaken_trials(data | {"ask": [cell]}) if isinstance(honest[0], float) else ():
            if status(cell, trial.typed, problem) == "correct":
                assert min(abs(float(trial.typed) - value) for value in honest) < 0.01, trial


@pytest.mark.parametrize("method", ["neighbourhood", "centred-cosine"])
@pytest.mark.parametrize("density", [0.3, 0.8])
def test_no_habit_chooses_a_neighbour_whom_the_bands_of_a_large_field_rule_out(method, density):
    draw, names = random.Random(density), range(20)
    ratings = [[draw.randint(1, 5) if draw.random() < density else None for _ in names] for _ in names]
    fields = {"items": [f"M{n}" for n in names], "users": [f"U{n}" for n in names], "ratings": ratings}
    problem = cfcore.Problem.from_dict({"format": 1, "method": method, "ask": ["sim(M0,M1)"], **fields})
    key, whole_field, ruled_out = Key.of(problem), HabitSheet(problem), 0
    for item in problem.items:
        choice = NEIGHBOURS(item)
        contenders = set(choice.kind.choice.contest(key.habits, item).strengths)
        assert set().union(*whole_field._choices(choice)) <= contenders
        assert key.habits[choice] == key.exact[choice]
        ruled_out += len(names) - 1 - len(contenders)
    assert ruled_out > len(names)
