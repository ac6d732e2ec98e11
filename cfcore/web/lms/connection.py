"""Setting up LTI and campus sign-in."""

import json

import streamlit as st

from cfcore.course import course
from cfcore.course.accounts.people import Person
from cfcore.course.lms import oidc, registration
from cfcore.course.lms.oidc import CALLBACK_PATH, ROSTER_FIELDS, Provider
from cfcore.course.lms.registration import KEYS_PATH, LAUNCH_PATH, LOGIN_PATH, Platform
from cfcore.web.ui import editing, widgets
from cfcore.web.ui.editing import Editor, Fields
from cfcore.web.ui.widgets import plain

_KINDS = ("Canvas", "Moodle", "Another LMS")
_IDS = ("Deployment id", "Context id", "A name for it")


def show_connection(actor: Person, platform: Platform | None) -> None:
    with editing.form("platform", _stored_platform) as form:
        kind = st.radio(
            "Your LMS", _KINDS, _KINDS.index(form.opened["kind"]), horizontal=True, **form.state("kind")
        )
        form.give("kind", "Your LMS", kind, str)
        st.header("1. Register CF Lab in the LMS", anchor=False)
        _our_details(kind)
        st.header("2. Give the LMS's details", anchor=False)
        _their_details(form, kind)
        if platform:
            st.caption("Changing to another LMS site forgets its courses and links. People and marks stay.")
        if form.submit("Save"):
            with form.saving() as details:
                registration.configure(actor, _platform_of(details))
            form.done("Saved.")
    st.header("3. Allow your LMS course", anchor=False)
    if platform is None:
        st.caption("Save the LMS's details first.")
        return
    _contexts(actor)
    with st.expander("Disconnect the LMS"):
        st.write(
            "Launches and scores stop, and the LMS's courses and links are forgotten. People and marks stay."
        )
        if st.button("Disconnect"):
            registration.configure(actor, None)
            form.done("The LMS is disconnected.")


def _stored_platform() -> Fields:
    platform = registration.platform()
    return vars(platform or Platform("", "", "", "", "")) | {"kind": _kind_of(platform)}


def _platform_of(details: Fields) -> Platform:
    if details["kind"] == "Canvas":
        return registration.canvas(details["client_id"])
    if details["kind"] == "Moodle":
        return registration.moodle(details["issuer"], details["client_id"])
    return Platform(**{name: value for name, value in details.items() if name != "kind"})


def _kind_of(platform: Platform | None) -> str:
    if platform is None or platform == registration.canvas(platform.client_id):
        return "Canvas"
    return "Moodle" if platform == registration.moodle(platform.issuer, platform.client_id) else "Another LMS"


def _our_details(kind: str) -> None:
    base = widgets.base_url()
    if not base.startswith("https:"):
        st.warning(
            "An LMS needs CF Lab to have a public https address. Set CFLAB_PUBLIC_URL on the server first."
        )
    if kind == "Canvas" and (current := course.current()):
        st.write("A Canvas admin makes an LTI developer key, with this redirect URI and this JSON.")
        st.code(base + LAUNCH_PATH, language=None, wrap_lines=True)
        with st.expander("JSON for the developer key"):
            st.code(
                json.dumps(registration.canvas_json(base, current.name), indent=2),
                language=None,
                wrap_lines=True,
            )
        return
    st.write(
        "Add an LTI 1.3 tool that shares names and emails, accepts grades and may read the course's members."
    )
    if kind == "Moodle":
        st.caption(registration.MOODLE_NEEDS)
    paths = {
        "Tool URL and redirection URI": LAUNCH_PATH,
        "Initiate login URL": LOGIN_PATH,
        "Public keyset": KEYS_PATH,
    }
    for label, path in paths.items():
        to_copy(label, base + path)


def to_copy(label: str, value: str) -> None:
    with st.container(gap="xxsmall"):
        st.caption(label)
        st.code(value, language=None, wrap_lines=True)


def _their_details(form: Editor, kind: str) -> None:
    form.text("client_id", "Client id")
    if kind == "Canvas":
        st.caption(
            "For a Canvas that Instructure hosts. For beta, test or your own Canvas, choose Another LMS."
        )
    elif kind == "Moodle":
        form.text("issuer", "Platform ID: your Moodle's address", placeholder="https://moodle.example.edu")
    else:
        form.text("issuer", "Issuer")
        form.text("authorize_url", "Authentication request URL")
        form.text("keys_url", "Public keyset URL")
        form.text("token_url", "Access token URL")
        form.text("token_audience", "Token audience, if it is not the access token URL")


def _contexts(actor: Person) -> None:
    contexts = registration.contexts()
    for context in contexts:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(
                f"**{plain(context.title)}**  \n:gray[Context {plain(context.lms_key)}]", width="stretch"
            )
            if st.button("Remove", key=f"unbind-{context.id}"):
                registration.unbind(actor, context)
                widgets.done(f"Launches from {context.title} are now refused.")
    st.write(
        f"To add {'another' if contexts else 'your course'}, open CF Lab from it as a teacher, and choose "
        "**Allow this course** on the page that appears. Launches from all other courses are refused."
    )
    with st.expander("Or type its ids"), editing.form("context", lambda: dict.fromkeys(_IDS, "")) as form:
        typed = [form.text(label, label) for label in _IDS]
        if form.submit("Allow", primary=False):
            registration.bind(actor, *typed)
            form.done("That course may now launch CF Lab.")


def show_request(actor: Person) -> None:
    """Offer to allow an LMS course. A refused launch sends its teacher here with the course's ids."""
    deployment, key, title = (st.query_params.get(name, "") for name in ("deployment", "context", "title"))
    if not key:
        return
    with st.container(border=True):
        st.write(f"Allow launches from **{plain(title or key)}**?")
        st.caption(
            f"Deployment {plain(deployment)}, context {plain(key)}. Its teachers become TAs here, "
            "so allow it only if you have just come from that course yourself."
        )
        if st.button("Allow this course", type="primary"):
            registration.bind(actor, deployment, key, title)
            st.query_params.clear()
            widgets.done("Allowed. Open CF Lab from the LMS again.")


def show_campus(actor: Person) -> None:
    saved = oidc.provider()
    st.write(
        "People on the roster can sign in with their campus account, by OpenID Connect. Nobody else gets in."
    )
    to_copy(
        "Ask your IT service for a client id and secret, with this redirect address",
        widgets.base_url() + CALLBACK_PATH,
    )
    with editing.form("campus", _stored_provider, border=True) as form:
        left, right = st.columns(2)
        with left:
            form.text("issuer", "Issuer address", placeholder="https://login.example.edu")
            form.text("client_id", "Campus client id")
            form.secret("client_secret", "Client secret", placeholder="Unchanged" if saved else "")
        with right:
            form.text("claim", "Claim that identifies a person")
            form.choice("field", "It must equal their", ROSTER_FIELDS)
            form.text("label", "The button says “Sign in with …”")
        st.caption(
            "An email must be verified. Any other claim must be one that people cannot edit. "
            "With Microsoft Entra ID, use `preferred_username`."
        )
        label = "My provider sends “email_verified”, though it does not list that claim"
        verifies = st.checkbox(label, **form.state("verifies"))
        if form.submit("Check and save"):
            # Not `form.saving`, whose lock would stall the class while the provider is asked.
            oidc.configure(actor, Provider(**form.over(_stored_provider())), verifies_emails=verifies)
            form.done("Campus sign-in is on.")
    if saved and st.button("Turn off campus sign-in"):
        oidc.configure(actor, None)
        form.done("Campus sign-in is off.")


def _stored_provider() -> Fields:
    """The saved settings with a blank secret, since that never goes to the browser."""
    return vars(oidc.provider() or Provider("your campus account", "", "", "")) | {"client_secret": ""}
