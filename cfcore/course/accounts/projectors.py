"""Projector mode. It belongs to one browser, so that the same person's phone can still show names."""

import sqlalchemy as sa

from cfcore.course.accounts.people import STAFF, Person
from cfcore.course.accounts.sign_ins import digest
from cfcore.course.database.connections import insert_new, reading, transaction
from cfcore.course.database.schema.people import projectors


def is_on(staff: Person, browser: str) -> bool:
    query = sa.select(projectors).filter_by(person_id=staff.id, token=digest(browser))
    with reading() as connection:
        return connection.execute(query).first() is not None


def switch(staff: Person, browser: str, on: bool) -> None:
    row = {"person_id": staff.require(*STAFF).id, "token": digest(browser)}
    with transaction() as connection:
        if on:
            insert_new(connection, projectors, row)
        else:
            connection.execute(projectors.delete().filter_by(**row))
