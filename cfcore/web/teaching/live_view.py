"""The live view. In projector mode no name reaches the browser."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from cfcore.course.accounts import people, projectors
from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import assignments, dates
from cfcore.course.database.connections import now
from cfcore.course.work import live_view
from cfcore.course.work.live_view import ClassProgress
from cfcore.web import failures
from cfcore.web.http import cookies
from cfcore.web.identity import require
from cfcore.web.teaching import parts
from cfcore.web.ui import tables
from cfcore.web.ui.section_picker import pick_section

REFRESH_SECONDS = 5
_MISTAKES_SHOWN, _MISTAKES_PROJECTED, _NAMES_SHOWN = 8, 3, 40


def show(staff: Person) -> None:
    st.title("Live class", anchor=False)
    published, at = assignments.listed(), now()
    if not published:
        parts.nothing_published("This page follows the class")
        return
    opened = [each for each in published if each.opens_at <= at] or published[:1]
    usual = max(opened, key=lambda each: (each.due_at >= at, each.opens_at))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        assignment = parts.pick_assignment(published, usual)
        section = pick_section(staff)
        if "projector" in st.query_params:  # a bookmark of the wall must not bring up names
            projectors.switch(staff, _browser(), on=True)
            del st.query_params["projector"]
        st.session_state["projector"] = projectors.is_on(staff, _browser())
        projector = st.toggle("Projector mode: no names", key="projector", on_change=_switch_projector)
    _refreshing(assignment.id, section, projector)


def _browser() -> str:
    return st.context.cookies.get(cookies.GUEST, "")


def _switch_projector() -> None:
    projectors.switch(require(*STAFF), _browser(), st.session_state["projector"])


@st.fragment(run_every=REFRESH_SECONDS)
def _refreshing(assignment_id: int, section: str | None, projector: bool) -> None:
    try:
        staff = require(*STAFF)
        if projectors.is_on(staff, _browser()) != projector:  # it was switched in another tab
            st.rerun()
        progress = live_view.class_progress(staff, assignment_id, section)
    except failures.EXPECTED as error:
        failures.show(error)
        return
    with st.container(key="wall" if projector else "live"):
        counts = {
            "Finished": progress.finished,
            "Working": progress.working,
            **({"Closed before they finished": progress.unfinished} if progress.unfinished else {}),
            "Not begun": len(progress.not_begun),
        }
        parts.facts(counts if projector or progress.unmarked else counts | {"Stuck": len(progress.stuck)})
        if not progress.steps:
            st.info("Nobody has typed an answer yet. This page keeps itself up to date.")
            return
        _progress(progress)
        if progress.unmarked:
            st.write("This exam is marked once everyone has finished. Until then, “Done” means answered.")
        else:
            if not projector:
                _stuck(progress, assignment_id)
            with st.container(key="faults"):
                _mistakes(progress, _MISTAKES_PROJECTED if projector else _MISTAKES_SHOWN)
        if progress.not_begun and not projector:
            _not_begun(progress.not_begun)
        st.caption(f"As of {dates.calendar().when(now())}. It updates every {REFRESH_SECONDS} seconds.")


def _progress(progress: ClassProgress) -> None:
    st.header("How far the class is", anchor=False)
    bar = Markup(
        '<div class="cf-bar"><span class="done" style="width:{:.1%}"></span><span class="trying" '
        'style="width:{:.1%}"></span></div>'
    )
    rows = [
        (
            step.name,
            step.done,
            step.trying,
            bar.format(step.done / progress.students, step.trying / progress.students),
        )
        for step in progress.steps
    ]
    tables.table(
        "Students at each step",
        ["Step", "Done", "Trying", f"Of {parts.counted(progress.students, 'student')}"],
        rows,
    )


def _mistakes(progress: ClassProgress, most: int) -> None:
    st.header("Commonest mistakes", anchor=False)
    if progress.mistakes:
        _counts("Students who made each mistake", "The feedback that they got", progress.mistakes[:most])
    else:
        st.write("No known mistake has come up.")
    if progress.slips:
        st.header("Slips, with the right method", anchor=False)
        _counts("Students who made each slip", "What was found in their working", progress.slips[:most])


def _counts(caption: str, heading: str, faults: Sequence[live_view.CommonMistake]) -> None:
    said = Markup("<b>{}.</b> {}")
    rows = [(said.format(each.step, each.question), each.now, each.so_far) for each in faults]
    tables.table(caption, [heading, "Now", "So\N{NO-BREAK SPACE}far"], rows)


def _stuck(progress: ClassProgress, assignment_id: int) -> None:
    st.header("Who is stuck", anchor=False)
    names = parts.names(people.students(dropped=True))
    # Two columns, since a TA reads this on a phone while walking the room.
    who, what = Markup("{}<br>{}"), Markup("Typed <b>{}</b> for {}. {}")
    rows = [
        (
            who.format(parts.student_link(each.student.id, names[each.student.id], assignment_id), each.why),
            what.format(each.box.typed, each.cell, each.question),
        )
        for each in progress.stuck[:_NAMES_SHOWN]
    ]
    if rows:
        tables.table("Students who are stuck", ["Student", "Where"], rows)
    else:
        st.write("Nobody seems to be.")
    if progress.stuck[_NAMES_SHOWN:]:
        st.caption(f"These are the {_NAMES_SHOWN} who checked last. Choose a section to see others.")


def _not_begun(students: Sequence[Person]) -> None:
    st.header("Not begun", anchor=False)
    names = parts.names(people.students(dropped=True))
    absent = [names[each.id] for each in students]
    _names(absent[:_NAMES_SHOWN])
    if more := absent[_NAMES_SHOWN:]:
        with st.expander("The others", key="not-begun"):
            _names(more)


def _names(names: Sequence[str]) -> None:
    """Each set apart, since a name such as "Okoro, Sam" has a comma of its own."""
    items = Markup().join(map(Markup("<li>{}</li>").format, names))
    st.html(f'<ul class="cf-names">{items}</ul>')
