"""The server's clock runs a year fast, and is then corrected."""

from contextlib import contextmanager
from datetime import datetime, timedelta
from unittest import mock

import pytest
import sqlalchemy as sa

from cfcore.course.accounts import invitations, passwords, sign_ins
from cfcore.course.accounts.people import SignInNeeded
from cfcore.course.database import connections as storage
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.lms import lti_platform, lti_scores
from cfcore.course.upkeep import clock_recovery
from cfcore.errors import InputError
from cfcore.web import server
from tests.people import make_person
from tests.term import PASSWORD, every_row, mid_term

YEAR = timedelta(days=365)


@contextmanager
def ahead(by):
    class Fast(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + by

    with mock.patch.object(storage, "datetime", Fast):
        yield


def link_for(person):
    with transaction() as connection:
        return invitations.issue(connection, person).rpartition("/")[2]


def test_a_password_lock_ends_and_does_not_come_back(database):
    sam = make_person(username="sam")
    passwords.claim(link_for(sam), PASSWORD)
    with ahead(YEAR):
        for _ in range(passwords.TRIES):
            with pytest.raises(InputError, match="do not match"):
                passwords.sign_in("sam", "a wrong guess", "")
        clock_recovery.recover()
        with pytest.raises(passwords.Throttled):
            passwords.sign_in("sam", PASSWORD, "")
    assert passwords.sign_in("sam", PASSWORD, "")
    clock_recovery.recover()
    with ahead(YEAR):
        assert passwords.sign_in("sam", PASSWORD, "")


def test_an_ended_sign_in_stays_ended(database):
    sam, kim = make_person(), make_person()
    with ahead(YEAR), transaction() as connection:
        left, reset, kept = (sign_ins.start(connection, person) for person in (sam, kim, sam))
        sign_ins.end(connection, left)
        sign_ins.end_all(connection, kim.id)
        sign_ins.end_all(connection, kim.id)
    for token in (left, reset):
        with pytest.raises(SignInNeeded):
            sign_ins.signed_in(token)
    assert sign_ins.signed_in(kept) == sam


def test_sign_ins_and_links_last_no_longer_than_they_should(database):
    sam = make_person()
    with ahead(YEAR), transaction() as connection:
        token, link = sign_ins.start(connection, sam), link_for(sam)
    clock_recovery.recover()
    with reading() as connection:
        assert sign_ins.signed_in(token) == invitations.invited(connection, link) == sam
    with ahead(timedelta(days=31)), reading() as connection:
        with pytest.raises(SignInNeeded):
            sign_ins.signed_in(token)
        with pytest.raises(SignInNeeded):
            invitations.invited(connection, link)


def test_scores_do_not_wait_a_year_and_honest_times_are_left_alone(database):
    mid_term()
    before = every_row()
    clock_recovery.recover()
    assert every_row() == before
    waits = (lti_scores.c.next_try_at, lti_platform.c.paused_until)
    with transaction() as connection:
        for column in waits:
            connection.execute(column.table.update().values({column: now() + YEAR}))
    clock_recovery.recover()
    with reading() as connection:
        assert all(connection.scalar(sa.select(column)) <= now() for column in waits)
    assert (60, clock_recovery.recover) in server.chores
