"""Which work a lab's page shows."""

from functools import partial

import streamlit as st

from cfcore.course.database import problems
from cfcore.course.work import practice
from cfcore.documents import shipped
from cfcore.labs.examples import LABS, example
from cfcore.sheet.problem import Problem
from cfcore.web.identity import visitor
from cfcore.web.lab import another
from cfcore.web.ui import markup, widgets

OWN_PROBLEM = "problem"
"""The page for a problem that belongs to none of the labs."""


def show_lab(name: str) -> None:
    st.title(shipped.lab(name).title, anchor=False)
    st.write(LABS[name].summary)
    show_practice(name)
    another.expect(name)
    if notebook := example(name).family.notebook:
        st.download_button(
            "Download this lab as a Python notebook",
            partial(notebook, name),
            f"{name}.ipynb",
            "application/x-ipynb+json",
            on_click="ignore",
            icon=":material/code:",
        )


def show_practice(page: str) -> None:
    """The problem that the address names, or else the last one opened here, or else the lab's example."""
    person = visitor()
    current, linked = practice.latest(person, page), st.query_params.get("problem")
    chosen: Problem | None = None
    with widgets.errors_here():
        if linked and not (current and linked == current[1]):
            chosen = problems.load_shared(linked)
    if not chosen and not current and page in LABS:
        chosen = example(page)
    if chosen:
        current = practice.open_problem(person, page, chosen), chosen.digest
    if current:
        work_id, digest = current
        # The browser writes the address. Setting it here would add to the history, and so undo every Back.
        in_address = bool(linked) or page not in LABS or digest != example(page).digest
        markup.mount("practice", "lab", work=work_id, problem=digest, inAddress=in_address)
