"""value(U,M), recommend(U) and mae. The contract suite and the exports' tests try them too."""

import json
from pathlib import Path

import pytest

import cfcore
from cfcore.explain import tutor
from cfcore.explain.hints import hint
from cfcore.explain.needs import needs
from cfcore.explain.worked import worked
from cfcore.grading.key import key_of
from cfcore.labs.certificate import is_certified
from cfcore.labs.repair import nearest_certified
from cfcore.sheet.steps import on_the_page, steps
from tests.students.neighbourhood import Student
from tests.students.trials import mistaken_answers

CASES = {c["name"]: c for c in json.loads((Path(__file__).parents[2] / "cases/families.json").read_text())}
LECTURE = cfcore.example("neighbourhood").to_dict()
METHODS = [
    *("item-cosine", "centred-cosine", "user-pearson", "neighbourhood", "damped", "jaccard"),
    {"values": "binarised"},
    {"preset": "jaccard", "values": "thresholded"},
]


def asking(*cells, **fields):
    return cfcore.Problem.from_dict(LECTURE | {"ask": list(cells)} | fields)


@pytest.mark.parametrize("name", ["centred-matrix", "best-for-a-user"])
def test_published_exercises(name):
    case = CASES[name]
    problem = cfcore.Problem.from_dict(case["problem"] | {"ask": list(case["answers"])})
    assert cfcore.solve(problem) == pytest.approx(case["answers"], abs=case["within"])
    verdicts = cfcore.grade(problem, {cell: str(answer) for cell, answer in case["answers"].items()})
    assert {verdict.status for verdict in verdicts.values()} == {"correct"}


@pytest.mark.parametrize("cell", ["value(U1,M2)", "recommend(U2)", "mae(test)", "mae(train)"])
@pytest.mark.parametrize("method", METHODS, ids=str)
def test_each_can_be_asked_alone_under_any_method(method, cell):
    problem = asking(cell, method=method)
    data, (asked,) = problem.to_dict(), problem.asked
    assert data["format"] == 2 and cfcore.Problem.from_dict(data) == problem
    assert cfcore.solve(problem)[cell] == pytest.approx(Student(data).work(cell))
    assert hint(problem, asked) and worked(problem, asked).lines and needs(problem, asked).tables
    printed = {other.name for other in on_the_page(problem) - set(problem.asked)}
    assert not any(name.startswith("value") for name in printed)
    assert not (cell.startswith("value") and cell.replace("value", "residual") in printed)
    sheet = key_of(problem).exact
    for step in steps(problem):
        if step.asked and (question := tutor.why(problem, step.topic)):
            assert "score" not in question.words and "lower RMSE" not in question.words
        if step.topic.pictures:
            step.topic.pictures(sheet, lambda cell: True, "")
    assert problem.family.ending(sheet, lambda cell: True, "") == []
    for trial in mistaken_answers(data):
        verdict = cfcore.grade(problem, {cell: trial.typed})[cell]
        assert verdict.status != "wrong" or verdict.mistake in trial.fair_names, trial


def test_a_wrong_prediction_carries_into_the_mae():
    problem = asking("predict(U3,M4)", "mae(test)")
    answers = Student(problem.to_dict(), slips={"predict(U3,M4)": 4.9}).answers()
    assert [verdict.status for verdict in cfcore.grade(problem, answers).values()] == ["wrong", "carried"]


def test_a_wrong_value_and_a_wrong_prediction_carry():
    problem = asking("value(U1,M1)", "sim(M1,M3)", "predict(U2,M1)", "recommend(U2)", method="centred-cosine")
    for slip, later in (({"value(U1,M1)": -2.0}, "sim(M1,M3)"), ({"predict(U2,M1)": 1.1}, "recommend(U2)")):
        answers = Student(problem.to_dict(), slips=slip).answers([*slip, later])
        assert [verdict.status for verdict in cfcore.grade(problem, answers).values()] == ["wrong", "carried"]


@pytest.mark.parametrize(
    ("cell", "fields", "words"),
    [
        ("value(U2,M1)", {}, "U2 has not rated M1"),
        ("value(U1,M5)", {}, "held out"),
        ("value(U1,M1)", {"method": {"values": "pair-centred"}}, "in each pair"),
        ("recommend(U1)", {"held_out": None, "ratings": [[3] * 10] * 5}, "rated every item"),
        ("recommend(M1)", {}, "one of its users"),
        ("mae(test)", {"held_out": None}, "no rating is held out"),
    ],
)
def test_what_has_no_value_is_refused(cell, fields, words):
    with pytest.raises(ValueError, match=words):
        asking(cell, **fields)


def test_a_format_1_split_of_likes_survives_the_move_to_format_2():
    fields = {"format": 1, "method": {"values": "binarised"}, "scale": [0, 6]}
    old, new = asking("sim(M1,M2)", **fields), asking("sim(M1,M2)", "value(U3,M2)", **fields)
    assert (old.to_dict()["format"], new.to_dict()["format"]) == (1, 2)
    assert cfcore.solve(cfcore.Problem.from_dict(new.to_dict()), old.ask) == cfcore.solve(old)


def test_mending_keeps_these_cells_askable():
    data = cfcore.example("centred-cosine").to_dict() | {"ask": ["value(U1,M1)", "recommend(U5)"]}
    problem = cfcore.Problem.from_dict(data)
    mended = cfcore.Problem.from_dict(nearest_certified(problem).to_dict())
    assert is_certified(mended) and not is_certified(problem)
    assert mended.rated["U5"].keys() == problem.rated["U5"].keys()
