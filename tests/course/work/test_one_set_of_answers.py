"""A mark is the best total that one set of answers has had, whatever the order in which they came."""

import json
from dataclasses import replace
from itertools import permutations
from random import Random

import pytest
import sqlalchemy as sa

import cfcore
from cfcore.course.assignments import standing_store
from cfcore.course.assignments.rules import Rules
from cfcore.course.database.connections import now, transaction
from cfcore.course.database.schema.work import attempts, works
from cfcore.course.demo import simulated_students
from cfcore.course.marks import extensions, gradebook, regrades
from cfcore.course.work import history, live_view, work_store
from cfcore.course.work.box import boxes_from_json, boxes_to_json
from cfcore.course.work.work import Work
from cfcore.labs.examples import LABS
from cfcore.labs.generator import generate_set
from tests.assignments import DAY, answer, make_assignment, opened, right_answers
from tests.people import make_person

SIM, OTHER, SCORE = "sim(M1,M3)", "sim(M1,M5)", "score(M1)"
HANDOUT = cfcore.example("item-cosine")


def after(*checks, problem=HANDOUT, **rules):
    """Each check starts from what was stored, as on the server."""
    page = Work(1, "assignments", problem, None, {}, Rules(practice=False, **rules))
    for answers in checks:
        page = replace(page, boxes=boxes_from_json(boxes_to_json(page.checked(answers).boxes)))
    return page


def points(student, assignment):
    return gradebook.standing(assignment.id, student).points


@pytest.mark.parametrize("lab", LABS)
def test_in_any_order_the_page_is_judged_as_one_paper_and_the_mark_is_its_best(lab):
    random, problem, fell = Random(lab), cfcore.example(lab), False
    for _ in range(15):
        steps = list(simulated_students.checks(problem, 0.5, random))
        sent = steps + [{name: text} for step in steps for name, text in step.items()]
        random.shuffle(sent)
        page, paper, best = after(problem=problem), {}, 0
        for answers in sent:
            page, paper = page.checked(answers), paper | answers
            verdicts = cfcore.grade(problem, paper)
            assert {name: page.box(name).status for name in paper} == {
                name: verdict.status for name, verdict in verdicts.items()
            }
            total = sum(verdict.earns_mark for verdict in verdicts.values()) / len(problem.ask)
            best, fell = max(best, total), fell or total < best
            assert (page.total, page.mark) == (total, best)
    assert fell


def test_a_score_checked_first_is_carried_once_its_similarities_come():
    score = after({SCORE: "1.48"}, {SIM: "0.71", OTHER: "0.77"}, attempts=1).box(SCORE)
    assert (score.status, score.tries, score.credit, score.unaided) == ("carried", 1, 1, True)


@pytest.mark.parametrize("together", [False, True])
def test_a_carried_score_follows_a_correction_and_its_update_is_free(together):
    slipped = [{SIM: "0.11"}, {SIM: "0.71", OTHER: "0.77"}, {SCORE: "1.11"}, {SCORE: "1.22"}, {SCORE: "1.48"}]
    corrected = after(*slipped, {SIM: "0.81"}, attempts=3)
    score = corrected.box(SCORE)
    assert (score.status, score.mistake, corrected.attempts_left(SCORE)) == ("wrong", None, 0)
    assert "no longer follows" in score.message and corrected.mark == 2 / 7
    mended = [{SCORE: "1.58", SIM: "0.81"}] if together else [{SIM: "0.81"}, {SCORE: "1.58"}]
    updated = after(*slipped, *mended, attempts=3)
    assert (updated.box(SCORE).status, updated.box(SCORE).tries, updated.mark) == ("correct", 3, 3 / 7)


def test_correcting_a_slip_frees_only_the_wrong_answers_that_rest_on_it():
    wrong = {SCORE: "0.11", "score(M4)": "0.11"}
    page = after({SIM: "0.31"}, wrong, dict.fromkeys(wrong, "0.22"), {SIM: "0.81"}, attempts=2)
    page = page.checked({SCORE: "1.58", "score(M4)": "1.09"})
    assert (page.box(SCORE).status, page.box("score(M4)").typed) == ("correct", "0.22")


def test_going_back_and_forth_buys_no_guesses():
    page, guesses = after({SIM: "0.71", OTHER: "0.77"}, {SIM: "0.81"}, attempts=2), set()
    for number in range(10, 40):
        for answers in ({SIM: "0.71"}, {SCORE: "1.48"}, {SIM: "0.81"}, {SCORE: f"0.{number}"}):
            page = page.checked(answers)
        guesses.add(page.box(SCORE).typed)
    assert guesses == {"0.10", "0.11", "1.48"}


def test_the_parts_of_a_box_follow_too():
    problem = cfcore.Problem.from_dict(
        cfcore.example("centred-cosine").to_dict() | {"ask": ["mean(M1)", "sim(M1,M3)"]}
    )
    page = after(problem=problem).with_help(SIM, 1).with_help(SIM, 2)
    slip, ratings = round(cfcore.solve(problem)["mean(M1)"] + 1, 2), problem.rated["M1"]
    own = sum((ratings[user] - slip) ** 2 for user in problem.overlap("M1", "M3")) ** 0.5
    page = page.checked({"norm(M1,M3)": f"{own:.3f}"})
    assert page.box("norm(M1,M3)").status == "wrong"
    assert page.checked({"mean(M1)": str(slip)}).box("norm(M1,M3)").status == "carried"


def test_help_and_lateness_are_fixed_when_a_box_is_first_right(database):
    assignment = make_assignment(
        due_at=now() - DAY, late_until=now() + DAY, late_worth=0.5, help_costs=(0.2, 0.5, 1)
    )
    early, fitted, ta = make_person(), make_person(), make_person("ta")
    for student, answers in ((early, {SIM: "0.71", SCORE: "1.48"}), (fitted, {SCORE: "1.48"})):
        mine = opened(student, assignment)
        work_store.check(student, mine.id, HANDOUT.code, answers, at=now() - 2 * DAY)
        work_store.take_help(student, mine.id, HANDOUT.code, SCORE, 1)
    answer(early, assignment, {SIM: "0.81"})
    assert points(early, assignment) == 1
    answer(early, assignment, {SCORE: "1.58"})
    answer(fitted, assignment, {SIM: "0.71"})
    assert [points(student, assignment) for student in (early, fitted)] == [1.5, 0.4]
    assert not regrades.preview(ta, assignment, regrade=True).changes
    for student in (early, fitted):
        extensions.extend(ta, assignment.id, student.id, now() + DAY)
    assert [points(student, assignment) for student in (early, fitted)] == [2, 0.8]


def test_staff_see_the_page_as_it_stands_and_the_mark_as_it_was_best(database):
    assignment, student, ta = make_assignment(attempts=2), make_person(), make_person("ta")
    answer(student, assignment, {SCORE: "0.11"})
    answer(student, assignment, right_answers(HANDOUT) | {SIM: "0.71", SCORE: "1.48"})
    answer(student, assignment, {SIM: "0.81"})
    progress = live_view.class_progress(ta, assignment.id)
    assert (points(student, assignment), progress.finished, progress.stuck) == (6, 0, ())
    made = [each for each in history.of_student(ta, assignment.id, student) if each.cell == SCORE]
    assert [(each.typed, each.status) for each in made[1:]] == [("1.48", "carried"), ("1.48", "wrong")]


def as_release_0_1_0_left_it(student, assignment, *checks):
    """Each box kept its best mark, and no box followed another."""
    mine, boxes = opened(student, assignment), {}
    with transaction() as connection:
        for minute, (name, typed, status) in enumerate(checks, -60):
            box = boxes.setdefault(name, {"tries": 0, "tried": []})
            box |= {"draft": typed, "typed": typed, "status": status, "value": float(typed)}
            box |= {"tries": box["tries"] + 1, "tried": [*box["tried"], float(typed)]}
            box |= {} if status == "wrong" else {"earned": True, "credit": 1}
            row = {"cell": name, "typed": typed, "status": status, "at": now() + minute * DAY / 1440}
            connection.execute(
                attempts.insert().values(
                    work_id=mine.id, problem=HANDOUT.digest, help=0, grader_version=1, **row
                )
            )
        connection.execute(sa.update(works).where(works.c.id == mine.id).values(boxes=json.dumps(boxes)))
        earned = sum(box.get("credit", 0) for box in boxes.values()) / 7
        standing_store.record(connection, [standing_store.entry(assignment, student.id, earned, None, 0, "")])


def test_a_mark_of_release_0_1_0_stays_until_a_regrade_may_lower_it(database):
    assignment, student, instructor = make_assignment(), make_person(), make_person("instructor")
    checks = [(OTHER, "0.77", "correct"), (OTHER, "0.67", "wrong"), (SIM, "0.71", "wrong")]
    checks += [(SCORE, "1.38", "carried"), (SIM, "0.81", "correct")]
    as_release_0_1_0_left_it(student, assignment, *checks)
    assert opened(student, assignment).mark == 3 / 7
    checked = answer(student, assignment, {"score(M4)": "1.09"})
    assert (checked.box(SCORE).status, checked.total, points(student, assignment)) == ("wrong", 2 / 7, 3)
    extensions.extend(instructor, assignment.id, student.id, now() + 2 * DAY)
    assert not regrades.preview(instructor, replace(assignment, late_worth=0.1)).changes
    for lower, expected in ((False, 3), (True, 2)):
        regrades.apply(instructor, regrades.preview(instructor, assignment, regrade=True), lower=lower)
        assert points(student, assignment) == expected
    extensions.extend(instructor, assignment.id, student.id, now() + 3 * DAY)
    assert points(student, assignment) == 2


def test_what_a_regrade_finds_to_follow_is_kept_for_later_changes_of_terms(database):
    assignment = make_assignment(due_at=now() - DAY, late_until=now() + DAY, late_worth=1)
    student, instructor = make_person(), make_person("instructor")
    checks = [
        (SCORE, "1.48", "wrong"),
        (SIM, "0.71", "wrong"),
        (OTHER, "0.77", "correct"),
        (SIM, "0.21", "wrong"),
    ]
    as_release_0_1_0_left_it(student, assignment, *checks)
    regrades.apply(instructor, regrades.preview(instructor, assignment, regrade=True))
    assert points(student, assignment) == 2
    made = [
        each.counted for each in history.of_student(student, assignment.id, student) if each.cell == SCORE
    ]
    assert made == ["wrong", "carried", "wrong"]
    assert regrades.preview(instructor, assignment, regrade=True).seen[student.id][1] == {}
    regrades.apply(instructor, regrades.preview(instructor, replace(assignment, late_worth=0.5)), lower=True)
    assert points(student, assignment) == 1


def test_an_answer_that_a_regrade_spared_goes_on_counting():
    assignment, student, instructor = (
        make_assignment(tolerance=0.05),
        make_person(),
        make_person("instructor"),
    )
    answer(student, assignment, {SIM: "0.85"})
    regrades.apply(instructor, regrades.preview(instructor, replace(assignment, tolerance=0.01)))
    assert answer(student, assignment, right_answers(HANDOUT) | {SIM: "0.85"}).mark == 1


@pytest.mark.parametrize("seed", range(5))
def test_neighbours_that_leave_no_work_earn_no_prediction_in_any_order(seed):
    problem, cell, unrated = next(
        (problem, cell, peer)
        for problem in generate_set("user-pearson", 20, seed)
        for cell in problem.asked
        if cell.kind.name == "predict" and "neighbours({},{})".format(*cell.names) in problem.ask
        for peer in problem.users
        if peer != cell.names[0] and problem.rating(peer, cell.names[1]) is None
    )
    user, chosen, predicted = cell.names[0], "neighbours({},{})".format(*cell.names), cell.name
    mean = cfcore.solve(problem, [f"mean({user})"])[f"mean({user})"]
    checks = [{chosen: unrated}, {predicted: f"{mean:.2f}"}, {chosen: right_answers(problem)[chosen]}]
    for order in permutations(checks):
        page = after(*order, problem=problem)
        assert (page.box(predicted).status, page.mark) == ("wrong", 1 / len(problem.ask))
