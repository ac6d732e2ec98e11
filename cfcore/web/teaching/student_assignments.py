"""Assignments as a student sees them. Staff see the same, as a preview."""

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.terms import Terms
from cfcore.course.database.connections import now
from cfcore.course.marks import gradebook, regrade_requests
from cfcore.course.reteaching import follow_ups
from cfcore.web import sitemap
from cfcore.web.teaching import follow_up_links, marks, parts, wording
from cfcore.web.ui import editing, markup, widgets
from cfcore.web.ui.widgets import plain

_GROUPS = {
    "Open now": ("open", "late"),
    "Coming up": ("upcoming",),
    "Closed": ("closed",),
    "Drafts": ("draft",),
}


def show_list(person: Person) -> None:
    st.title("Assignments", anchor=False)
    at, course = now(), dates.calendar()
    visible = [own for own in assignments.all_terms(person.id) if own.assignment.published or person.is_staff]
    if not visible and person.is_staff:
        parts.nothing_published("Students find their work here")
    elif not visible:
        st.info("Nothing has been set yet. The labs are there for practice in the meantime.")
    elif person.is_staff:
        st.caption("This is what students see, apart from drafts. Open one to preview it.")
    practice = follow_ups.listed()
    for heading, phases in _GROUPS.items():
        if group := [own for own in visible if own.phase(at) in phases]:
            st.header(heading, anchor=False)
        for own in group[::-1] if heading == "Closed" else group:
            assignment, phase = own.assignment, own.phase(at)
            standing = gradebook.standing(assignment.id, person)
            with st.container(border=True, gap="xxsmall", width=760):
                with st.container(
                    horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
                ):
                    title, link = f"**{plain(assignment.title)}**", {"id": str(assignment.id)}
                    st.page_link(sitemap.page("assignments"), label=title, query_params=link)
                    is_missing = standing.points is None and not standing.waiting
                    unmarked = person.is_staff or (is_missing and phase != "closed")
                    mark = (
                        parts.counted(assignment.points, "point")
                        if unmarked
                        else parts.mark_of(standing, assignment)
                    )
                    st.markdown(mark if unmarked else f"**{mark}**", width="content")
                st.caption(wording.next_date(own, course, at))
                if assignment.id in practice:
                    st.markdown("Follow-up practice on what the class found hard, with no marks:")
                    follow_up_links.show(practice[assignment.id])


def show_one(person: Person, assignment_id: int) -> None:
    sitemap.back_to("assignments", "Assignments")
    own, at = assignments.terms_for(person, assignment_id), now()
    assignment = own.assignment
    st.title(plain(assignment.title), anchor=False)
    parts.facts(wording.terms_in_words(own, dates.calendar(), at))
    if not person.is_staff:
        assignments.require_opened(own, at)
    if person.is_staff:
        _preview_note(person, own)
        _show_document(assignment_id, version=assignments.open_work(person, assignment_id))
        return
    standing = gradebook.standing(assignment_id, person)
    if standing.override is not None:
        st.info(
            f"Staff have set your mark to {parts.out_of(standing.points, assignment)}. “Your mark” says why."
        )
    # The lab checks answers without running this page, so the mark is read when its tab is opened.
    lab, mark = st.tabs(
        ["Questions" if assignment.text else "The lab", "Your mark"],
        key=f"tab-{assignment_id}",
        on_change="rerun",
    )
    with lab:
        _show_document(assignment_id)
    if mark.open and own.held(at):
        mark.info("Answers are marked once everyone has finished. Yours are saved as you type them.")
    elif mark.open:
        with mark, st.container(width=900):
            with editing.above_form():
                marks.show_mark(person, own, standing)
            _regrade_requests(person, assignment_id)
            with st.expander("Every answer that you checked"):
                marks.show_attempts(person, assignment_id, person)


def _show_document(assignment_id: int, version: int = 0) -> None:
    """Another `version` draws it afresh. Its routes check who is asking."""
    markup.mount("document", "lab", path=f"/api/assignments/{assignment_id}", version=version)


def _preview_note(staff: Person, own: Terms) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Preview.** Attempts and help work as they do for students. "
            "Dates do not apply, and nothing reaches the gradebook."
        )
        if st.button("Reset the preview"):
            assignments.reset_preview(staff, own.assignment.id)
            widgets.done("The preview is as new.")
        st.page_link(
            sitemap.page("manage"),
            label="Settings",
            icon=":material/tune:",
            query_params={"id": str(own.assignment.id)},
        )


def _regrade_requests(student: Person, assignment_id: int) -> None:
    st.header("Ask for a regrade", anchor=False)
    requests = regrade_requests.of_student(student, assignment_id)
    with editing.above_form():
        for request in requests:
            with st.container(border=True, gap="xsmall"):
                marks.show_request(request)
    name = f"ask-{assignment_id}"
    # Another tab may have sent one meanwhile. The form then stays, with the refusal and what was typed.
    if all(request.answered_at for request in requests) or editing.is_open(name):
        with editing.form(name, lambda: {"message": ""}) as form:
            form.text("message", "Which answer should staff look at again, and why?", height=120)
            if form.submit("Send to staff", primary=False):
                regrade_requests.ask(student, assignment_id, form.touched.get("message", ""))
                form.done("Sent. The reply will appear here.")
