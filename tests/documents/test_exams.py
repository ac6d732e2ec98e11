"""An exam keeps its time, counts what was typed, and gives nothing away before everyone has finished."""

import re
from dataclasses import replace
from datetime import timedelta

import pytest

import cfcore
from cfcore.course.assignments import assignments
from cfcore.course.database import problems
from cfcore.course.database.connections import now, transaction
from cfcore.course.marks import exams, extensions, gradebook, regrades
from cfcore.course.records import personal
from cfcore.course.work import history, practice
from cfcore.course.work.progress import progress
from cfcore.documents.reading import read_document
from cfcore.errors import InputError, NotAllowed
from cfcore.labs.examples import LABS
from cfcore.sheet.rounding import fixed
from cfcore.sheet.steps import on_the_page, steps
from cfcore.web.lab.document_view import preview_html
from tests.assignments import make_assignment, right_answers
from tests.documents.setting import give, points, set_document
from tests.people import make_person

HOUR = timedelta(hours=1)


def set_exam(**settings):
    return set_document(**{"exam": True, "minutes": 30, "due_at": now() + HOUR, "help": 3} | settings)


def started(sitter):
    sitter.document("/start", {})
    return sitter


def test_right_and_wrong_answers_look_alike_until_the_close(sit, wait):
    exam, ta = set_exam(), make_person("ta")
    right, wrong, absent = sit(exam), sit(exam), sit(exam)
    assert "Emma" not in right.document().text and "Which?" not in right.heard[-1]
    with pytest.raises(NotAllowed, match="start"):
        right.path(1)
    started(right), started(wrong)
    problem = history.works_of(ta, exam.id, right.student)[0].problem
    key = {name: f"{value:.3f}" for name, value in cfcore.solve(problem).items()}
    sent = {right: (key, "B", "7654.25"), wrong: (dict.fromkeys(key, "0.123"), "A", "1111.11")}
    for sitter, answers in sent.items():
        sitter.heard.clear()
        for part, answer in enumerate(answers, 1):
            sitter.send(part, answer)
        sitter.send(4, "Words.", "drafts")
        give(ta, exam, sitter.student, 0 if sitter is right else 2)

    def pry(sitter):
        code = sitter.page(1)["code"]
        for part in range(1, 5):
            path = sitter.path(part)
            sitter.call(path), sitter.call(f"{path}/boxes")
            refused = [
                sitter.call(f"{path}/pictures?step={step}")
                for step in ("similarities", "predictions", "ending")
            ]
            refused += [
                sitter.call(f"{path}/{aid}?cell={cell}")
                for aid in ("working", "needs")
                for cell in ("sim(Emma,Dune)", "answer")
            ]
            for action in ("help", "guess", "ask-all", "another", "start-over"):
                asked = {"cell": "sim(Emma,Dune)", "rung": 1, "step": "similarities", "option": ""}
                refused.append(
                    sitter.call(f"{path}/{action}", asked | {"code": code, "wanted": True, "example": False})
                )
            assert {response.status_code for response in refused} <= {400, 403, 409}
        assert points(sitter.student, exam) is None and progress(sitter.student).weakest is None
        assert history.of_student(ta, exam.id, sitter.student) == []
        assert assignments.closed_pages(sitter.student) >= {"problem", "pipeline", *LABS}

    for minutes in (0, 45):  # during their time, and after it while others may still sit
        wait(minutes=minutes)
        exams.mark_closed()
        pry(right), pry(wrong)
    typing = r'0\.123|1111\.11|7654\.25| checked|"answer":"[AB]"|"owner":\d+|' + "|".join(
        map(re.escape, key.values())
    )
    assert [re.sub(typing, "", text) for text in right.heard] == [
        re.sub(typing, "", text) for text in wrong.heard
    ]
    heard = "".join(wrong.heard)
    assert not re.search(r"FEEDBACK|SOLUTION-OF|RUBRIC|7654|\bcorrect|\bwrong\b", heard)
    assert not [value for value in cfcore.solve(problem).values() if fixed(value) in heard]
    with transaction() as connection:
        problems.store(connection, problem, shared=True)
    with pytest.raises(InputError):
        problems.load_shared(problem.digest)
    with pytest.raises(NotAllowed):
        right.student.require("student") and assignments.require_page(right.student, "problem")
    own = practice.open_problem(right.student, "problem", problem)
    assert right.call(f"/api/work/{own}").status_code == 403
    assert b"Emma" not in personal.export(None, absent.student.id)

    wait(minutes=16)
    exams.mark_closed()
    assert [points(each.student, exam) for each in (right, wrong, absent)] == [9, 0, None]
    assert right.page(2)["status"] == "correct" and "SOLUTION-OF" in wrong.page(2)["feedback"]
    assert assignments.closed_pages(right.student) == set()
    assert not regrades.preview(make_person("instructor"), exam, regrade=True).changes


def test_time_runs_from_the_start_and_the_last_typing_counts(sit, wait):
    exam = set_exam()
    ann = sit(exam)
    wait(minutes=10)
    started(ann)
    ann.send(2, "B")
    assert ann.send(3, "1 +").json()["status"] == "unreadable"
    wait(minutes=20)
    assert started(ann).document().json()["seconds_left"] == pytest.approx(600, abs=20)
    wait(minutes=10)
    ann.send(2, "A", "drafts")  # in flight as time ends, and never checked
    ann.send(3, "7654.25", "drafts")
    wait(seconds=40)
    assert ann.send(2, "B", "drafts").status_code == 403 and ann.document("/clock").json()["stage"] == "over"
    wait(minutes=21)
    ann.document()
    assert points(ann.student, exam) == 1


def test_an_allowance_lengthens_the_limit_and_the_window_and_holds_everyones_marks(sit, wait):
    exam, ta = set_exam(due_at=now() + HOUR / 2), make_person("ta")
    ann, bo, cy = sit(exam), sit(exam), sit(exam)
    extensions.allow_extra_time(ta, ann.student.id, 0.5)
    started(ann), started(bo).send(2, "B")
    wait(minutes=40)
    exams.mark_closed()
    assert ann.send(2, "B").status_code == 200 and bo.send(2, "A").status_code == 403
    assert points(bo.student, exam) is None and cy.document("/start", {}).status_code == 403
    assert "Which?" not in cy.document().text and "pipeline" in assignments.closed_pages(ann.student)
    with pytest.raises(InputError, match="extra minutes"):
        extensions.extend(ta, exam.id, bo.student.id, now() + HOUR)
    extensions.extend(ta, exam.id, bo.student.id, now() + HOUR, extra_minutes=20)
    assert bo.send(3, "7654.25").status_code == 200
    wait(minutes=80)
    exams.mark_closed()
    assert [points(each.student, exam) for each in (ann, bo)] == [2, 3]
    assert not gradebook.standing(exam.id, ann.student).is_late(exam, 0.5)


def test_an_answer_that_honest_rounding_can_reach_earns_its_mark(sit, wait):
    problem = cfcore.example("neighbourhood")
    name, text = next(
        (name, text)
        for name, value in cfcore.solve(problem).items()
        if isinstance(value, float)
        for text in (f"{value + step / 100:.2f}" for step in range(-9, 10))
        if cfcore.grade(problem, {name: text})[name].plausible
    )
    exam = make_assignment(problem, exam=True, due_at=now() + HOUR, points=len(problem.ask))
    ann = sit(exam)
    ann.send(1, {name: text}, "drafts")
    assert ann.call(f"{ann.path(1)}/pictures?step=similarities").status_code == 400
    wait(minutes=61)
    exams.mark_closed()
    assert points(ann.student, exam) == 1
    instructor = make_person("instructor")
    assert not regrades.preview(instructor, exam, regrade=True).changes
    with pytest.raises(InputError, match="exam"):
        regrades.preview(instructor, replace(exam, exam=False))


def test_a_make_up_sitting_is_marked_at_its_own_close(sit, wait):
    exam, ta = set_exam(solutions=False), make_person("ta")
    ann, bo = started(sit(exam)), sit(exam)
    ann.send(1, right_answers(history.works_of(ta, exam.id, ann.student)[0].problem), "drafts")
    wait(hours=2)
    exams.mark_closed()
    extensions.extend(ta, exam.id, bo.student.id, now() + HOUR)
    assert started(bo).send(2, "B").json()["status"] == "blank"
    assert [points(each.student, exam) for each in (ann, bo)] == [4, None]
    wait(hours=2)
    exams.mark_closed()
    assert points(bo.student, exam) == 2


@pytest.mark.parametrize("lab", LABS)
def test_asking_only_the_last_step_prints_no_worked_number(lab):
    whole = cfcore.example(lab)
    last = steps(whole)[-1].asked[-1]
    document = read_document(f'```problem\nexample = "{lab}"\nask = ["{last.name}"]\nformulas = false\n```')
    html = preview_html(document, document.copy()).partition('class="author-key"')[0]
    worked = on_the_page(whole)
    values = {fixed(value) for cell in worked if isinstance(value := whole_sheet(whole)[cell], float)}
    givens = {
        fixed(whole_sheet(whole)[cell]) for cell in worked | set(whole.givens.cells()) if cell.kind.given
    }
    assert values and not (values - givens) & set(re.findall(r"−?\d+\.\d\d\b", html))
    assert "<math" not in html and "pictures" not in html


def whole_sheet(problem):
    from cfcore.grading.key import key_of

    return key_of(problem).exact
