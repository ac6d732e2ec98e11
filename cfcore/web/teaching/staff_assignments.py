"""The staff's list of assignments, and what can be done to one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.assignments.assignment import Assignment
from cfcore.course.assignments.terms import Terms
from cfcore.course.database import problems
from cfcore.course.database.connections import now
from cfcore.course.marks import gradebook, regrades
from cfcore.course.marks.regrades import RegradePlan
from cfcore.course.marks.writing import parts_of as written_parts
from cfcore.documents import writing
from cfcore.errors import InputError
from cfcore.web import failures, sitemap
from cfcore.web.identity import require
from cfcore.web.teaching import assignment_form, class_extensions, exam_marks, paper_marks, parts, wording
from cfcore.web.ui import editing, tables, widgets
from cfcore.web.ui.editing import Editor
from cfcore.web.ui.widgets import plain

_TO_COPY = "assignment to copy"
"""The session's key for what the next new assignment starts from."""


def show_list(staff: Person) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Set assignments", anchor=False)
        if st.button("New assignment", type="primary", icon=":material/add:"):
            _go(id="new")
    everything = assignments.all_terms()
    if not everything:
        st.info(
            "There are no assignments yet. One takes a title and a due date; the rest has sensible defaults."
        )
    at, course = now(), dates.calendar()
    roster, points = {student.id for student in people.students()}, gradebook.all_points()
    waiting = gradebook.all_waiting()
    if not roster:
        parts.no_students(staff)
    for terms in reversed(everything):
        assignment = terms.assignment
        submitted = len(roster & {*points.get(assignment.id, ()), *waiting.get(assignment.id, ())})
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            with st.container(gap="xxsmall", width=560):
                st.markdown(f"**{plain(assignment.title)}** &nbsp;{parts.BADGES[terms.phase(at)]}")
                has_opened = terms.phase(at) not in ("draft", "upcoming")
                tally = f" {submitted:,} of {len(roster):,} have answered." if roster and has_opened else ""
                st.caption(
                    f"{wording.problems_in_words(assignment)}.{tally}  "
                    f"\n{wording.next_date(terms, course, at)}."
                )
            with st.container(horizontal=True, horizontal_alignment="right"):
                _link(assignment, "manage", "Edit", ":material/tune:")
                _tools(assignment, "reteach" if terms.phase(at) == "closed" else "live")
    if everything:
        st.page_link(sitemap.page("assignments"), label="See this list as students do")


def _tools(assignment: Assignment, *reports: str) -> None:
    """Links to the pages about one assignment."""
    _link(assignment, "assignments", "Preview", ":material/visibility:")
    if assignment.published:
        for path in (*reports, "marking") if written_parts(assignment) else reports:
            _link(assignment, path)


def _link(assignment: Assignment, path: str, label: str | None = None, icon: str | None = None) -> None:
    st.page_link(sitemap.page(path), label=label, icon=icon, query_params={"id": str(assignment.id)})


def show_new(staff: Person) -> None:
    sitemap.back_to("manage", "All assignments")
    st.title("New assignment", anchor=False)
    start = editing.key_within(assignment_form.name_of(0), "start")

    def read() -> Assignment:
        blank: Assignment = st.session_state.setdefault(start, _blank())
        return blank

    if copied := st.session_state.pop(_TO_COPY, None):
        st.session_state[start] = copied
    with assignment_form.opened(0, read, resumes=not copied) as editor:
        blank = read()
        form = assignment_form.show(editor, blank, 0)
        with _saving(published=False) as published:
            if published is None:
                return
            assignment = form.over(blank, published)
            if published and assignment.span[1] < now():
                raise InputError("With these dates it would have closed already. Move the due date.")
            assignments.create(staff, assignment, form.problem)
            editor.close()
            _go("Published." if published else "Saved as a draft.")


def begin_with(text: str) -> None:
    """Go to the form for a new assignment, with this document in it."""
    st.session_state[_TO_COPY] = replace(_blank(), text=text)
    st.switch_page(sitemap.page("manage"), query_params={"id": "new"})


def _blank() -> Assignment:
    zone, at = dates.calendar().zone, now().replace(second=0, microsecond=0)
    tonight = dates.wall(at, zone).replace(hour=23, minute=59, second=59)
    return Assignment("", at, dates.shifted(tonight.replace(tzinfo=zone), 7, zone))


def show_one(staff: Person, assignment_id: int) -> None:
    sitemap.back_to("manage", "All assignments")
    stored, begun = assignments.get(assignment_id), assignments.begun(assignment_id)
    st.title(plain(stored.title), anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(parts.BADGES[Terms(stored).phase(now())], width="content")
        _tools(stored, "live", "reteach")
    tabs = ["Settings", "Regrade", "Extensions", "Marks from paper", "Copy or delete"]
    settings, regrade, extend, paper, more, *release = st.tabs(
        [*tabs, "Release marks"] if stored.exam else tabs, key=f"tab-{assignment_id}"
    )
    for tab in release:
        with tab, st.container(width=760), widgets.errors_here():
            exam_marks.show(staff, stored)
    with extend, st.container(width=760), widgets.errors_here():
        class_extensions.show(staff, stored)
    with paper, st.container(width=760), widgets.errors_here():
        paper_marks.show(staff, stored)
    with settings, assignment_form.opened(stored.id, lambda: stored) as editor:
        _edit(staff, editor, stored, begun)
    with regrade, widgets.errors_here():
        st.write(
            "Mark every recorded answer again with this release's grader. You see who would change first. "
            "To regrade under another tolerance, change it in the settings."
        )
        if st.button("Preview the regrade", disabled=not begun):
            with st.spinner("Marking…"):
                plan = regrades.preview(staff, stored, regrade=True, was=stored)
            if plan.needs_confirming:
                _confirm(plan)
            else:
                st.success("No mark would change.")
    with more, widgets.errors_here():
        _copy_or_delete(staff, stored, begun)


def _edit(staff: Person, editor: Editor, stored: Assignment, begun: int) -> None:
    form = assignment_form.show(editor, stored, begun)
    with _saving(editor.opened["published"]) as published:
        if published is None:
            return
        with st.spinner("Checking what this does to marks…"):
            plan = regrades.preview(staff, form.over(stored, published), form.problem, was=stored)
        if not plan.needs_confirming:
            regrades.apply(staff, plan)
            editor.close()
            _go(f"{'Saved.' if plan.edited else 'There was no change to save.'} {editor.others_changes}")
        _confirm(plan, editor)


@contextmanager
def _saving(published: bool) -> Iterator[bool | None]:
    """Draw the save buttons. Yields whether to publish, or None until one is pressed."""
    row = st.container(horizontal=True)
    publish = row.button("Save" if published else "Publish", type="primary")
    hide = row.button("Save and hide from students" if published else "Save as a draft")
    try:
        yield True if publish else False if hide else None
    except InputError:
        # The reason may be off the screen. Above the buttons, it would move them away in mid-click.
        st.toast("Not saved. The reason is under the buttons.", icon=":material/error:")
        raise


@st.dialog("Nothing has changed yet", width="medium")
def _confirm(plan: RegradePlan, editor: Editor | None = None) -> None:
    """`editor` is the form that made the plan, if one did."""
    try:
        staff = require(*STAFF)
        if editor and editor.others_changes:
            st.info(plain(editor.others_changes))
        if plan.reopens:
            seen = "see which answers were right" if plan.was.exam else "read the solutions"
            st.warning(f"Students have been able to {seen}, and this lets them answer again.")
        if plan.releases:
            st.warning("With these dates it has closed, and students can read the solutions at once.")
        losers = parts.counted(len(plan.drops), "student")
        lower = bool(plan.drops) and st.checkbox(f"Lower the marks of the {losers} who would lose some")
        if plan.changes:
            _show_changes(plan, lower)
        if staff.role not in plan.roles:
            st.info("Only the instructor can confirm this.")
        row = st.container(horizontal=True)
        confirms = row.button("Confirm", type="primary", disabled=staff.role not in plan.roles)
        if row.button("Cancel"):
            st.rerun()
        if confirms:
            regrades.apply(staff, plan, lower=lower)
            if editor:
                editor.close()
            _go("Regraded." if plan.regrade else "Saved.")
    except failures.EXPECTED as error:
        failures.show(error)


def _show_changes(plan: RegradePlan, lower: bool) -> None:
    rows = [
        {
            "Student": parts.label_of(change.student),
            "Now": change.before,
            "After": change.after if lower else change.gently,
            "Note": "" if not change.drops else "Lowered" if lower else f"Spared a fall to {change.after:g}",
        }
        for change in sorted(plan.changes, key=lambda change: not change.drops)
    ]
    changing = sum(row["Now"] != row["After"] for row in rows)
    scale = f" Marks are scaled to {plan.assignment.points:g} points." if "points" in plan.edited else ""
    st.write(f"**{parts.counted(changing, 'mark')} would change.**{scale}")
    tables.records("Marks before and after", rows)


def _copy_or_delete(staff: Person, stored: Assignment, begun: int) -> None:
    st.write("A copy has the same settings a week later, and no work. You can change it before it is saved.")
    if st.button("Make a copy"):
        st.session_state[_TO_COPY] = replace(dates.moved(stored, 7), id=0, title=f"{stored.title} (copy)")
        _go(id="new")
    if not stored.text and st.button("Make a copy as a document, to add parts to"):
        block = (
            writing.problem_block(problems.load(stored.problem), stored.points)
            if stored.problem
            else writing.drawn_block(stored.method, stored.options, stored.points)
        )
        text = "\n\n".join(filter(None, [f"# {stored.title}", stored.instructions, block]))
        st.session_state[_TO_COPY] = replace(
            stored, id=0, title=f"{stored.title} (copy)", text=text, problem=None
        )
        _go(id="new")
    st.divider()
    if begun and staff.role != "instructor":
        st.write("Students have begun this, so only the instructor can delete it.")
        return
    loss = f"Delete the work and marks of {parts.counted(begun, 'student')} too. This cannot be undone."
    sure = st.checkbox(loss if begun else "No student has begun this. Delete it for good.")
    if st.button("Delete the assignment", disabled=not sure) and sure:  # a student may just have begun
        assignments.delete(staff, stored.id, with_work=bool(begun))
        _go("Deleted.")


def _go(message: str = "", **query: str) -> None:
    st.query_params.from_dict(query)
    if message:
        widgets.done(message)
    st.rerun()
