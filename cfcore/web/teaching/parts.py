"""Small parts that the teaching pages share. Everything passed to them stays text unless it is Markup."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st
from markupsafe import Markup

from cfcore.course.accounts.people import Person
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.terms import Phase
from cfcore.course.marks.gradebook import Standing
from cfcore.grading.key import key_of
from cfcore.sheet.problem import Problem
from cfcore.web import sitemap
from cfcore.web.http.addresses import address
from cfcore.web.lab.tables import grid_html
from cfcore.web.ui import markup, widgets
from cfcore.web.ui.widgets import plain

_STYLE = Path(__file__).with_name("teaching.css")
BADGES: dict[Phase, str] = {
    "draft": ":gray-badge[Draft]",
    "upcoming": ":violet-badge[Not open yet]",
    "open": ":green-badge[Open]",
    "late": ":orange-badge[Taking late work]",
    "closed": ":gray-badge[Closed]",
}


def style() -> None:
    widgets.style(_STYLE)


def facts(entries: Mapping[str, object]) -> None:
    pairs = (Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(*entry) for entry in entries.items())
    st.html(f'<dl class="cf-facts">{Markup().join(pairs)}</dl>')


def problem_in_brief(problem: Problem, key: str) -> None:
    for at, grid in enumerate((problem.givens, *problem.more_givens)):
        markup.show(grid_html(grid, key_of(problem).exact, {}), key=f"{key}-{at}")
    st.caption(plain(f"Problem {problem.code} asks for {', '.join(problem.ask)}. {problem.situation}"))


def label_of(student: Person) -> str:
    return student.label if student.active else f"{student.label}, dropped"


def names(students: Sequence[Person]) -> dict[int, str]:
    """Each student's name by id, with namesakes told apart."""
    uses = Counter(student.name for student in students)
    return {student.id: student.name if uses[student.name] == 1 else student.label for student in students}


def no_students(staff: Person) -> None:
    if staff.role != "instructor":
        st.info("There are no students yet. The instructor adds them.")
        return
    st.info("There are no students yet. Import your roster, then send out the invitation links.")
    st.page_link(sitemap.page("people"), label="Import a roster")


def nothing_published(promise: str) -> None:
    st.info(f"{promise} once an assignment is published.")
    st.page_link(sitemap.page("manage"))


def student_link(student_id: int, name: str, assignment_id: int) -> Markup:
    link = Markup('<a href="{}?student={}&id={}">{}</a>')
    return link.format(address("/gradebook"), student_id, assignment_id, name)


def number_in_address(name: str) -> int | None:
    """An id from the page's address. Text that is no number gives 0, which is nobody's id."""
    text = st.query_params.get(name)
    return None if text is None else int(text) if text.isdecimal() and len(text) < 10 else 0


def out_of(points: float | None, assignment: Assignment) -> str:
    return "Missing" if points is None else f"{points:g} of {assignment.points:g}"


def mark_of(standing: Standing, assignment: Assignment) -> str:
    return (
        "Not marked yet"
        if standing.waiting and standing.points is None
        else out_of(standing.points, assignment)
    )


def counted(number: float, noun: str) -> str:
    return f"{number:,g} {noun}{'' if number == 1 else 's'}"


def titles(assignments: Sequence[Assignment]) -> dict[int, str]:
    """Each assignment's title by id, with namesakes told apart."""
    uses = Counter(each.title for each in assignments)
    return {
        each.id: each.title if uses[each.title] == 1 else f"{each.title} ({each.id})" for each in assignments
    }


def pick_assignment(assignments: Sequence[Assignment], usual: Assignment) -> Assignment:
    """A box that chooses an assignment, and keeps the choice in the address as ?id=."""
    chosen = widgets.choice_in_address("id", "Assignment", titles(assignments), usual.id, width=320)
    return next(each for each in assignments if each.id == chosen)
