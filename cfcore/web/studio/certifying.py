"""The certificate of a problem that someone brought, and the offer to mend it."""

from functools import lru_cache

import streamlit as st

from cfcore.export.mending import differences
from cfcore.labs.certificate import weaknesses
from cfcore.labs.problem import Problem
from cfcore.web.studio import jobs
from cfcore.web.studio.running import result_of
from cfcore.web.studio.sources import Chosen
from cfcore.web.widgets import plain

_WEAKNESSES_SHOWN = 8
_weaknesses = lru_cache(maxsize=64)(weaknesses)


def certified(chosen: Chosen) -> Chosen:
    """Show the certificate. In the result, mended problems stand in for those that they were taken for."""
    if isinstance(chosen.source, jobs.Draw):
        return chosen
    taken: dict[Problem, Problem] = st.session_state.setdefault("studio-mended", {})
    _show_certificate(chosen.shown, taken)
    problems = list(dict.fromkeys(taken.get(problem, problem) for problem in chosen.source))
    return Chosen(problems, len(problems), taken.get(chosen.shown, chosen.shown))


def _show_certificate(problem: Problem, taken: dict[Problem, Problem]) -> None:
    if mended := taken.get(problem):
        st.success(_listing("**Certified, with these changes.**", differences(problem, mended)))
        if st.button("Undo the changes"):
            del taken[problem]
            st.rerun()
        return
    if not (weak := _weaknesses(problem)):
        st.success("**Certified.** Honest rounding is accepted, and the classic mistakes are told apart.")
        return
    more = [f"And {len(weak) - _WEAKNESSES_SHOWN} more."] * (len(weak) > _WEAKNESSES_SHOWN)
    st.warning(_listing("**Not certified.** You can still use it.", weak[:_WEAKNESSES_SHOWN] + more))
    clicked = st.button("Find the nearest matrix that passes", icon=":material/build:")
    if nearest := result_of(clicked, jobs.mend, problem):
        st.info(_listing("**This would pass.**", differences(problem, nearest)))
        st.button("Use it", type="primary", on_click=taken.update, args=({problem: nearest},))


def _listing(heading: str, sentences: list[str]) -> str:
    return "\n".join([heading, *(f"- {plain(sentence)}" for sentence in sentences)])
