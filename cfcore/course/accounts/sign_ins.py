"""Which person a browser's cookies stand for. The server can end any sign-in."""

import hashlib
import secrets
from datetime import timedelta

import sqlalchemy as sa

from cfcore.course.accounts.people import COLUMNS, DROPPED, Person, SignInNeeded
from cfcore.course.database.connections import now, reading, transaction, upsert
from cfcore.course.database.schema.mail import letters
from cfcore.course.database.schema.people import invitations, password_tries, people, sign_ins
from cfcore.course.database.schema.rooms import seats
from cfcore.errors import NotAllowed

SHORT_STAY = timedelta(hours=12)
LONG_STAY = timedelta(days=30)
GUEST_LIFE = timedelta(days=120)
_DAY = timedelta(days=1)
# Put before an ended sign-in's token. By its time alone, it would work again if the clock were set back.
_ENDED = "ended "

_SIGNED_IN = (
    sa.select(sign_ins.c.token, sign_ins.c.expires_at, *COLUMNS)
    .join_from(sign_ins, people)
    .where(sign_ins.c.token.in_([sa.bindparam("token"), sa.bindparam("ended")]))
)
_GUEST = sa.select(people.c.seen_at, *COLUMNS).where(people.c.guest_token == sa.bindparam("token"))


def new_token() -> str:
    return secrets.token_urlsafe(24)


def digest(token: str) -> str:
    """What is stored of a token, so that a copy of the database opens no account."""
    return hashlib.sha256(token.encode()).hexdigest()


def identify(sign_in_token: str | None, guest_token: str | None) -> Person:
    """The member who is signed in, or else this browser's guest."""
    if sign_in_token and (member := signed_in(sign_in_token)):
        return member
    if not guest_token:
        raise NotAllowed("CF Lab needs a cookie to keep your work. Allow cookies, then reload the page.")
    return _guest(digest(guest_token))


def signed_in(token: str) -> Person | None:
    """The member with this token. A lapsed one is refused, lest their work go on under a guest's name."""
    stored = digest(token)
    with reading() as connection:
        row = connection.execute(_SIGNED_IN, {"token": stored, "ended": _ENDED + stored}).first()
    if row is None:
        return None
    person = Person(*row[2:])
    if not person.active:
        raise SignInNeeded(DROPPED)
    if row.token != stored or row.expires_at <= now():
        raise SignInNeeded("Your sign-in has ended. Sign in again to carry on where you were.")
    return person


def _guest(token: str) -> Person:
    with reading() as connection:
        row = connection.execute(_GUEST, {"token": token}).first()
    if row and now() - row.seen_at < _DAY:
        return Person(*row[1:])
    with transaction() as connection:
        seen = (
            upsert(connection, people)
            .values(role="guest", name="Guest", guest_token=token, created_at=now(), seen_at=now())
            .on_conflict_do_update(index_elements=["guest_token"], set_={"seen_at": now()})
        )
        return Person(*connection.execute(seen.returning(*COLUMNS)).one())


def start(connection: sa.Connection, person: Person, stay: timedelta = SHORT_STAY) -> str:
    """Sign a member in. Returns the cookie's value."""
    token = new_token()
    row = {"token": digest(token), "person_id": person.id, "expires_at": now() + stay}
    connection.execute(sign_ins.insert(), row)
    connection.execute(people.update().where(people.c.id == person.id).values(seen_at=now()))
    return token


def end(connection: sa.Connection, token: str) -> None:
    end_where(connection, sign_ins.c.token == digest(token))


def end_all(connection: sa.Connection, *person_ids: int) -> None:
    end_where(connection, sign_ins.c.person_id.in_(person_ids))


def end_where(connection: sa.Connection, chosen: sa.ColumnElement[bool]) -> None:
    live = sign_ins.update().where(chosen, ~sign_ins.c.token.startswith(_ENDED))
    connection.execute(live.values(token=_ENDED + sign_ins.c.token, expires_at=now()))


def withdraw_invitations(connection: sa.Connection, *person_ids: int) -> None:
    connection.execute(invitations.delete().where(invitations.c.person_id.in_(person_ids)))
    # Whoever is left with no way in counts as not yet invited, so that the next mailing includes them.
    locked_out = sa.select(people.c.id).where(people.c.id.in_(person_ids), people.c.password_hash.is_(None))
    connection.execute(letters.delete().where(letters.c.person_id.in_(locked_out), letters.c.state == "sent"))


def tidy() -> None:
    """Delete unused guests with their work, and tokens that are long dead."""
    with transaction() as connection:
        unused = (people.c.role == "guest") & (people.c.seen_at < now() - GUEST_LIFE)
        # Their seats are a room's record of who came, and last as long as the room does.
        theirs = seats.c.person_id.in_(sa.select(people.c.id).where(unused))
        connection.execute(seats.update().where(theirs).values(person_id=None))
        connection.execute(people.delete().where(unused))
        connection.execute(sign_ins.delete().where(sign_ins.c.expires_at < now() - LONG_STAY))
        connection.execute(invitations.delete().where(invitations.c.expires_at < now()))
        connection.execute(password_tries.delete().where(password_tries.c.at < now() - _DAY))
