"""The gradebook: the whole class's marks, and the requests that are waiting."""

from collections.abc import Mapping
from statistics import fmean, median

import streamlit as st
from markupsafe import Markup, escape

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.lms import registration
from cfcore.course.marks import gradebook, regrade_requests
from cfcore.sheet.rounding import short
from cfcore.web import sitemap
from cfcore.web.http.addresses import address
from cfcore.web.lms.dashboard import show_scores
from cfcore.web.records import grade_files
from cfcore.web.teaching import parts
from cfcore.web.ui import tables
from cfcore.web.ui.section_picker import pick_section
from cfcore.web.ui.widgets import plain

_REQUESTS_SHOWN = 50


def show(staff: Person) -> None:
    st.title("Gradebook", anchor=False)
    controls = st.container(horizontal=True)
    with controls:
        section = pick_section(staff)
    everyone, waiting = people.students(section, dropped=True), regrade_requests.waiting(staff, section)
    if not everyone:
        parts.no_students(staff)
        return
    labels = {student.id: parts.label_of(student) for student in everyone}
    chosen = controls.selectbox(
        "One student's history", list(labels), None, labels.__getitem__,
        placeholder="Type a name, to extend or override too", width=380,
    )  # fmt: skip
    if chosen:
        st.switch_page(sitemap.page("gradebook"), query_params={"student": str(chosen)})
    connected = ["Scores sent to the LMS"] if registration.contexts() else []
    marks, requests, *sent = st.tabs(["Marks", f"Regrade requests ({len(waiting)})", *connected])
    with marks:
        _marks([student for student in everyone if student.active], section)
    with requests:
        _requests(waiting)
    for tab in sent:
        with tab:
            show_scores(staff)


def _marks(students: list[Person], section: str | None) -> None:
    points, waiting = gradebook.all_points(), gradebook.all_waiting()
    listed = [each for each in assignments.listed(drafts=True) if each.published or each.id in points]
    if not listed:
        parts.nothing_published("Marks appear here")
        return
    if not students:
        st.info("Every student here has been dropped. You can still find their work by name.")
        return
    columns = {each.id: [points.get(each.id, {}).get(student.id) for student in students] for each in listed}
    titles = parts.titles(listed)
    _table(students, {f"{titles[each.id]} /{each.points:g}": each.id for each in listed}, points)
    shown = {student.id for student in students}
    rows = [
        _summary(titles[each.id], each, columns[each.id], len(waiting.get(each.id, set()) & shown))
        for each in listed
    ]
    headings = ["Assignment", "Out of", "Marked", "Unmarked", "Missing", "Mean", "Median"]
    tables.table("Each assignment", headings, rows)
    st.header("Grade files", anchor=False)
    grade_files.offer(section)


def _table(
    students: list[Person], columns: Mapping[str, int], points: Mapping[int, Mapping[int, float]]
) -> None:
    """`columns` has each assignment's id under its heading."""
    names, page = parts.names(students), address("/gradebook")

    # Tab skips these links, or it would take thousands of presses. The box above leads to the same pages.
    def mark(student: int, assignment: int) -> Markup:
        earned = points.get(assignment, {}).get(student)
        shown = "–" if earned is None else f"{earned:g}"
        return Markup(f'<a tabindex="-1" href="{page}?student={student}&amp;id={assignment}">{shown}</a>')

    def name(student: int) -> Markup:
        return Markup(f'<a tabindex="-1" href="{page}?student={student}">{escape(names[student])}</a>')

    rows = [(name(s.id), s.section, *(mark(s.id, each) for each in columns.values())) for s in students]
    tables.listing("Each student's points on each assignment", ["Student", "Section", *columns], rows)
    st.caption(
        "A dash is not a zero: they checked nothing, or their work is not marked yet. "
        "Click a heading to sort, or a mark to see how it was made. Grade files, below, has the downloads."
    )


def _summary(
    title: str, assignment: Assignment, column: list[float | None], unmarked: int
) -> tuple[object, ...]:
    marks = [points for points in column if points is not None]
    averages = (short(average(marks), 2) if marks else "–" for average in (fmean, median))
    return (
        title,
        f"{assignment.points:g}",
        len(marks),
        unmarked,
        len(column) - len(marks) - unmarked,
        *averages,
    )


def _requests(waiting: list[regrade_requests.Request]) -> None:
    if not waiting:
        st.write("No request is waiting. Students ask from an assignment's “Your mark” tab.")
    titles, when = parts.titles(assignments.listed(drafts=True)), dates.calendar().when
    for request in waiting[:_REQUESTS_SHOWN]:
        with st.container(border=True, gap="xsmall", width=760):
            link = {"student": str(request.student.id), "id": str(request.assignment_id)}
            label = f"**{plain(request.student.name)}**, {plain(titles[request.assignment_id])}"
            st.page_link(sitemap.page("gradebook"), label=label, icon=":material/reply:", query_params=link)
            st.markdown(plain(request.message))
            st.caption(when(request.asked_at))
    if waiting[_REQUESTS_SHOWN:]:
        st.caption(f"These are the oldest {_REQUESTS_SHOWN}.")
