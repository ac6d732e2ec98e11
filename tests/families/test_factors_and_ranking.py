"""The latent-factor and ranking labs, beyond what the contract asks of every lab."""

import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import cfcore
from cfcore.errors import InputError
from cfcore.explain import tutor
from cfcore.explain.hints import parts
from cfcore.explain.needs import needs
from cfcore.explain.worked import worked
from cfcore.export.workbooks import workbooks
from cfcore.families.latent_factors.training import training
from cfcore.labs.certificate import is_certified
from cfcore.labs.generator import generate_set
from cfcore.labs.options import asked_range
from cfcore.labs.repair import changes, nearest_certified
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.steps import on_the_page, steps
from tests.students import honest_habits, students_of
from tests.students.census import census
from tests.students.markers import engine

CASES = json.loads((Path(__file__).parents[1] / "cases/families.json").read_text(encoding="utf-8"))
BOOK, STEP, LIST = map(cfcore.example, ("latent-factors", "gradient-descent", "ranking"))


def changed(problem, **fields):
    return cfcore.Problem.from_dict(problem.to_dict() | {"ask": None} | fields)


def statuses(problem, answers):
    return [verdict.status for verdict in cfcore.grade(problem, answers).values()]


@pytest.mark.parametrize("name", ["uv-coordinate-steps", "ranked-list"])
def test_published_answers(name):
    case = next(case for case in CASES if case["name"] == name)
    problem = cfcore.Problem.from_dict(case["problem"])
    assert cfcore.solve(problem, case["answers"]) == pytest.approx(case["answers"], abs=case["within"])
    typed = {cell: f"{value:.2f}" for cell, value in case["answers"].items()}
    assert set(statuses(problem, typed)) == {"correct"}


def anyones_problems(count):
    """Such as an instructor might write: any number of factors, entries updated twice, ratings held out."""
    for random in map(Random, range(count)):
        relevance = {item: random.choice([0, 0, 1, 2.5, 3]) for item in LIST.items} | {"M1": 1, "M2": 0}
        yield changed(
            LIST,
            method={"preset": "ranking", "gain": random.choice(["linear", "exponential"])},
            relevance=relevance,
        )
        size, ridge = random.randint(1, 3), random.choice([0, 0.1, 1])
        tables = {
            side: [[random.choice([-0.7, 0.5, 0.9, 1, 1.3]) for _ in range(size)] for _ in range(5)]
            for side in ("user_factors", "item_factors")
        }
        entries = [[random.choice(["U1", "M1", "M2"]), random.randint(1, size)] for _ in range(4)]
        ratings = [[random.choice(["U1", "U2"]), random.choice(["M1", "M2"])] for _ in range(3)]
        for preset, updates in (("latent-factors", entries), ("gradient-descent", ratings)):
            method = {"preset": preset, "ridge": ridge}
            problem = changed(BOOK, method=method, updates=updates, held_out=[["U4", "M2"]], **tables)
            yield problem.asking([*problem.asked, problem.cell("updated_rmse(test)")])


def test_any_problem_is_solved_marked_and_explained():
    for problem in anyones_problems(6):
        data = problem.to_dict()
        assert cfcore.Problem.from_dict(json.loads(json.dumps(data))) == problem
        student = students_of(data).Student
        assert cfcore.solve(problem) == pytest.approx(
            {cell: student(data).work(cell) for cell in problem.ask}
        )
        # Without a certificate, a mistake may share an honest answer's two decimals, and more are asked for.
        fair = {"correct"} if is_certified(problem) else {"correct", "imprecise"}
        for habit in honest_habits(erratic=1):
            assert set(statuses(problem, student(data, habit).answers())) <= fair, (data, habit)
        for cell in problem.asked:
            assert worked(problem, cell).lines and needs(problem, cell).tables
            assert all(problem.cell(part.name) == part for part in parts(problem, cell))
        assert [tutor.why(problem, step.topic) for step in steps(problem)] and workbooks(problem)
        assert problem.family.ending(Sheet(problem), lambda cell: True, "3")


def test_an_update_carries_into_the_next_and_never_back():
    second = (2 * 4 + 2 + 1 + 1 + 3) / (2**2 + 4)
    answers = {"updated(M1,1)": f"{second:.2f}", "updated(U1,1)": "2.00"}
    assert statuses(BOOK, answers) == ["carried", "wrong"]
    assert statuses(BOOK, {"updated(M1,1)": "2.60", "updated(U1,1)": "2.28"}) == ["wrong", "wrong"]


def test_a_wrong_signed_error_costs_one_mark():
    verdicts = cfcore.grade(STEP, {"error(U4,M5)": "-3.2", "updated(U4,1)": "1.6 + 0.1*(-3.2)*0.6"})
    assert [(v.status, v.mistake) for v in verdicts.values()] == [("wrong", "error-sign"), ("carried", None)]


def test_multiplying_by_rounded_weights_is_honest():
    weights = [1, 0.63, 0.5, 0.43, 0.39, 0.36]
    for problem in generate_set({"preset": "ranking", "gain": "exponential"}, 30, 2):
        [cell] = [cell for cell in problem.asked if cell.kind.name == "dcg"]
        total = sum((2 ** problem.grades[at] - 1) * weights[at] for at in range(int(cell.names[0])))
        assert statuses(problem, {cell.name: f"{total:.2f}"}) == ["correct"]


def test_an_entry_that_no_rating_depends_on_keeps_its_value():
    problem = changed(BOOK, item_factors=[[0, 1]] * 5, updates=[["U1", 1]])
    assert "keeps its value" in cfcore.grade(problem, {"updated(U1,1)": "1"})["updated(U1,1)"].message


def test_no_printed_error_gives_an_asked_prediction_away():
    problem = changed(STEP, ask=["predict(U1,M1)", "rmse(train)"])
    assert problem.cell("error(U1,M1)") not in on_the_page(problem) - set(problem.asked)


@pytest.mark.parametrize(
    ("problem", "fields", "words"),
    [
        (LIST, {"relevance": {"M11": 1}}, "'M11' is not one of the items"),
        (LIST, {"relevance": {"M1": -1}}, "M1 must have 0, or"),
        (LIST, {"relevance": [1, 0]}, "must be an object"),
        (LIST, {"relevance": {}, "ask": ["recall(3)"]}, "no item is relevant"),
        (LIST, {"ask": ["precision(11)"]}, "a rank in its list"),
        (LIST, {"method": {"preset": "ranking", "gain": ["log"]}}, "linear, exponential"),
        (LIST, {"method": {"preset": "ranking", "rate": 1}}, "not a setting"),
        (BOOK, {"user_factors": [[1, 1]] * 4}, "5 rows, one for each user"),
        (BOOK, {"item_factors": [[1]] * 5}, "same number of factors"),
        (BOOK, {"item_factors": [[1, float("nan")]] * 5}, "the row of M1"),
        (BOOK, {"updates": [["U1", 3]]}, "a factor from 1 to 2"),
        (BOOK, {"updates": [["U1", "M1"]]}, "set method.update to sgd"),
        (BOOK, {"method": {"preset": "latent-factors", "rate": 0.5}}, "unless update is sgd"),
        (BOOK, {"ask": ["error(U3,M2)"]}, "U3 has not rated M2"),
        (STEP, {"updates": [["U3", "M2"]]}, "no training rating"),
        (STEP, {"updates": [[["U1"], {}]]}, "one of the users and then"),
        (
            STEP,
            {"method": {"preset": "gradient-descent", "rate": 1}, "updates": [["U1", "M1"]] * 12},
            "smaller rate",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(problem, fields, words):
    with pytest.raises(InputError, match=re.escape(words)):
        changed(problem, **fields)


@pytest.mark.parametrize(
    "method",
    [
        {"preset": "ranking", "gain": "exponential"},
        {"preset": "latent-factors", "ridge": 1},
        {"preset": "latent-factors", "update": "sgd", "ridge": 0.5},
    ],
)
def test_other_settings_are_drawn_and_marked_fairly(method):
    counts = Counter()
    for problem in generate_set(method, 4, 1, difficulty="hard"):
        counts.update(census(problem.to_dict(), engine(problem)))
    assert counts["honest rejected"] == counts["mistaken accepted"] == 0
    assert counts["mistaken named"] >= 0.99 * counts["mistaken"] > 100


@pytest.mark.parametrize("lab", ["latent-factors", "gradient-descent", "ranking"])
def test_options_are_honoured_or_refused(lab):
    for asked in asked_range(lab):
        assert len(cfcore.generate(lab, 1, asked=asked).ask) == asked
    assert len(cfcore.generate(lab, 1, items=20, labels="titles").items) == 20
    refused = {"likes": 2, "neighbours": 2, "asked": 40}
    if lab == "ranking":
        refused |= {"users": 4, "density": 0.5, "scale": (1, 7), "items": 3}
    else:
        refused |= {"density": 0.2}
        problem = cfcore.generate(lab, 1, items=5, users=6, density=0.6, scale=(0.5, 10))
        assert (len(problem.users), len(problem.pairs("train")), problem.scale) == (6, 18, (0.5, 10))
    in_words = {"asked": "questions", "items": "6 movies", "density": "density|cells must be rated"}
    for name, value in refused.items():
        with pytest.raises(InputError, match=in_words.get(name, name)):
            cfcore.generate(lab, 1, **{name: value})


@pytest.mark.parametrize(
    "problem", [BOOK, changed(LIST, ask=["precision(3)", "ndcg(5)", "auc"])], ids=["factors", "list"]
)
def test_an_unfair_problem_is_mended(problem):
    mended = nearest_certified(problem)
    assert is_certified(mended) and mended.ask == problem.ask and 1 <= changes(problem, mended) <= 3


def test_the_list_shows_a_value_only_once_its_step_is_answered():
    def readings(known, order):
        [picture] = LIST.family.ending(Sheet(LIST), lambda cell: cell.kind.name in known, order)
        return {label: (value, way) for label, value, way in picture.readings}

    swapped = "1,0,2,3,4,5,6,7,8,9"
    assert {value for value, _ in readings(["precision", "auc"], swapped).values()} == {"?"}
    shown = readings(["precision", "recall", "f1", "rr", "ap"], swapped)
    assert (shown["Precision at 4"], shown["Reciprocal rank"]) == (("0.25", "same"), ("1.00", "up"))
    assert shown["AUC"] == ("?", "up")
    assert readings([], "1,1,x") == readings([], "")


@pytest.mark.parametrize("problem", [BOOK, STEP], ids=["coordinate", "sgd"])
def test_stepping_waits_for_the_answers_and_then_the_errors_part(problem):
    [locked] = problem.family.ending(Sheet(problem), lambda cell: cell != problem.asked[-1], "5")
    assert not locked.buttons and not re.search(r"\d\.\d\d", locked.words)
    assert set(locked.figure["data"][0]["x"]) == {row[0] for row in problem.user_factors}
    _, curves = problem.family.ending(Sheet(problem), lambda cell: True, "40")
    train, test = (line["y"] for line in curves.figure["data"])
    assert train[-1] < train[0] / 2 and test[-1] > train[-1] + 0.5 and "overfitting" in curves.words


def test_a_round_of_training_is_the_updates_made_by_hand():
    small = {
        "items": ["M1", "M2"],
        "users": ["U1", "U2"],
        "ratings": [[5, 3], [1, 4]],
        "held_out": [["U2", "M2"]],
    }
    small |= {"user_factors": [[1, 0.5], [0.3, 1]], "item_factors": [[1, 2], [0.7, 0.2]]}
    entries = [[name, k] for k in (1, 2) for name in ("U1", "U2", "M1", "M2")]
    for preset, updates in (
        ("latent-factors", entries),
        ("gradient-descent", [["U1", "M1"], ["U2", "M1"], ["U1", "M2"]]),
    ):
        problem = changed(BOOK, **small, method={"preset": preset, "ridge": 0.3}, updates=updates)
        by_hand = cfcore.solve(problem, ["updated_rmse(train)", "updated_rmse(test)"])
        assert training(problem).rounds[1][1:] == pytest.approx(tuple(by_hand.values()))
