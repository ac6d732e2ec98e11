"""Which earlier answers carry credit forward, and what is said when one does not."""

import json
import random
from pathlib import Path

import pytest

import cfcore
from cfcore.families.neighbourhood.similarities import every_similarity
from cfcore.grading.carrying import own_keys
from cfcore.grading.key import Key
from cfcore.labs.generator import generate_set
from cfcore.sheet.sheet import Sheet, as_value
from tests.families.neighbourhood.test_any_method import draw
from tests.students import Habit
from tests.students.neighbourhood import Student
from tests.students.neighbourhood.awkward import SHAPES, every_cell
from tests.students.trials import mistaken_answers

HANDOUT = cfcore.example("item-cosine")
CENTRED = cfcore.example("centred-cosine")
LECTURE = cfcore.example("neighbourhood")


@pytest.mark.parametrize("lab", ["centred-cosine", "user-pearson"])
def test_neighbours_without_the_rating_earn_no_prediction(lab):
    for problem in generate_set(lab, 15, "no work"):
        chosen = next(name for name in problem.ask if name.startswith("neighbours"))
        row, column = chosen[11:-1].split(",")
        predict = "predict({},{})".format(*problem.user_and_item(row, column))
        (mean,) = cfcore.solve(problem, [f"mean({row})"]).values()
        lacking = [other for other in problem.rows if other != row and other not in problem.rated[column]]
        for names in ("none", row, *lacking):
            marked = cfcore.grade(problem, {chosen: names, predict: f"{mean:.2f}"})[predict]
            alone = cfcore.grade(problem, {predict: f"{mean:.2f}"})[predict]
            assert marked.earns_mark == alone.earns_mark
            assert marked.earns_mark or marked.status == "imprecise" or chosen in marked.message


@pytest.mark.parametrize(
    "earlier",
    [
        {"neighbours(M1,U5)": "M3"},
        {"neighbours(M1,U5)": "M3, M2"},
        {"sim(M1,M3)": "0.5", "sim(M1,M6)": "0", "neighbours(M1,U5)": "M3, M6"},
    ],
)
def test_one_neighbour_whose_rating_is_only_copied_earns_nothing(earlier):
    marked = cfcore.grade(CENTRED, {"predict(U5,M1)": "2.00"}, earlier=earlier)["predict(U5,M1)"]
    assert marked.status == "wrong" and "nothing to work out" in marked.message


@pytest.mark.parametrize(("similarity", "score"), [("2.10", "2.87"), ("3.72", "4.49"), ("22", "22.77")])
def test_a_named_mistake_carries_though_no_cosine_has_its_value(similarity, score):
    marked = cfcore.grade(HANDOUT, {"sim(M1,M3)": similarity, "sim(M1,M5)": "0.77", "score(M1)": score})
    assert marked["sim(M1,M3)"].mistake and marked["score(M1)"].status == "carried"


@pytest.mark.parametrize("lab", ["item-cosine", "centred-cosine", "user-pearson", "neighbourhood"])
def test_every_named_mistake_in_a_number_costs_marks_once(lab):
    problem = cfcore.generate(lab, 11)
    for trial in mistaken_answers(problem.to_dict()):
        if isinstance(cfcore.solve(problem)[trial.cell], float):
            answers = Student(problem.to_dict(), Habit("end"), {trial.cell: float(trial.typed)}).answers()
            lost = {cell: v.message for cell, v in cfcore.grade(problem, answers).items() if not v.earns_mark}
            assert [cell for cell in lost if "nothing to work out" not in lost[cell]] == [trial.cell], trial


def test_an_answer_that_does_not_carry_is_named_as_the_cause():
    marked = cfcore.grade(HANDOUT, {"sim(M1,M3)": "2.5", "sim(M1,M5)": "0.77", "score(M1)": "3.27"})
    assert (marked["score(M1)"].status, marked["score(M1)"].mistake) == ("wrong", None)
    assert "sim(M1,M3)" in marked["score(M1)"].message


def biases(shift, asked):
    problem = cfcore.Problem.from_dict(LECTURE.to_dict() | {"ask": [*asked, "baseline(U4,M5)"]})
    shifts = {name: shift if "U" in name else -shift for name in asked}
    return problem, {
        name: f"{value + shifts.get(name, 0):.2f}" for name, value in cfcore.solve(problem).items()
    }


EVERY_BIAS = [f"bias({name})" for name in LECTURE.users + LECTURE.items]


@pytest.mark.parametrize("shift", [0, 0.5, -0.03, -3.667])
def test_any_least_squares_solution_is_right_when_no_bias_is_printed(shift):
    problem, answers = biases(shift, EVERY_BIAS)
    assert {verdict.status for verdict in cfcore.grade(problem, answers).values()} == {"correct"}
    marked = cfcore.grade(problem, answers | {"bias(U1)": "9.87"})
    assert [name for name in marked if marked[name].status != "correct"] == ["bias(U1)"]


def test_one_printed_bias_leaves_one_solution():
    problem, answers = biases(0.5, EVERY_BIAS[1:])
    assert {cfcore.grade(problem, answers)[name].status for name in EVERY_BIAS[1:]} == {"wrong"}


def test_a_free_bias_alone_earns_nothing_and_costs_nothing():
    problem, _ = biases(0, EVERY_BIAS)
    assert cfcore.grade(problem, {"bias(U1)": "9.87"})["bias(U1)"].status == "imprecise"


def test_a_mistake_that_a_tie_makes_impossible_breaks_nothing():
    data = json.loads((Path(__file__).parents[1] / "cases/grader-crash.json").read_text())
    marked = cfcore.grade(cfcore.Problem.from_dict(data), {"mean(M5)": "0.97", "score(M3)": "-0.08"})
    assert marked["mean(M5)"].status == "wrong" and marked["score(M3)"].message


def anything(right, problem, generator):
    if not isinstance(right, float):
        names = problem.items if isinstance(right, str) else problem.rows
        return (
            ", ".join(generator.sample(names, 1 if isinstance(right, str) else generator.randrange(3)))
            or "none"
        )
    near = right + generator.uniform(-0.3, 0.3)
    return f"{generator.choice([near, near, generator.uniform(-6, 6), 0, 1, -right, 1e9]):.2f}"


@pytest.mark.parametrize("shape", SHAPES)
def test_random_answers_to_awkward_problems_all_get_a_verdict(shape):
    for seed in range(40):
        problem, generator = draw(shape, seed), random.Random(seed)
        cells = every_cell(Student(problem.to_dict()).paper)
        key = cfcore.solve(problem, [*problem.ask, *generator.sample(cells, 6)])
        answers = {cell: anything(right, problem, generator) for cell, right in key.items()}
        for verdict in cfcore.grade(problem, answers).values():
            assert verdict.status != "blank" and verdict.message, (seed, answers)


@pytest.mark.parametrize("lab", ["item-cosine", "user-pearson", "neighbourhood", "gradient-descent"])
def test_a_verdict_does_not_depend_on_what_was_marked_with_it(lab):
    """The cells of a step share their carried keys, and each must name only the slips that it rests on."""
    problem = cfcore.generate(lab, 2, difficulty="hard")
    statuses = set()
    for slipped in (cell for cell in problem.asked if not cell.kind.choice):
        sheet = Sheet(problem)
        sheet.pins = {slipped: round(Sheet(problem)[slipped] * 0.6 + 0.05, 2)}
        answers = {cell.name: as_value(cell, sheet[cell]) for cell in problem.asked}
        together = cfcore.grade(problem, answers)
        for name, answer in answers.items():
            assert cfcore.grade(problem, {name: answer}, earlier=answers)[name] == together[name]
            statuses.add(together[name].status)
    assert statuses >= {"correct", "carried", "wrong"}


def test_a_mistake_gives_the_same_whether_or_not_its_early_steps_are_shared_with_the_right_key():
    problem = LECTURE.asking([*LECTURE.asked, *every_similarity(LECTURE)])
    slips = dict.fromkeys(every_similarity(problem)[:3], 0.31)
    predictions = [cell for cell in problem.asked if cell.kind.name == "predict"]
    for own in own_keys(Key.of(problem), problem.stage(predictions[0]), slips, slips):
        for cell in predictions:
            made = own.mistaken(cell)
            assert any(mistake.changes == "baseline" for mistake in own.catalogue(cell)) and made
            for mistake, value in made:
                assert value == own.exact.making(mistake)[cell]
                alone = own.habits.making(mistake).values_of(cell)
                assert list(own.mistaken_habits(cell, mistake)) == list(alone)
