"""What the page teaches beside marking: stories, questions on why, walkthroughs and the ending."""

import html
import re
from dataclasses import replace

import pytest

import cfcore
from cfcore.course.assignments.rules import Rules
from cfcore.course.work import practice, work_store
from cfcore.course.work.begun import begun
from cfcore.documents import shipped
from cfcore.explain import tutor
from cfcore.explain.needs import needs
from cfcore.explain.prose import prose_html
from cfcore.explain.worked import worked
from cfcore.labs.examples import LABS
from cfcore.sheet.rounding import fixed
from cfcore.sheet.sheet import Sheet
from cfcore.sheet.steps import steps
from cfcore.web.lab.view import View
from tests.explain.test_worked import PROBLEMS
from tests.people import make_person

HANDOUT = cfcore.example("item-cosine")
TAUGHT = [lab for lab in LABS if cfcore.example(lab).family.why]


@pytest.fixture
def lab(client_for):
    """The handout's lab, as `lab(route, **fields)`."""
    person = make_person()
    client, work_id = client_for(person), practice.open_problem(person, "item-cosine", HANDOUT)

    def call(route="", **fields):
        path = f"/api/work/{work_id}{route}"
        return client.post(path, json={"code": HANDOUT.code, **fields}) if fields else client.get(path)

    call.person, call.work = person, lambda: work_store.load(person, work_id)
    return call


@pytest.mark.parametrize("name", TAUGHT)
def test_every_step_of_a_lab_has_a_question_that_prints_no_answer(name):
    assert "<table>" in prose_html(shipped.lab(name).parts[0].prose)
    for problem in (cfcore.example(name), *(cfcore.generate(name, seed) for seed in range(3))):
        answers = [fixed(abs(value)) for value in cfcore.solve(problem).values() if isinstance(value, float)]
        for step in steps(problem):
            why = tutor.why(problem, step.topic)
            assert len(set(why.options.values())) == len(why.options) > 1
            assert set(answers).isdisjoint(re.findall(r"\d+\.\d+", why.words))
            assert "lecture" not in str(step.lesson)
            if step.key == "similarities":
                assert worked(problem, tutor.walkthrough(problem, step.topic)).shows.isdisjoint(problem.asked)


def test_the_examples_cover_the_sources_ideas():
    problems = map(cfcore.example, TAUGHT)
    whys = [tutor.why(problem, step.topic) for problem in problems for step in steps(problem)]
    said = " ".join(why.words for why in whys)
    for idea in (
        "Raw cosines are never negative",
        "centring shows it",
        "A blank means “we do not know”",
        "it proves nothing",
        "sign says which way to read it",
        "Only below the line",
        "Why not use a single neighbour?",
        "Why not let everyone in?",
        "it only ranks",
    ):
        assert idea in said


def test_any_method_gets_its_questions_its_tables_and_its_ending():
    for problem in PROBLEMS[:60]:
        for step in steps(problem):
            tutor.why(problem, step.topic)
        assert all(grid.rows for cell in problem.asked for grid in needs(problem, cell).tables)
        if ending := problem.family.ending:
            exact = Sheet(problem)
            assert all(picture.figure or picture.movables for picture in ending(exact, lambda cell: True, ""))


def test_a_guess_is_kept_carries_no_marks_and_its_key_is_not_sent_first(lab):
    why = tutor.why(HANDOUT, steps(HANDOUT)[1].topic)
    wrong = next(option for option in why.options if option != why.answer)
    before = html.unescape(lab().json()["html"])
    assert why.question in before and not any(text in before for text in (why.seen, *why.options.values()))

    assert lab("/guess", step="similarities", option="nonsense").status_code == 400
    for option in (wrong, why.answer):
        shown = html.unescape(lab("/guess", step="similarities", option=why.key(option)).json()["html"])
        assert why.seen in shown and "Your guess" in shown and "You called it" not in shown
    assert why.seen in html.unescape(lab().json()["html"])
    assert (lab.work().mark, lab.work().submitted) == (0, False)
    assert lab("/check", answers={"sim(M1,M3)": "0.81"}).json()["done"] == 1


def test_one_switch_takes_the_tutor_off_the_page(lab):
    taught, plain = (View(replace(lab.work(), rules=Rules(tutor=on))).page()["html"] for on in (True, False))
    for words in (
        "Predict, then see",
        "Chiang",
        "as an arrow",
        "worked in full",
        "Where next",
    ):
        assert words in taught and words not in plain


def test_the_ending_waits_for_the_answers_and_then_moves(lab):
    assert lab("/pictures?step=ending").json()["pictures"][0]["figure"] is None
    lab("/check", answers={name: str(value) for name, value in cfcore.solve(HANDOUT).items()})
    [picture] = lab("/pictures?step=ending&of=rating(U2,M1)").json()["pictures"]
    changed = HANDOUT.to_dict()
    changed["ratings"][0][1] = 1
    then = cfcore.solve(cfcore.Problem.from_dict(changed))
    assert picture["figure"]["data"][0]["y"][0] == pytest.approx(then["score(M1)"])
    assert then["recommend"] != "M1" and f"is {then['recommend']} when the rating is 1" in picture["words"]


@pytest.mark.parametrize(
    ("name", "cause"), [("centred-cosine", "negative similarity"), ("user-pearson", "push")]
)
def test_the_ending_explains_a_prediction_just_when_it_leaves_the_scale(name, cause):
    problem, explained = cfcore.example(name), set()
    low, high = problem.scale
    for user, item in problem.pairs("train"):
        [picture] = problem.family.ending(Sheet(problem), lambda cell: True, f"rating({user},{item})")
        leaves = any(not low <= round(y, 6) <= high for line in picture.figure["data"] for y in line["y"])
        assert ("leave the scale" in picture.words and cause in picture.words) == leaves
        explained.add(leaves)
    assert True in explained


def test_a_shown_solution_is_not_struck_through_and_a_worked_score_is_printed_as_worked(lab):
    lab("/check", answers={"sim(M1,M3)": "0.96"})
    for rung in (1, 2, 3):
        mirror = lab("/help", cell="sim(M1,M3)", rung=rung).json()["boxes"]["sim(M1,M3)"]["mirror"]
    assert (mirror["text"], mirror["status"]) == ("0.81", "shown")
    page = lab().json()["html"]
    assert "<dd>0.90</dd>" in page and "0.89" not in page


def test_a_box_is_given_the_numbers_that_it_needs_and_few_others():
    problem = cfcore.example("neighbourhood")
    problem = problem.asking([*problem.asked, *map(problem.cell, ("baseline(U4,M5)", "sim(M2,M4)"))])

    def shown(name):
        return {cell.name for grid in needs(problem, problem.cell(name)).tables for cell in grid.cells()}

    assert shown("baseline(U4,M5)") == {"mean", "bias(U4)", "bias(M5)"}
    assert shown("sim(M2,M4)") == {f"residual({u},{m})" for m in ("M2", "M4") for u in problem.rated[m]}


def test_half_done_problems_are_listed(lab):
    assert begun(lab.person) == []
    lab("/check", answers={"sim(M1,M3)": "0.81", "sim(M1,M5)": "0.2"})
    [only] = begun(lab.person)
    assert (only.page, only.origin, only.right, only.asked) == ("item-cosine", HANDOUT.digest, 1, 7)


def test_markdown_has_tables_and_maths_but_no_script_or_picture():
    shown = prose_html(
        "| a |\n|-|\n| $x^2$ |\n\n<script>1</script> ![a](//x.example/a) [b](javascript:alert(1)) from $5 "
        "to $10 "
        r"$\text{<img src=x>} \href{//x.example}{y}$"
    )
    assert "<table>" in shown and "<msup>" in shown and "from $5 to $10" in shown
    assert not re.search(r'<script|<img|href="javascript|<m\w+[^>]* href', shown)


def test_where_stars_do_not_count_the_ending_takes_a_rating_away():
    problem = cfcore.example("jaccard")
    [picture] = problem.family.ending(Sheet(problem), lambda cell: True, "")
    assert "when the rating is blank" in picture.words
    assert any(len(set(line["y"])) == 2 for line in picture.figure["data"])
    assert all(needs(problem, cell).tables for cell in problem.asked)
