"""What a tab has not saved, held on the server for the new session that a reload starts."""

import secrets
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.runtime import get_instance
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cfcore.memory import Memory

Value = TypeVar("Value")


class Unsaved(Generic[Value]):
    """A value for each tab, under a key that must name the person whose it is."""

    def __init__(self, most_bytes: int, size: Callable[[Value], int], seconds: float) -> None:
        # For each tab, its session's id and its value. The latest comes last.
        self._by_tab = Memory[dict[str, tuple[str, Value]]](
            most_bytes, lambda tabs: sum(size(value) for _, value in tabs.values()), seconds
        )

    def take(self, key: Hashable) -> Value | None:
        """This tab's own value, or else the latest that a closed tab left behind."""
        tabs = self._by_tab.get(key) or {}
        closed = (tab for tab in reversed(tabs) if not get_instance().is_active_session(tabs[tab][0]))
        if not (tab := _this_tab() if _this_tab() in tabs else next(closed, None)):
            return None
        self.hold(key, tabs[tab][1], instead_of=tab)
        return tabs[tab][1]

    def hold(self, key: Hashable, value: Value | None, instead_of: str = "") -> None:
        """Replace this tab's value, or with None drop it."""
        tabs = dict(self._by_tab.get(key) or {})
        tabs.pop(instead_of or _this_tab(), None)
        if value and (context := get_script_run_ctx()):
            tabs[_this_tab()] = context.session_id, value
        if tabs:
            self._by_tab.keep(key, tabs)
        else:
            self._by_tab.forget(key)


def state_under(prefix: str) -> dict[str, Any]:
    """The part of the session whose keys begin with this."""
    return {key: st.session_state[key] for key in map(str, st.session_state) if key.startswith(prefix)}


def _this_tab() -> str:
    tab: str = st.session_state.setdefault("_tab", secrets.token_hex(8))
    return tab
