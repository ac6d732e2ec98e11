"""The page on which staff mark writing."""

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now
from cfcore.course.marks import writing
from cfcore.explain.prose import prose_html
from cfcore.web.teaching import parts
from cfcore.web.ui import markup, widgets
from cfcore.web.ui.section_picker import pick_section


def show(staff: Person) -> None:
    st.title("Mark writing", anchor=False)
    listed = [each for each in assignments.listed() if writing.parts_of(each)]
    if not listed:
        st.info("Answers appear here once a published assignment has a written part.")
        return
    usual = next((each for each in listed if writing.unmarked(each.id)), listed[-1])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        assignment = parts.pick_assignment(listed, usual)
        keys = {part.key: part.key for part in writing.parts_of(assignment)}
        key = widgets.choice_in_address("question", "Question", keys, next(iter(keys)), width=120)
        section = pick_section(staff)
        hidden = st.toggle("Hide names", True, key="hide-names", persist_state="session")
    part = writing.part_of(assignment, key)
    if now() <= assignments.terms(assignment.id).ends_for_all_at:
        st.caption(
            "Students can still write. An answer that changes after it is marked becomes unmarked again."
        )
    if part.prose or part.solution:
        with st.expander("The question, and its solution"):
            markup.show(
                f'<div class="prose">{prose_html(part.prose)}{prose_html(part.solution)}</div>', "asked"
            )
    markup.mount("marking", "marking", assignment=assignment.id, part=key, section=section, names=not hidden)
