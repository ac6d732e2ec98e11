"""Each way of choosing an assignment's problems, and the staff's forms, through the page scripts."""

from dataclasses import replace
from unittest.mock import Mock

import pytest
from bs4 import BeautifulSoup
from streamlit.testing.v1 import AppTest

import cfcore
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now
from cfcore.course.database.outages import DatabaseDown
from cfcore.course.lms import registration
from cfcore.course.marks import gradebook, regrades
from cfcore.web import identity
from cfcore.web.sitemap import SITE
from cfcore.web.ui import markup, uploads
from tests.assignments import DAY, answer, make_assignment, opened
from tests.people import make_person


@pytest.fixture
def visit(monkeypatch):
    ta = make_person("ta")
    monkeypatch.setattr(identity, "holder_of", lambda _: ta)
    monkeypatch.setattr(markup, "mount", lambda *_, **__: None)  # a component needs a browser

    def run(page, **query):
        app = AppTest.from_file(SITE / "pages" / f"{page}.py", default_timeout=60)
        app.query_params.update({name: str(value) for name, value in query.items()})
        return app.run()

    return run


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception and not app.error


def new_assignment(visit, source):
    app = visit("manage", id="new")
    labelled(app.text_input, "Title").set_value("Quiz")
    return app.radio[0].set_value(source).run()


def test_staff_give_a_section_its_dates_and_students_more_time(visit):
    ann, bo = make_person(section="A"), make_person(section="B")
    app = new_assignment(visit, "A different problem for each student")
    labelled(app.multiselect, "Sections with dates").set_value(["B"]).run()
    labelled(app.checkbox, "An exam").check().run()
    labelled(app.text_input, "Time limit").set_value("60")
    labelled(app.text_input, "B: due").set_value("soon")
    labelled(app.button, "Publish").click().run()
    assert "B: due" in app.error[0].value
    labelled(app.text_input, "B: due").set_value("2099-01-02 17:00")
    press(app, "Publish")
    (exam,) = assignments.listed()
    assert [assignments.terms(exam.id, each.id).due_at.year == 2099 for each in (ann, bo)] == [False, True]

    app = visit("manage", id=exam.id)
    press(app, "Save")
    assert assignments.listed() == [exam]
    app = visit("manage", id=exam.id)
    labelled(app.multiselect, "Whole sections").set_value(["A"])
    labelled(app.text_input, "Their due date").set_value("2098-01-02 17:00")
    press(app, "Extend for them all")

    app = visit("gradebook", student=ann.id, id=exam.id)
    labelled(app.text_input, "Extra time").set_value("50")
    press(app, "Save the allowance")
    labelled(app.text_input, "Extra minutes").set_value("5")
    press(app, "Save the extension")
    own = assignments.terms(exam.id, ann.id)
    assert (own.due_at.year, own.time_limit.total_seconds()) == (2098, 95 * 60)


def test_a_labs_own_example_closes_that_lab(visit):
    press(new_assignment(visit, "A lab's own example"), "Publish")
    (made,) = assignments.listed()
    assert made.problem == cfcore.example("item-cosine").digest and "item-cosine" in made.closes


def test_a_typed_matrix_is_what_students_get(visit):
    app = new_assignment(visit, "Your own matrix")
    labelled(app.button, "Publish").click().run()
    assert app.error[0].value == "Choose the problem first."
    labelled(app.text_area, "Ratings").set_value(
        "Movie,A,B,C\nUp,5,3,1\nJaws,4,-,2\nHeat,1,2,5\nCars,2,2,-"
    ).run()
    press(app, "Publish")
    assert opened(make_person(), assignments.listed()[0]).problem.items == ("Up", "Jaws", "Heat", "Cars")


def test_saving_an_untouched_form_changes_nothing(visit):
    assignment = make_assignment(
        None, help=1, help_costs=(1 / 3, 0.5, 1), attempts=None, options={"users": 5}
    )
    press(visit("manage", id=assignment.id), "Save")
    assert assignments.get(assignment.id) == assignment


def test_staff_override_and_replace_from_a_students_page(visit):
    assignment, student = make_assignment(), make_person()
    first = answer(student, assignment).problem
    app = visit("gradebook", student=student.id)
    labelled(app.text_input, "Points").set_value("3.5")
    labelled(app.text_input, "Reason").set_value("Shared work")
    press(app, "Override the mark")
    assert gradebook.standing(assignment.id, student).points == 3.5
    press(app, "Remove the override")
    press(app, "Give them a new problem")
    assert gradebook.standing(assignment.id, student).points == 7
    assert opened(student, assignment).problem != first


def test_staff_are_told_that_a_student_has_seen_their_exams_verdicts(visit):
    exam, student = make_assignment(exam=True, solutions=False), make_person()
    answer(student, exam)
    instructor = make_person("instructor")
    regrades.apply(instructor, regrades.preview(instructor, replace(exam, due_at=now() - DAY)))
    app = visit("gradebook", student=student.id)
    labelled(app.text_input, "Their due date").set_value("2098-01-02 17:00")
    assert labelled(app.checkbox, "They have sat this exam and can see which answers were right").value
    first = opened(student, exam).problem
    press(app, "Save the extension")
    assert opened(student, exam).problem != first


def test_marks_from_paper_do_not_replace_a_mark_that_was_not_in_the_preview(visit, monkeypatch):
    assignment, student = make_assignment(), make_person(name="Quinn")
    monkeypatch.setattr(uploads, "file", lambda *_, **__: "Name,Mark\nQuinn,5")
    app = visit("manage", id=assignment.id)
    gradebook.override(make_person("instructor"), assignment.id, student.id, 1, "Copied")
    press(app, "Enter 1 mark")
    assert gradebook.standing(assignment.id, student).points == 1
    assert "preview has just changed" in app.warning[0].value
    press(app, "Enter 1 mark")
    assert gradebook.standing(assignment.id, student).points == 5


def test_the_gradebook_tells_namesakes_apart(visit):
    make_assignment()
    for name, login in (("Sam Okoro", "sam1"), ("Sam Okoro", "sam2"), ("Tom Null", "tom")):
        make_person(name=name, email="", username=login)
    page = BeautifulSoup("".join(each.proto.body for each in visit("gradebook").get("html")), "html.parser")
    assert [name.text for name in page.select(".cf-listing tbody th")] == [
        "Sam Okoro (sam1)",
        "Sam Okoro (sam2)",
        "Tom Null",
    ]


def test_a_ta_sees_the_scores_for_a_connected_lms(visit):
    instructor, _ = make_person("instructor"), make_person()
    assert not visit("gradebook").metric
    registration.configure(instructor, registration.canvas("1"))
    registration.bind(instructor, "1", "course-1", "Networks")
    app = visit("gradebook")
    assert [metric.label for metric in app.metric] == ["Delivered", "Pending", "Failed"]
    assert labelled(app.button, "Send failed and pending again")


@pytest.mark.parametrize("page", ["assignments", "manage", "gradebook", "live", "reflections"])
def test_an_empty_course_draws(visit, page):
    app = visit(page)
    assert not app.exception and app.title


def test_a_bad_number_among_the_conventions_stops_the_save(visit):
    app = new_assignment(visit, "A different problem for each student")
    labelled(app.selectbox, "Lab").set_value("own").run()
    labelled(app.selectbox, "Combine them as").set_value("offset").run()
    labelled(app.selectbox, "Compare their").set_value("residual").run()
    assert not {"Shrinkage", "Damping"} & {box.label for box in app.text_input}
    labelled(app.text_input, "Ridge").set_value("-5")
    labelled(app.button, "Publish").click().run()
    assert "Ridge" in app.error[0].value and not assignments.listed()


def test_typing_outlasts_an_outage(visit, monkeypatch):
    assignment = make_assignment(None)
    app = visit("manage", id=assignment.id)
    labelled(app.text_input, "Points").set_value("30")
    with monkeypatch.context() as patch:
        patch.setattr(assignments, "get", Mock(side_effect=DatabaseDown))
        assert not labelled(app.button, "Save").click().run().text_input
    assert labelled(app.run().text_input, "Points").value == "30"
    press(app, "Save")
    assert assignments.get(assignment.id).points == 30
