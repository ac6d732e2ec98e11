"""One problem as it will print, and its key."""

from functools import lru_cache

import streamlit as st
from markupsafe import Markup

from cfcore.export.questions import Solved, answer_key, prompt, written
from cfcore.export.worksheets import worksheets_and_keys
from cfcore.labs.problem import Problem
from cfcore.web.widgets import plain

_VIEWS = ("Worksheet", "Key and mistakes", "Worked key")


@lru_cache(maxsize=16)
def _pages(problem: Problem, tolerance: float) -> tuple[str, str]:
    return worksheets_and_keys([problem], tolerance)


def show_preview(problem: Problem, tolerance: float) -> None:
    row = st.container(horizontal=True, horizontal_alignment="distribute")
    view = row.segmented_control(
        "Preview", _VIEWS, default=_VIEWS[0], required=True, key="studio-view", label_visibility="collapsed"
    )
    if row.button("Try it in the lab", icon=":material/edit:", type="tertiary"):
        from cfcore.web.lab.page import open_in_lab

        open_in_lab(problem)
    if view == "Key and mistakes":
        for solved in answer_key(problem, tolerance).values():
            _show_key(solved)
        return
    st.iframe(_pages(problem, tolerance)[view == "Worked key"], alt=f"{view} {problem.code}")


def _show_key(solved: Solved) -> None:
    heading = f"**{solved.label}** {plain(prompt(solved.cell))}: **{plain(written(solved.value))}**"
    accepted = f" (accept {plain(solved.accepted)})" * (solved.accepted != written(solved.value))
    with st.expander(heading + accepted, expanded=solved.label == "Q1"):
        if not solved.slips:
            st.caption("No catalogued mistake changes this answer.")
            return
        cell = 'style="padding: 0.2rem 1rem 0.2rem 0; text-align: left; vertical-align: top"'
        row = Markup(f"<tr><th scope='row' {cell}>{{}}</th><td {cell}>{{}}</td></tr>")
        rows = Markup().join(
            row.format(written(slip.value), "Marked right here. " * slip.accepted + slip.question)
            for slip in solved.slips
        )
        head = f"<tr><th {cell}>Gives</th><th {cell}>What the student is asked</th></tr>"
        st.html(f'<table style="font-size: 0.9rem">{head}{rows}</table>')
