"""The box in which staff choose a section of the class."""

import streamlit as st

from cfcore.course.accounts import people
from cfcore.course.accounts.people import Person


def pick_section(staff: Person) -> str | None:
    """The choice starts at a TA's own section, and follows them from page to page."""
    if not (sections := people.sections()):
        return None
    choices = ["", *sections]
    own = staff.sections[0] if len(staff.sections) == 1 and staff.sections[0] in sections else ""
    chosen = st.selectbox(
        "Section",
        choices,
        choices.index(own),
        lambda section: section or "All sections",
        key="section",
        width=220,
        persist_state="session",
    )
    return chosen or None
