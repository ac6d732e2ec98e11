"""What the certificate says of a matrix that staff bring, and how it is repaired."""

import random
import re
from dataclasses import asdict, replace

import pytest

import cfcore
from cfcore.families.neighbourhood.examples import LABS
from cfcore.families.neighbourhood.predictions import PREDICT
from cfcore.labs.certificate import weaknesses
from cfcore.labs.repair import changes, nearest_certified
from tests.students.neighbourhood.awkward import SHAPES, random_problem


def problem_of(rows, ask, method="item-cosine", **fields):
    ratings = [[None if sign == "." else int(sign) for sign in row] for row in rows.split()]
    items, users = [f"M{n + 1}" for n in range(len(ratings))], [f"U{n + 1}" for n in range(len(ratings[0]))]
    data = {"format": 1, "method": method, "items": items, "users": users, "ratings": ratings}
    return cfcore.Problem.from_dict(data | fields | {"ask": ask.split()})


@pytest.mark.parametrize(
    ("problem", "says"),
    [
        (problem_of("15. 4.. 23.", "sim(M1,M3)"), "M2 has only one rating, and needs two."),
        (problem_of("15. 42. 23.", "sim(M1,M3)"), "U3 has no ratings."),
        (problem_of("15.. 42.. ..23", "sim(M1,M2)"), "No chain of ratings links M1 to M3."),
        (problem_of("15. .24 231", "sim(M1,M2)"), "sim(M1,M2): M1 and M2 have only one rating in common"),
        (
            problem_of("333 124 25.", "sim(M1,M2)", "centred-cosine"),
            "the norm of M1 is 0.00, so there is no angle",
        ),
        (
            problem_of("153 524 25.", "sim(M1,M2)"),
            "No asked similarity is changed by taking norms over the shared",
        ),
        (
            problem_of("551 45. 15.", "sim(M1,M2)"),
            "gives 0.99, which could pass for the right answer of 0.98.",
        ),
        (
            problem_of("15. 15. 423", "recommend", profile={"M3": 1}),
            "recommend: M1 and M2 are level at 0.51, and one must lead by 0.05.",
        ),
        (
            cfcore.example("neighbourhood").asking([PREDICT("U3", "M4")]),
            "predict(U3,M4): the mistake of dividing by the number of neighbours gives 2.41,",
        ),
        (cfcore.example("neighbourhood"), "sim(M2,M4): rounding alone can give anything from −0.77 to −0.68"),
    ],
)
def test_a_weakness_is_put_in_plain_words(problem, says):
    assert any(says in sentence for sentence in weaknesses(problem)), weaknesses(problem)


@pytest.mark.parametrize("shape", SHAPES)
def test_any_matrix_can_be_examined(shape):
    for method in (asdict(cfcore.Method.of(lab)) for lab in LABS):
        for seed in range(4):
            problem = cfcore.Problem.from_dict(random_problem(random.Random(seed), method, shape))
            assert all(sentence.endswith(".") and "nan" not in sentence for sentence in weaknesses(problem))
            assert not any(
                re.search(r" (−?\d\.\d\d)\b(?<!0\.05).* \1\b", each) for each in weaknesses(problem)
            )


def test_a_certified_problem_needs_no_repair():
    problem = cfcore.generate("item-cosine", 1)
    assert nearest_certified(problem) == problem


def test_a_weak_matrix_of_sets_is_mended_by_its_blanks():
    problem = cfcore.example("jaccard")
    weak = replace(problem, ratings=((None, None, *problem.ratings[0][2:]), *problem.ratings[1:]))
    assert weaknesses(problem) == [] and weaknesses(weak)
    assert weaknesses(nearest_certified(weak)) == []


@pytest.mark.parametrize("lab", [lab for lab in LABS if cfcore.Method.of(lab).values != "rated"])
def test_one_spoilt_rating_is_mended_by_one_change(lab):
    problem = cfcore.generate(lab, 5)
    at = problem.position[next(cell.names[0] for cell in problem.asked if cell.kind.name == "sim")]
    spoilt = (
        replace(
            problem,
            ratings=tuple(
                tuple(new if (i, u) == (at, user) and old else old for u, old in enumerate(row))
                for i, row in enumerate(problem.ratings)
            ),
        )
        for user in range(len(problem.users))
        for new in (3.0, 1.0)
    )
    weak = next(filter(weaknesses, spoilt))
    mended = nearest_certified(weak)
    assert changes(weak, mended) == 1 and weaknesses(mended) == []


@pytest.mark.parametrize("lab", ["item-cosine", "user-pearson"])
def test_a_repair_keeps_all_but_a_few_ratings(lab):
    problem = cfcore.example(lab)
    mended = nearest_certified(problem)
    assert weaknesses(problem) and not weaknesses(mended)
    assert replace(mended, ratings=problem.ratings) == problem and changes(problem, mended) <= 4


def test_a_hopeless_problem_has_no_repair():
    assert nearest_certified(problem_of("15 24", "sim(M1,M2)")) is None
