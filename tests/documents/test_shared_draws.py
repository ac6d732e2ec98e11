"""A matrix that is drawn for each student, under every method and question that shares it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import cfcore
from cfcore.documents import drawing
from cfcore.documents.faults import Fault
from cfcore.documents.reading import read_document
from cfcore.export.questions import answer_key
from cfcore.labs.certificate import is_certified, unfairness


def sharing(*parts, draw="true"):
    return read_document(
        f"```shared\ndraw = {draw}\n```\n" + "".join(f"```problem\n{p}\n```\n" for p in parts)
    )


@pytest.mark.parametrize(
    "parts",
    [
        ['method = "item-cosine"', 'method = "centred-cosine"', 'method = "jaccard"'],
        ['method = "user-pearson"', 'method = "centred-cosine"\nask = ["sim(M1,M2)", "mean(M1)"]'],
        ['method = "centred-cosine"\nask = ["predict(U1,M1)"]'],
        ['method = "ranking"', 'method = { preset = "ranking", gain = "exponential" }'],
    ],
)
def test_every_part_can_be_marked_fairly(parts):
    document = sharing(*parts)
    copies = [list(document.draw(seed).values()) for seed in "ab"]
    assert copies[0] != copies[1] and copies[0] == list(document.draw("a").values())
    for problems in copies:
        assert len({str(each.given_fields().get("ratings")) for each in problems}) == 1
        for problem in problems:
            assert unfairness(problem) == []
            assert all(len(solved.choices) < 2 for solved in answer_key(problem).values()), "a tie"


def test_parts_under_one_method_divide_one_certified_problem():
    steps = ("means", "similarities", "neighbours", "predictions")
    problems = list(
        sharing(*(f'method = "centred-cosine"\nsteps.{s} = "asked"' for s in steps)).sample().values()
    )
    whole = problems[0].asking(cell for problem in problems for cell in problem.asked)
    assert is_certified(whole) and len(whole.ask) == len(cfcore.generate("centred-cosine").ask)


def test_the_draws_number_of_neighbours_holds_in_every_part_under_that_method():
    document = sharing(*['method = "centred-cosine"'] * 2, draw="{ neighbours = 3 }")
    assert [problem.method.neighbours for problem in document.sample().values()] == [3, 3]


def test_what_is_never_fair_is_refused_at_its_line_and_bad_luck_gets_the_sample(monkeypatch):
    with pytest.raises(Fault, match=r"line 7: No draw .* in common.* draw of its own"):
        sharing('method = "latent-factors"', 'method = "centred-cosine"').sample()
    monkeypatch.setattr(drawing, "_DRAWS_FOR_A_STUDENT", 0)
    document = sharing('method = "item-cosine"', 'method = "centred-cosine"')
    assert document.copy("unlucky") == document.sample()


def test_a_large_class_that_draws_at_once_gets_different_certified_problems():
    document = sharing('method = "item-cosine"')
    with ThreadPoolExecutor(4) as students:
        problems = list(students.map(lambda _: document.draw()["1"], range(160)))
    assert len({problem.digest for problem in problems}) == 160
    assert all(map(is_certified, problems))
