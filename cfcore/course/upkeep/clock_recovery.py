"""Stored times that a clock which ran fast has left in the future, where they would stretch every wait."""

from datetime import timedelta

from cfcore.course.accounts import invitations, passwords, sign_ins
from cfcore.course.database.connections import now, transaction
from cfcore.course.database.schema import lms, mail, people, work
from cfcore.course.lms import handshakes, outbox
from cfcore.course.mail import delivery

# The furthest ahead that each can honestly be.
_REACH = {
    people.sign_ins.c.expires_at: sign_ins.LONG_STAY,
    people.invitations.c.expires_at: invitations.LIFE,
    people.people.c.seen_at: timedelta(),
    work.problems.c.shared_at: timedelta(),
    lms.handshakes.c.expires_at: handshakes.LIFE,
    mail.letters.c.asked_at: timedelta(),
    mail.letters.c.next_try_at: delivery.LONGEST_WAIT,
}
_LMS_WAITS = (lms.lti_scores.c.next_try_at, lms.lti_platform.c.paused_until)


def recover() -> None:
    """Bring those times back, so that each thing lasts no longer than it should."""
    at, tries = now(), people.password_tries
    latest = at + passwords.CLOCK_SKEW
    with transaction() as connection:
        connection.execute(tries.delete().where(tries.c.at > latest))
        for column, reach in _REACH.items():
            too_far = column.table.update().where(column > latest + reach)
            connection.execute(too_far.values({column: at + reach}))
        for column in _LMS_WAITS:
            too_far = column.table.update().where(column > latest + outbox.LONGEST_BACKOFF)
            connection.execute(too_far.values({column: at}))
