"""Generated problems, held to their conditions by the simulated students' own arithmetic."""

import math
import os
import subprocess
import sys
from collections import Counter
from itertools import islice, pairwise
from random import Random

import pytest

import cfcore
from cfcore.families.neighbourhood.examples import LABS
from cfcore.families.neighbourhood.generating.conditions import Conditions
from cfcore.grading.key import same_answer
from cfcore.labs.certificate import is_certified, weaknesses
from cfcore.labs.generator import generate_set
from cfcore.labs.options import asked_range, drawing_for
from cfcore.sheet.sheet import Sheet
from tests.students.neighbourhood import MISTAKES, PUBLIC, Student
from tests.students.trials import distance


def asked(problem, kind):
    return [cell.names for cell in problem.asked if cell.kind.name == kind]


def kinds(problem):
    return Counter(cell.kind.name for cell in problem.asked)


@pytest.fixture(scope="module", params=LABS)
def problems(request):
    return list(generate_set(request.param, 15, "conditions"))


def test_problems_survive_their_file_and_are_still_certified(problems):
    for problem in problems:
        again = cfcore.Problem.from_dict(problem.to_dict())
        assert again == problem
        assert weaknesses(again) == []


def test_ratings_are_plentiful_and_overlap(problems):
    for problem in problems:
        student = Student(problem.to_dict())
        assert min(map(len, student.paper.rated.values())) >= 2
        assert all(len(student.shared(*pair)) >= 2 for pair in asked(problem, "sim"))


def test_winners_win_clearly(problems):
    for problem in problems:
        student = Student(problem.to_dict())
        if problem.profile:
            first, second, *_ = sorted(student.candidates().values(), reverse=True)
            assert first - second >= 0.05
        for user, item in [*asked(problem, "predict"), *problem.held_out]:
            row, column = student.row_first(user, item)
            ranking = student.under(neighbours=None).neighbours(
                row, column if problem.method.pool == "rated" else None
            )
            strength = abs if problem.method.rank == "absolute" else float
            strengths = [strength(student.sim(row, other)) for other in ranking]
            assert len(strengths) == 2 or strengths[1] - strengths[2] >= 0.05


def test_every_public_mistake_changes_an_asked_cell(problems):
    for problem in problems:
        student, possible, shown = Student(problem.to_dict()), set(), set()
        for cell, name in zip(problem.asked, problem.ask, strict=True):
            for mistake in MISTAKES:
                if (
                    mistake.id in PUBLIC
                    and (value := mistake.made_by(student, cell.kind.name, *cell.names)) is not None
                ):
                    possible.add(mistake.id)
                    shown |= {mistake.id} if distance(value, student.work(name)) > 0.015 else set()
        assert shown == possible and len(shown) >= (6 if problem.method.measure == "cosine" else 4)


def test_an_asked_similarity_feeds_an_asked_result(problems):
    for problem in problems:
        right = Student(problem.to_dict()).answers()
        results = [cell for cell in problem.ask if cell.startswith(("score", "predict"))]
        slips = [Student(problem.to_dict(), slips={f"sim({a},{b})": 0.05}) for a, b in asked(problem, "sim")]
        assert all(any(slip.answers()[cell] != right[cell] for cell in results) for slip in slips)


def test_a_set_is_even_and_has_no_repeats(problems):
    assert len({(len(p.pairs("train")), *sorted(kinds(p).items())) for p in problems}) == 1
    overlaps = [len(p.overlap(*pair)) for p in problems for pair in asked(p, "sim")]
    assert max(overlaps) - min(overlaps) <= 1 or problems[0].method.values == "rated"
    assert len({tuple(sorted(tuple(sorted(p.rated[m].values())) for m in p.items)) for p in problems}) == 15


def test_the_lecture_has_steady_numbers_and_mixed_neighbours():
    for problem in generate_set("neighbourhood", 15, 2):
        student = Student(problem.to_dict())
        for pair in asked(problem, "sim"):
            assert min(student.norms(*pair)) >= 0.5 and abs(student.sim(*pair)) <= 0.98
        (user, item), *_ = asked(problem, "predict")
        assert 1 < student.predict(user, item) < 5
        assert sorted(weight > 0 for weight, _ in student.votes(item, user)) == [False, True]
        for cell, value in cfcore.solve(problem).items():
            for off in (-0.075, 0.075) if isinstance(value, float) else ():
                assert cfcore.grade(problem, {cell: f"{value + off:.4f}"})[cell].status == "wrong"


def test_a_seed_gives_the_same_problem_in_any_process():
    script = (
        f"import cfcore; print(*(cfcore.generate(lab, 7, labels='titles').digest for lab in {list(LABS)}))"
    )
    here = [cfcore.generate(lab, "7", labels="titles").digest for lab in LABS]
    for hash_seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        assert (
            subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()
            == here
        )


def test_no_seed_gives_a_fresh_problem_and_a_longer_set_starts_alike():
    assert cfcore.generate("item-cosine") != cfcore.generate("item-cosine")
    assert list(generate_set("item-cosine", 5, "a"))[:2] == list(generate_set("item-cosine", 2, "a"))


def test_titles_change_only_the_names():
    plain, titled = (cfcore.generate("neighbourhood", 3, labels=labels) for labels in ("plain", "titles"))
    assert titled.ratings == plain.ratings and not set(titled.items) & set(plain.items)
    assert cfcore.Problem.from_dict(titled.to_dict()) == titled


def test_options_are_obeyed():
    problem = cfcore.generate("item-cosine", 1, items=8, users=5, density=0.6, scale=(0.5, 5), likes=3)
    assert (len(problem.items), len(problem.users), len(problem.profile)) == (8, 5, 3)
    ratings = [problem.rating(*pair) for pair in problem.pairs("train")]
    assert len(ratings) == 24 and {rating % 1 for rating in ratings} == {0, 0.5}
    assert cfcore.generate("user-pearson", 1, neighbours=3).method.neighbours == 3


@pytest.mark.parametrize("lab", LABS)
def test_any_number_of_cells_in_the_range_can_be_asked(lab):
    smallest, default, largest = asked_range(lab)
    assert smallest < default < largest and len(cfcore.generate(lab, 1).ask) == default
    for count in range(smallest, largest + 1):
        assert len(cfcore.generate(lab, count, asked=count).ask) == count


@pytest.mark.parametrize(
    ("lab", "friendly"),
    [
        ("item-cosine", lambda s, p: [s.norm(item) for item in p.items]),
        ("centred-cosine", lambda s, p: [s.mean(item) for item in p.items]),
        ("user-pearson", lambda s, p: [s.mean(user) for user in p.users]),
        ("neighbourhood", lambda s, p: [s.mean(), *(s.bias(name) for name in p.rated)]),
    ],
)
def test_easy_problems_have_whole_numbers(lab, friendly):
    for problem in generate_set(lab, 3, 1, difficulty="easy"):
        numbers = friendly(Student(problem.to_dict()), problem)
        assert all(math.isclose(number, round(number), abs_tol=1e-9) for number in numbers)


@pytest.mark.parametrize(
    "method",
    [
        {"values": "binarised"},
        {"values": "pair-centred", "between": "users", "combine": "offset", "neighbours": 2},
        {"values": "user-centred", "norms": "overlap", "combine": "mean", "rank": "positive"},
        {"between": "users"},
        {"neighbours": 2},
        {"preset": "centred-cosine", "weights": "equal"},
        {"preset": "neighbourhood", "between": "users", "baseline": "averages"},
        {"preset": "neighbourhood", "neighbours": 1},
        {"preset": "damped", "shrink": 2},
    ],
    ids=str,
)
def test_an_instructors_own_method(method):
    problem = cfcore.generate(method, 1)
    assert problem.method == cfcore.Method.of(method) and weaknesses(problem) == []
    assert all(
        v.status == "correct" for v in cfcore.grade(problem, Student(problem.to_dict()).answers()).values()
    )


@pytest.mark.parametrize(
    ("method", "options", "says"),
    [
        ("item-cosine", {"items": 500}, "items must be a whole number from 3 to 20"),
        ("item-cosine", {"users": True}, "users must be"),
        ("item-cosine", {"density": float("nan")}, "density must be"),
        ("item-cosine", {"density": 1}, "Try fewer rated cells"),
        ("item-cosine", {"users": 4, "density": 0.3}, "Try more rated cells"),
        ("item-cosine", {"scale": (5, 1)}, "scale must be"),
        ("item-cosine", {"items": 4, "likes": 3}, "Try more movies, or fewer liked ones"),
        ("item-cosine", {"asked": 30}, "can ask from 3 to 10 questions"),
        ("item-cosine", {"difficulty": "cruel"}, "easy, medium, hard"),
        ("item-cosine", {"size": 4}, "'size' is not an option"),
        ("neighbourhood", {"likes": 2}, "has no new user"),
        ("neighbourhood", {"items": 4, "neighbours": 4}, "Try more movies, or fewer neighbours"),
        ("neighbourhood", {"items": 3, "users": 3}, r"more movies \(5 is usual\), or more users \(7"),
        ("damped", {}, "Try a shrinkage of 2 or less"),
        ({"preset": "neighbourhood", "weights": "learned"}, {}, "cannot be worked by hand"),
    ],
)
def test_options_that_cannot_be_met_name_what_to_relax(method, options, says):
    with pytest.raises(ValueError, match=says):
        cfcore.generate(method, 1, **options)


def test_a_bad_set_is_refused_before_the_first_problem_is_asked_for():
    with pytest.raises(ValueError, match="count must be"):
        generate_set("item-cosine", 0, 1)


def test_a_large_set_is_the_same_on_every_core_and_begins_with_a_smaller_one():
    assert list(generate_set("item-cosine", 150, "a", every_core=True))[:130] == list(
        generate_set("item-cosine", 130, "a")
    )


def test_easy_problems_never_share_their_blanks_since_few_ratings_are_friendly():
    problems = list(generate_set("item-cosine", 125, "a", difficulty="easy"))
    assert not any(a.blanks == b.blanks for a, b in pairwise(problems))


def test_problems_that_share_their_blanks_are_certified_and_have_other_ratings():
    problems = list(generate_set("item-cosine", 140, "a"))
    sharing = {at: (a, b) for at, (a, b) in enumerate(pairwise(problems), 1) if a.blanks == b.blanks}
    assert len(sharing) > 10
    assert min(sharing) >= 100
    assert all(is_certified(later) for _, later in sharing.values())
    alike = [a.rating(*pair) == b.rating(*pair) for a, b in sharing.values() for pair in a.pairs("train")]
    assert sum(alike) / len(alike) < 0.4


@pytest.mark.parametrize("lab", ["item-cosine", "user-pearson", "neighbourhood"])
def test_what_the_search_hands_to_the_certificate_is_what_it_would_work_out(lab):
    drafts = drawing_for(lab, {}, Random(1)).drafts(Counter())
    for draft in islice(drafts, 6):
        fresh = Conditions(Sheet(draft.problem))
        assert all(same_answer(value, fresh.sheet[cell]) for cell, value in draft.sheet.items())
        for cell in draft.problem.asked:
            handed, worked = draft.mistaken(cell), fresh.mistaken(cell)
            assert list(handed) == list(worked) and all(map(same_answer, handed.values(), worked.values()))
            assert repr(draft.bands[cell]) == repr(fresh.bands[cell])
