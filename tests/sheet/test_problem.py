import json
import subprocess
import sys

import pytest

import cfcore
from cfcore.labs.examples import LABS
from cfcore.recommender.method import PRESETS

GOOD = cfcore.example("item-cosine").to_dict()


@pytest.mark.parametrize("lab", LABS)
def test_a_problem_survives_json(lab):
    problem = cfcore.example(lab)
    again = cfcore.Problem.from_dict(json.loads(json.dumps(problem.to_dict())))
    assert (again, again.code) == (problem, problem.code)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 3}, "format"),
        ({"tolerance": 2}, "tolerance"),
        ({"tolerance": "0.05"}, "tolerance"),
        ({"format": True}, "format"),
        ({"colour": "red"}, "colour"),
        ({"method": "slope-one"}, "method"),
        ({"method": {"norm": "all"}}, "method.norm"),
        ({"method": {"neighbours": 0}}, "method.neighbours"),
        ({"method": {"ridge": float("nan")}}, "method.ridge"),
        ({"method": {"values": ["raw"]}}, "method.values"),
        ({"method": {"values": "pair-centred", "norms": "all"}}, "norms must be overlap"),
        ({"method": {"baseline": "averages", "ridge": 1}}, "ridge"),
        ({"method": {"damping": 1}}, "damping"),
        ({"method": {"between": "users"}}, "method.between"),
        ({"method": {"preset": "damped", "weights": "learned"}}, "by hand"),
        ({"items": ["M1"] * 6}, "items has 'M1' twice"),
        ({"items": [f"M{n}" for n in range(10_000)]}, "items .* limit is 50"),
        ({"users": ["U1", "U2", "U3", "M1"]}, "items and users"),
        ({"users": ["U1", "U2", "U3", 4]}, "users: name 4"),
        ({"users": ["U1", "U2", "U3", "a\nb"]}, "users: name 4"),
        ({"ratings": GOOD["ratings"][1:]}, "ratings must be a list of 6 rows"),
        ({"ratings": [[1, 2]] * 6}, "ratings: the row of M1"),
        ({"ratings": [[1, "5", 3, 2]] * 6}, "ratings: U2's rating of M1"),
        ({"ratings": [[1, float("nan"), 3, 2]] * 6}, "ratings: U2's rating of M1"),
        ({"ratings": [[1, 9, 3, 2]] * 6}, "off the scale"),
        ({"ratings": [[1, 0, 3, 2]] * 6}, "null for unrated"),
        ({"ratings": [[None] * 4] * 6}, "ratings has no rating"),
        ({"scale": [5, 1]}, "scale"),
        ({"profile": {"M9": 1}}, "profile: 'M9'"),
        ({"profile": {"M3": 5}}, "profile: M3"),
        ({"profile": ["M3"]}, "profile"),
        ({"held_out": [["M1", "U1"]]}, "held_out: entry 1"),
        ({"held_out": [["U1", "M2"]]}, "held_out: U1 has not rated M2"),
        ({"ask": "recommend"}, "ask"),
        ({"ask": ["sim(M1)"]}, "ask: 'sim"),
        ({"ask": [7]}, "ask: '7' is not a cell"),
        ({"ask": ["rmse(test)"]}, "ask: .* no rating is held out"),
    ],
)
def test_a_bad_file_names_the_field(change, words):
    with pytest.raises(ValueError, match=words):
        cfcore.Problem.from_dict(GOOD | change)


@pytest.mark.parametrize("field", ["format", "method", "items", "users", "ratings"])
def test_a_missing_field_is_named(field):
    with pytest.raises(ValueError, match=f"{field} is missing"):
        cfcore.Problem.from_dict({name: value for name, value in GOOD.items() if name != field})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    assert (
        cfcore.Problem.from_json(json.dumps(GOOD, indent=1).replace("\n", "\r\n").encode(encoding)).to_dict()
        == GOOD
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"{", "line 1"),
        (b"[" * 100_000, "not JSON"),
        (b" " * 2_000_000, "larger than"),
        (b'{"format": NaN}', "format must be"),
        (b"[]", "JSON object"),
    ],
    ids=["cut off", "deep", "large", "NaN", "a list"],
)
def test_what_is_no_problem_file(content, words):
    with pytest.raises(ValueError, match=words):
        cfcore.Problem.from_json(content)


def test_titles_may_hold_commas_and_brackets():
    titles = ["Crouching Tiger, Hidden Dragon (2000)", "Up, Up", "M3", "M4", "M5", "M6"]
    problem = cfcore.Problem.from_dict(GOOD | {"items": titles, "ask": None})
    cell = f"sim({titles[1]}, {titles[0]})"
    assert cfcore.solve(problem, [cell])[cell] == pytest.approx(0.40, abs=0.005)
    assert cfcore.grade(problem, {"recommend": titles[0].lower()})["recommend"].status == "correct"


def test_grading_loads_neither_the_web_nor_the_database():
    script = (
        "import sys, cfcore; cfcore.grade(cfcore.example('neighbourhood'), {'mean': '11/3'}); "
        "print(*{'streamlit', 'sqlalchemy', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        == "\n"
    )


def test_an_rmse_too_long_for_paper_can_be_solved_but_not_asked():
    names = {"items": [f"M{n}" for n in range(15)], "users": [f"U{n}" for n in range(15)]}
    data = {"format": 1, "method": "neighbourhood", "ratings": [[3] * 15] * 15, **names}
    assert cfcore.solve(cfcore.Problem.from_dict(data), ["rmse(train)"]) == {"rmse(train)": 0}
    with pytest.raises(ValueError, match="200 ratings at most"):
        cfcore.Problem.from_dict(data | {"ask": ["rmse(train)"]})


def test_a_file_carries_its_tolerance():
    problem = cfcore.Problem.from_dict(GOOD | {"tolerance": 0.05})
    again = cfcore.Problem.from_dict(problem.to_dict())
    assert again.tolerance == 0.05
    assert cfcore.grade(again, {"score(M1)": "1.62"})["score(M1)"].status == "correct"
    assert cfcore.grade(again, {"score(M1)": "1.62"}, tolerance=0.01)["score(M1)"].status == "wrong"
    assert cfcore.Problem.from_dict(GOOD | {"tolerance": 0.01}).to_dict() == GOOD


@pytest.mark.parametrize(("format", "similarity"), [(1, 1 / 3), (2, 1)])
def test_new_problems_split_likes_at_the_middle_and_stored_ones_keep_their_answers(format, similarity):
    data = {"format": format, "method": {"values": "binarised"}, "items": ["A", "B"], "users": list("XYZ")}
    data |= {"ratings": [[1, 2, -1], [2, 2, -2]], "scale": [-2, 2], "ask": ["sim(A,B)"]}
    problem = cfcore.Problem.from_dict(data)
    assert cfcore.solve(problem) == {"sim(A,B)": pytest.approx(similarity)}
    assert problem.to_dict() == data


def test_a_generated_problem_likes_plus_one_on_a_scale_around_zero():
    problem = cfcore.generate({"values": "binarised"}, 1, scale=(-2, 2))
    again = cfcore.Problem.from_dict(problem.to_dict())
    assert (again, again.likes_from) == (problem, 0)


def test_a_code_does_not_depend_on_the_presets(monkeypatch):
    own, named = GOOD | {"method": {"norms": "overlap"}}, GOOD | {"method": "centred-cosine"}
    before = [cfcore.Problem.from_dict(data) for data in (own, named)]
    codes = [problem.code for problem in before]
    monkeypatch.setitem(PRESETS, "overlap-cosine", before[0].method)
    monkeypatch.setitem(PRESETS, "centred-cosine", cfcore.Method(neighbours=3))
    after = [cfcore.Problem.from_dict(data) for data in (own, named)]
    assert (after, [problem.code for problem in after]) == (before, codes)
