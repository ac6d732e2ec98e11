"""What someone has chosen, typed and made in the studio, held for the new session that a reload starts."""

import pickle
from typing import Any

import streamlit as st

from cfcore.course.accounts.people import Person
from cfcore.memory import SHARES
from cfcore.web.studio.job_button import RUNNING
from cfcore.web.ui.unsaved import Unsaved, state_under

_KEPT = "studio-"
"""How the session's keys begin, if they are kept. A button's or an uploader's value cannot be put back."""

# Pickled, so that its size is known, and beside it the jobs that are under way.
_desks = Unsaved[tuple[bytes, dict[str, Any]]](
    SHARES["studio desks"], lambda desk: len(desk[0]), seconds=2 * 3600
)


def restore(person: Person) -> None:
    if "_studio-restored" not in st.session_state:
        if desk := _desks.take(person):
            choices, jobs = desk
            st.session_state.update(pickle.loads(choices) | jobs | state_under(_KEPT))
        st.session_state["_studio-restored"] = True


def keep(person: Person) -> None:
    _desks.hold(person, (pickle.dumps(state_under(_KEPT)), state_under(RUNNING)))
