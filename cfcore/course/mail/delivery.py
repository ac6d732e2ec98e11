"""Sending the letters that are waiting. Any number of replicas may do it at once."""

import logging
import smtplib
import time
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from cfcore.course.accounts import invitations, passwords, people
from cfcore.course.assignments import dates
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.mail import letters
from cfcore.course.mail import smtp, wording

PASS_SECONDS = 5  # short, so that a reset can overtake a class's invitations, and a server can stop
SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=20), timedelta(minutes=5)
GIVE_UP_AFTER = {"invitation": timedelta(days=1), "reset": timedelta(hours=1)}
LINK_LIFE = {"invitation": invitations.LIFE, "reset": timedelta(hours=1)}

_row = letters.c
_DUE = (_row.state == "waiting") & (_row.next_try_at <= sa.bindparam("now", type_=_row.next_try_at.type))


class _Due(NamedTuple):
    person_id: int
    kind: str
    address: str
    asked_at: datetime

    @property
    def row(self) -> sa.ColumnElement[bool]:
        return sa.and_(*(_row[name] == value for name, value in self._asdict().items()))


def deliver() -> bool:
    """One pass over the letters that are due, resets first. False if there were none."""
    if not smtp.is_on():
        return False
    query = sa.select(*(_row[name] for name in _Due._fields)).where(_DUE)
    with reading() as connection:
        rows = connection.execute(query.order_by(_row.kind != "reset", _row.next_try_at), {"now": now()})
        due = list(map(_Due._make, rows))
    if not due:
        return False
    server, tried = smtp.settings(), []
    try:
        with smtp.connected(server) as client:
            deadline = time.monotonic() + PASS_SECONDS
            while due and time.monotonic() < deadline:
                if _claim(letter := due.pop(0)):
                    tried.append(letter)
                    _send(client, server, letter)
    except smtp.ServerTrouble as trouble:
        if tried[1:]:  # some servers take only so many messages on one connection, so go on with another
            _record(tried[-1], next_try_at=now())
            return True
        logging.getLogger("cflab").warning("%s", trouble)
        with transaction():
            for letter in sorted([*tried, *due]):
                _put_off(letter, str(trouble))
    return True


def _claim(letter: _Due) -> bool:
    """Take a letter, unless another replica has. If this process dies, it falls due again."""
    lease = letters.update().where(letter.row, _DUE).values(next_try_at=now() + LONGEST_WAIT)
    with transaction() as connection:
        return bool(connection.execute(lease, {"now": now()}).rowcount)


def _send(client: smtplib.SMTP, server: smtp.Settings, letter: _Due) -> None:
    with transaction() as connection:
        person = people.get(connection, letter.person_id)
        is_new = invitations.is_invitable(connection, person)
        if (
            not person.active
            or person.email != letter.address
            or (letter.kind == "invitation" and not is_new)
        ):
            connection.execute(letters.delete().where(letter.row))
            return
        # A link would let somebody who signs in through the campus go round its checks.
        gets_link = is_new or passwords.has_password(person)
        path = (
            invitations.issue(connection, person, LINK_LIFE[letter.kind], mailed=True) if gets_link else None
        )
    subject, body = wording.letter(letter.kind, person, dates.calendar().name, server.site, path)
    try:
        smtp.send(client, server.sender, letter.address, subject, body)
    except smtp.Refused as refusal:
        _put_off(letter, str(refusal), refusal.for_good)
    else:
        _record(letter, state="sent", error="")


def _put_off(letter: _Due, reason: str, for_good: bool = False) -> None:
    age = now() - letter.asked_at
    state = "failed" if for_good or age > GIVE_UP_AFTER[letter.kind] else "waiting"
    _record(letter, state=state, error=reason, next_try_at=now() + min(max(age, SHORTEST_WAIT), LONGEST_WAIT))


def _record(letter: _Due, **outcome: object) -> None:
    with transaction() as connection:
        connection.execute(letters.update().where(letter.row, _row.state != "sent").values(outcome))
