from streamlit.testing.v1 import AppTest

from cfcore.course.accounts.people import Person
from cfcore.web import identity


def remembering_page():
    import streamlit as st

    from cfcore.web.identity import visitor

    person = visitor()
    st.text(st.session_state.setdefault("first seen", person.name))


def test_a_session_forgets_everything_when_someone_else_takes_it_over(monkeypatch):
    page = AppTest.from_function(remembering_page, default_timeout=30)
    visits = [(1, "ta", "Nik"), (1, "ta", "Nikos"), (2, "ta", "Ada"), (2, "student", "Ada, demoted")]
    shown = []
    for visit in visits:
        monkeypatch.setattr(identity, "holder_of", lambda _, visit=visit: Person(*visit))
        shown.append(page.run().text[0].value)
    assert shown == ["Nik", "Nik", "Ada", "Ada, demoted"]
