"""Links to the practice that staff have set after an assignment."""

from collections.abc import Sequence

import streamlit as st

from cfcore.course.assignments.assignment import FOLLOW_UP
from cfcore.sheet.problem import Problem
from cfcore.web import sitemap


def show(practice: Sequence[Problem]) -> None:
    with st.container(horizontal=True):
        for place, problem in enumerate(practice, 1):
            st.page_link(
                sitemap.page(FOLLOW_UP),
                label=f"Practice {place}: {problem.asked[0].kind.noun}",
                icon=":material/replay:",
                query_params={"problem": problem.digest},
            )
