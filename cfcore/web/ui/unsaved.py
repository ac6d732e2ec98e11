"""A form's unsaved typing, held on the server for the person who typed it.

A reload starts a new session, which takes over the draft of the tab that has closed.
"""

import pickle
import secrets
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cfcore.course.accounts.people import Person
from cfcore.memory import SHARES, Memory

_LARGEST = SHARES["unsaved forms"] // 16
"""In bytes, so that one huge paste cannot push out everyone else's drafts."""


class Draft(NamedTuple):
    state: dict[str, Any]
    """The form's part of the session."""
    typed_over: dict[str, Any]
    """For each field that was changed, the stored value that its box started with."""


class _Held(NamedTuple):
    session_id: str
    pickled: bytes


_by_tab = Memory[dict[str, _Held]](
    SHARES["unsaved forms"], lambda tabs: sum(len(each.pickled) for each in tabs.values()), 12 * 3600
)
"""For each person and form, each tab's draft, the latest last."""


def take(person: Person, form: str) -> Draft | None:
    """This tab's own draft, or else the latest that a closed tab left behind."""
    tabs = dict(_by_tab.get((person, form)) or {})
    closed = (tab for tab in reversed(tabs) if not get_instance().is_active_session(tabs[tab].session_id))
    if not (tab := _this_tab() if _this_tab() in tabs else next(closed, None)):
        return None
    pickled = tabs.pop(tab).pickled
    _by_tab.keep((person, form), tabs | _in_this_tab(pickled))
    draft: Draft = pickle.loads(pickled)
    return draft


def hold(person: Person, form: str, draft: Draft | None) -> None:
    """Replace this tab's draft, or with None drop it."""
    tabs = dict(_by_tab.get((person, form)) or {})
    tabs.pop(_this_tab(), None)
    if draft and len(pickled := pickle.dumps(draft)) <= _LARGEST:
        tabs |= _in_this_tab(pickled)
    if tabs:
        _by_tab.keep((person, form), tabs)
    else:
        _by_tab.forget((person, form))


def _this_tab() -> str:
    tab: str = st.session_state.setdefault("_tab", secrets.token_hex(8))
    return tab


def _in_this_tab(pickled: bytes) -> dict[str, _Held]:
    context = get_script_run_ctx()
    return {_this_tab(): _Held(context.session_id if context else "", pickled)}
