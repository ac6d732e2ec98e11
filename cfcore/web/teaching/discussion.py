"""Staff's side of the discussion: reading the reflections, and editing the prompts."""

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import dates
from cfcore.course.work import reflections
from cfcore.web.ui import editing
from cfcore.web.ui.section_picker import pick_section
from cfcore.web.ui.widgets import plain

_ON_A_PAGE = 25


def show_reflections(staff: Person) -> None:
    with st.container(horizontal=True):
        section = pick_section(staff)
        wanted = st.text_input("Find a name or a word", width=300).strip().casefold()
    written = reflections.of_students(staff, section)
    found = [each for each in written if wanted in f"{each.student.name}\n{each.text}".casefold()]
    matching = f", and {len(found):,} match" if wanted else ""
    st.write(
        f"**{len(written):,} of {len(people.students(section)):,}** students have written one{matching}."
    )
    start = 0
    if len(found) > _ON_A_PAGE:
        start = st.selectbox(
            "Show", range(0, len(found), _ON_A_PAGE),
            format_func=lambda first: f"{first + 1} to {min(first + _ON_A_PAGE, len(found))}", width=220,
        )  # fmt: skip
    when = dates.calendar().when
    for each in found[start : start + _ON_A_PAGE]:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{plain(each.student.name)}** &nbsp;:gray[{when(each.saved_at)}]")
            st.text(each.text)


def show_prompts(staff: Person) -> None:
    with editing.form("prompts", lambda: {"prompts": "\n\n".join(reflections.prompts())}) as form:
        form.text("prompts", "The discussion page's prompts, one a line", height=380)
        st.caption("Save it empty to bring back the usual prompts.")
        if form.submit("Save the prompts"):
            with form.saving() as values:
                reflections.set_prompts(staff, values["prompts"])
            form.done("The discussion page has the new prompts.")
