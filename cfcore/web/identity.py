"""Who is looking at a page. Each call asks the database, so an ended sign-in stops working at once."""

import streamlit as st

from cfcore.course.accounts.people import Person, Role
from cfcore.web.http.senders import holder_of


def visitor() -> Person:
    """The person looking at this page. Call it in every fragment and callback that acts for them."""
    person = holder_of(st.context.cookies)
    # A browser that reconnects with someone else's cookie resumes the same session.
    if st.session_state.setdefault("_visitor", (person.id, person.role)) != (person.id, person.role):
        st.session_state.clear()
        st.session_state["_visitor"] = (person.id, person.role)
        st.rerun()
    return person


def require(*roles: Role) -> Person:
    """The visitor, if they have one of these roles; otherwise the page stops with a plain sentence."""
    return visitor().require(*roles)
