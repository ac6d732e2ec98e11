"""A document as an assignment: answered, marked by staff, changed and carried on."""

import io
from dataclasses import replace
from datetime import timedelta

import pytest

from cfcore.course.assignments import assignments, issuing
from cfcore.course.database.connections import now
from cfcore.course.marks import extensions, from_paper, gradebook, regrades, writing
from cfcore.course.records import backup, next_term, personal
from cfcore.course.work import history, live_view, sizes
from cfcore.course.work.progress import progress
from cfcore.documents import shipped
from cfcore.documents.parts import RubricItem
from cfcore.errors import InputError, NotAllowed
from tests.assignments import DAY, make_assignment, right_answers
from tests.documents.setting import QUIZ, give, points, set_document
from tests.people import make_person


def solve(sitter, part=1):
    problem = history.works_of(sitter.student, sitter.assignment.id, sitter.student)[part - 1].problem
    return sitter.send(part, right_answers(problem))


def test_each_part_earns_its_own_points_and_unmarked_writing_is_not_zero(sit, client_for):
    quiz, ta = set_document(), make_person("ta")
    ann = sit(quiz)
    assert "<strong>books</strong>" in ann.document().json()["html"] and quiz.points == 10
    lab = ann.page(1)["html"]
    assert "book" in lab and "movie" not in lab.lower() and 'name="sim(Emma,Dune)"' in lab
    solve(ann)
    assert points(ann.student, quiz) == 4
    wrong = ann.send(2, "A").json()
    assert (
        wrong["status"] == "wrong"
        and "OF-FIRST" in wrong["feedback"]
        and "OF-SECOND" not in wrong["feedback"]
    )
    assert ann.send(2, "B").json()["status"] == "wrong"  # a choice has one attempt
    assert ann.send(3, "7654 + 1/4").json()["status"] == "correct"
    assert points(ann.student, quiz) == 5

    ann.send(4, "Because.", "drafts")
    assert points(ann.student, quiz) is None and gradebook.all_waiting() == {quiz.id: {ann.student.id}}
    assert client_for(ta).get("/download/grades.csv").text.splitlines()[1].endswith(",")
    give(ta, quiz, ann.student, 0)
    assert points(ann.student, quiz) == 7
    ann.send(4, "Other words.", "drafts")
    assert points(ann.student, quiz) is None
    give(ta, quiz, ann.student, 1)
    assert points(ann.student, quiz) == 6
    assert [step.done for step in live_view.class_progress(ta, quiz.id).steps] == [1, 1, 0, 1, 1]
    assert progress(ann.student).weakest
    assert "RUBRIC" not in "".join(ann.heard) and "SOLUTION-OF" not in "".join(ann.heard)


def test_changing_a_rubric_item_marks_everyone_who_has_it_again(sit, client_for):
    quiz, ta = set_document(), make_person("ta")
    sitters = [sit(quiz, name=f"Wilhelmina {number}") for number in range(3)]
    for sitter, places in zip(sitters, [(0, 1), (0,), (2,)], strict=True):
        sitter.send(4, "Words.", "drafts")
        give(ta, quiz, sitter.student, *places)

    def marks():
        return [points(sitter.student, quiz) for sitter in sitters]

    assert marks() == [3, 2, 0]
    first = writing.rubric(quiz.id, "4")[0]
    writing.save_item(ta, quiz.id, "4", first, RubricItem(0.5, "Vague"))
    assert marks() == [1.5, 0.5, 0]
    with pytest.raises(InputError, match="meanwhile"):
        writing.save_item(ta, quiz.id, "4", first, RubricItem(1, "From a stale page"))
    writing.save_item(ta, quiz.id, "4", writing.rubric(quiz.id, "4")[0], None)
    assert marks() == [1, None, 0]

    path, client = f"/api/marking/{quiz.id}/4", client_for(ta)
    assert "Wilhelmina" not in client.get(path).text and "Wilhelmina" in client.get(f"{path}?names=yes").text
    assert sitters[0].call(path).status_code == 403
    script = client.get(path).json()["scripts"][0]
    sent = {"work": script["work"], "version": script["version"], "items": {}, "was": ""}
    assert client.post(f"{path}/mark", json=sent | {"comment": "Good"}).json()["comment"] == "Good"
    assert "meanwhile" in client.post(f"{path}/mark", json=sent | {"comment": "Bad"}).json()["error"]
    assert (
        "changed this answer" in client.post(f"{path}/mark", json=sent | {"version": "old"}).json()["error"]
    )


def test_a_mended_key_regrades_and_other_parts_are_refused_once_students_begin(sit):
    quiz, instructor = set_document(), make_person("instructor")
    ann, bo = sit(quiz), sit(quiz)
    ann.send(2, "A")
    bo.send(2, "B")
    mended = QUIZ.replace("[ ] First", "[x] First").replace("[x] Second", "[ ] Second")
    plan = regrades.preview(instructor, replace(quiz, text=mended))
    assert {each.student: (each.after, each.gently) for each in plan.changes} == {
        ann.student: (2, 2),
        bo.student: (0, 2),
    }
    regrades.apply(instructor, plan)
    assert [points(each.student, quiz) for each in (ann, bo)] == [2, 2]
    with pytest.raises(InputError, match="line 5: Students have begun"):
        regrades.preview(instructor, replace(quiz, text=mended.replace("| 5   | 3 ", "| 4   | 3 ")))
    swapped = mended.replace("First", "#").replace("Second", "First").replace("] #", "] Second")
    with pytest.raises(InputError, match="line 20: Students have begun"):
        regrades.preview(instructor, replace(quiz, text=swapped))
    writing.begin(instructor, quiz.id, "4")
    heavier = replace(quiz, text=mended.replace("points = 2", "points = 12").replace("RUBRIC-REASON", "New"))
    regrades.apply(instructor, regrades.preview(instructor, heavier))
    assert points(ann.student, quiz) == 12 and assignments.get(quiz.id).points == 20
    writing.begin(instructor, quiz.id, "4")
    assert writing.rubric(quiz.id, "4")[0].label == "New"


@pytest.mark.parametrize("late_until", [None, now() + 9 * DAY], ids=["refused", "worth less"])
@pytest.mark.parametrize(("part", "answer", "action"), [(2, "B", "check"), (4, "Words.", "drafts")])
def test_an_answer_that_waits_in_the_servers_queue_is_not_late(
    sit, wait, monkeypatch, late_until, part, answer, action
):
    quiz = set_document(due_at=now() + timedelta(minutes=10), late_until=late_until)
    ann = sit(quiz)
    path, code = ann.path(part), ann.page(part)["code"]
    with monkeypatch.context() as patch:
        patch.setattr(sizes, "is_large", lambda _: wait(minutes=11))  # asked when its turn comes
        assert ann.call(f"{path}/{action}", {"code": code, "answers": {"answer": answer}}).status_code == 200
    assert now() > quiz.due_at
    if action == "drafts":
        give(make_person("ta"), quiz, ann.student, 0)
    assert points(ann.student, quiz) == 2


def test_late_parts_earn_less_until_an_extension_for_many_excuses_them(sit):
    quiz = set_document(due_at=now() - DAY, late_until=now() + DAY, late_worth=0.5)
    ta, sitters = make_person("ta"), [sit(quiz), sit(quiz)]
    for sitter in sitters:
        sitter.send(2, "B")
        sitter.send(4, "Late words.", "drafts")
        give(ta, quiz, sitter.student, 0, 1)
    assert [points(each.student, quiz) for each in sitters] == [2.5, 2.5]
    ids = [each.student.id for each in sitters]
    with pytest.raises(InputError, match="Nobody was extended"):
        extensions.extend_many(ta, quiz.id, [*ids, make_person().id], now())
    assert points(sitters[0].student, quiz) == 2.5
    assert extensions.extend_many(ta, quiz.id, ids, now() + DAY) == 2
    assert [points(each.student, quiz) for each in sitters] == [5, 5]


def test_each_section_has_its_own_dates_and_solutions_wait_for_the_last(sit, wait):
    hour = timedelta(hours=1)
    later = [(now() + 2 * hour).isoformat(), (now() + 3 * hour).isoformat()]
    quiz = set_document(due_at=now() + hour, sections={"B": later})
    first, second = sit(quiz, section="A"), sit(quiz, section="B")
    assert first.send(2, "B").status_code == 200 and second.document().status_code == 403
    wait(minutes=150)
    assert first.send(3, "1").status_code == first.send(4, "Too late", "drafts").status_code == 403
    assert second.send(2, "B").json()["status"] == "correct"
    assert not gradebook.standing(quiz.id, second.student).is_late(quiz)
    assert "SOLUTION-OF" not in first.page(2)["feedback"] and "pipeline" in assignments.closed_pages(
        second.student
    )
    wait(minutes=31)
    assert "SOLUTION-OF" in first.page(2)["feedback"]


def test_parts_share_a_matrix_that_is_drawn_for_each_student(sit):
    text = '```shared\ndraw = true\n```\n```problem\nmethod = "centred-cosine"\n```\n'
    quiz = set_document(
        text + '```problem\nmethod = "item-cosine"\nask = ["sim(M1,M2)"]\n```\n```written\npoints = 0\n```'
    )
    ta, ann, bo = make_person("ta"), sit(quiz), sit(quiz)

    def matrices(sitter):
        sitter.document()
        return [work.problem.ratings for work in history.works_of(ta, quiz.id, sitter.student)[:2]]

    before = matrices(ann)
    assert before[0] == before[1] != matrices(bo)[0]
    solve(ann, 2)
    ann.send(3, "Stays.", "drafts")
    extensions.replace_problem(ta, quiz.id, ann.student.id)
    assert before[0] != matrices(ann)[0] == matrices(ann)[1]
    assert points(ann.student, quiz) == 1 and ann.page(3)["saved"] == {"answer": "Stays."}


def test_a_poll_and_unmarked_writing_count_for_taking_part(sit):
    quiz = set_document("```choice\npoints = 1\n- [ ] Ban\n- [ ] Cite\n```\n```written\nmarked = false\n```")
    ann = sit(quiz)
    assert [ann.send(1, letter).json()["typed"] for letter in "ABABA"] == list("ABABA")
    ann.send(2, "Our policy.", "drafts")
    assert points(ann.student, quiz) == 2


def test_it_survives_a_backup_next_term_and_erasure(sit):
    homework, instructor = set_document(shipped.texts()["sample-homework"]), make_person("instructor")
    ann = sit(homework)
    ann.document()
    solve(ann, 6)
    ann.send(7, "The centred cosine.", "drafts")
    give(instructor, homework, ann.student, 0, part="7")
    saved, following = io.BytesIO(), io.BytesIO()
    backup.back_up(None, saved)
    next_term.write(None, following, "Spring", next_term.first_day() + 70 * DAY)
    assert b"The centred cosine." in personal.export(None, ann.student.id)
    personal.erase(None, ann.student.id)
    assert writing.scripts(instructor, homework.id, "7") == []
    backup.restore(saved, replace=True)
    assert points(ann.student, homework) == 4 and writing.feedback(homework.id, "7", ann.student.id)[0]
    backup.restore(following, replace=True)
    assert assignments.get(homework.id).text == homework.text and len(writing.rubric(homework.id, "7")) == 3


def test_a_short_forms_instructions_are_markdown_even_if_their_maths_is_not(sit):
    html = (
        sit(make_assignment(instructions="**Bold** $\\bar r$, $x^$ and $5 or $6")).document().json()["html"]
    )
    assert "<strong>Bold" in html and "<math" in html and "$x^$" in html and "$5 or $6" in html


def test_marks_from_paper_enter_the_gradebook(database):
    week, ta = make_assignment(points=10), make_person("ta")
    ann, bo = make_person(name="Ann Lee"), make_person(name="Bo", student_id="00429")
    make_person(name="Twin"), make_person(name="Twin"), make_person(name="Cy")
    table = "Student,Code,Mark,Out of\nann  lee,X,7,14\n429,Y,0,14\nTwin,Z,3,14\nNobody,Z,3,14\nCy,Z,,14\n"
    with pytest.raises(NotAllowed):
        from_paper.read(ann, week.id, from_paper.rows_in(table))
    entries, notes = from_paper.read(ta, week.id, from_paper.rows_in(table))
    assert [note.partition(":")[0] for note in notes] == ["Twin", "Nobody", "Cy"]
    from_paper.enter(ta, week.id, entries)
    assert gradebook.all_points() == {week.id: {ann.id: 5, bo.id: 0}}


def test_a_document_brings_its_parts_once_they_are_drawn_and_never_before_an_exam_starts(sit):
    ann = sit(set_document())
    first = ann.document().json()
    again = ann.document().json()
    assert "works" not in first and again["html"] == first["html"]
    assert list(again["works"].values()) == [ann.page(part) for part in (1, 2, 3, 4)]
    assert {ann.call(f"{ann.path(part)}/needs?cell=answer").status_code for part in (1, 2, 3, 4)} == {400}

    bo = sit(set_document(exam=True, minutes=30))
    issuing.issue(bo.assignment, bo.student.id)
    assert "works" not in bo.document().json() and "Emma" not in bo.heard[-1]
    bo.document("/start", {})
    assert "Emma" in str(bo.document().json()["works"])
