"""A button that runs a long job, shows its progress and remembers its result."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from cfcore.labs.key import TOLERANCE
from cfcore.web import widgets
from cfcore.web.studio.worker import run_apart

Result = TypeVar("Result")


def result_of(clicked: bool, job: Callable[..., Result], *arguments: Any) -> Result | None:
    """The job's result, for as long as its arguments stay the same."""
    memory = f"studio-{job.__name__}"
    if clicked:
        st.session_state.pop(memory, None)
        place = st.empty()
        place.progress(0.0, "Starting")
        with widgets.errors_here():
            result = run_apart(job, *arguments, report=lambda doing, share: _show(place, doing, share))
            st.session_state[memory] = arguments, result
        place.empty()
    remembered: tuple[Any, Result | None] = st.session_state.get(memory, ((), None))
    return remembered[1] if remembered[0] == arguments else None


def _show(place: Any, doing: str, share: float) -> None:
    place.progress(min(share, 1.0), doing)


def file_url(token: str, name: str) -> str:
    return f"/studio-files/{token}/{name}"


def pick_tolerance(key: str) -> float:
    advice = "Honest rounding is always accepted. This much more is allowed on each side."
    return st.number_input(
        "Tolerance",
        0.0,
        1.0,
        TOLERANCE,
        0.005,
        "%.3f",
        key=key,
        help=advice,
        width=125,
        persist_state="session",
    )
