"""Emailing invitations, and what became of the mail."""

from collections import Counter

import streamlit as st

from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.assignments import dates
from cfcore.course.mail import letters
from cfcore.errors import InputError
from cfcore.web import failures
from cfcore.web.identity import require
from cfcore.web.ui import tables, widgets
from cfcore.web.ui.widgets import plain

REFRESH_SECONDS = 5
_KINDS = {"invitation": "Invitation", "reset": "Password reset"}


def offer_invitations(actor: Person, section: str | None) -> None:
    absent = letters.absent(actor, section)
    new, old = len(absent.uninvited), len(absent.invited)
    with widgets.errors_here(), st.container(horizontal=True):
        if new and st.button(f"Email invitations ({new:,})", type="primary", key="invite"):
            letters.invite(actor, section)
            widgets.done("The invitations are on their way.")
        if old and st.button(f"Remind those already invited ({old:,})", key="remind"):
            queued = letters.invite(actor, section, again=True)
            held = " Nobody gets two invitations within ten minutes." if queued < old else ""
            if not queued:
                raise InputError(f"No reminder was sent.{held}")
            widgets.done(f"Reminders on their way: {queued:,}.{held}")
    if absent.without_email:
        st.caption(
            f"Without an email address: {len(absent.without_email):,}. Their links are in the file below."
        )


def show_outcomes(actor: Person, section: str | None) -> None:
    busy = any(letter.state == "waiting" for letter in letters.listed(actor))
    st.fragment(_outcomes, run_every=REFRESH_SECONDS if busy else None)(section)


def _outcomes(section: str | None) -> None:
    try:
        actor = require(*STAFF)
        mail = [each for each in letters.listed(actor) if not section or section in each.person.sections]
    except failures.EXPECTED as error:
        failures.show(error)
        return
    if not mail:
        return
    states = Counter(letter.state for letter in mail)
    st.write(f"Mail: {states['sent']:,} sent, {states['waiting']:,} waiting, {states['failed']:,} failed.")
    if not (stuck := [letter for letter in mail if letter.error]):
        return
    st.warning(f"Some mail has not gone. {plain(Counter(each.error for each in stuck).most_common(1)[0][0])}")
    when = dates.calendar().when
    rows = [
        (
            each.person.label,
            f"{_KINDS[each.kind]}, {when(each.asked_at)}",
            f"{'Failed.' if each.state == 'failed' else 'Will be tried again.'} {each.error}",
        )
        for each in stuck
    ]
    with st.expander("Whose mail has not gone"):
        tables.table("Mail that has not gone", ["To", "What", "Why"], rows)
    if st.button("Try again now"):
        letters.try_again(actor)
        widgets.done("Trying again.")
