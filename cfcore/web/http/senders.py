"""Who sent a request. These ask the database, so keep them off the event loop."""

from collections.abc import Mapping

from starlette.requests import HTTPConnection

from cfcore.course.accounts import sign_ins
from cfcore.course.accounts.people import Person
from cfcore.web.http import cookies


def person_of(request: HTTPConnection) -> Person:
    return holder_of(request.cookies)


def holder_of(jar: Mapping[str, str]) -> Person:
    """The member or guest whom these cookies stand for."""
    return sign_ins.identify(jar.get(cookies.SIGN_IN), jar.get(cookies.GUEST))
