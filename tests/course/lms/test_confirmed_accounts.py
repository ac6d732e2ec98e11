"""Once staff say that an LMS account is a person, no invitation lets a second person into that account."""

import pytest

from cfcore.course.accounts import invitations, passwords, sign_ins
from cfcore.course.lms import waiting
from cfcore.course.mail import letters
from cfcore.errors import InputError, NotAllowed
from tests.course.lms.test_launch import arrived
from tests.course.lms.test_who_gets_in import moodle, sam, unlink, waits  # noqa: F401 (fixtures)
from tests.course.mail.test_mail import send, serve  # noqa: F401 (a fixture)

pytestmark = pytest.mark.parametrize("lms", ["moodle"], indirect=True)
PASSWORD = "correct horse battery"


def token(path):
    return path.rpartition("/")[2]


def test_the_owner_of_a_borrowed_email_is_led_to_staff_and_not_into_a_shared_account(moodle, sam, instructor):  # noqa: F811
    invitation = token(invitations.reset(None, sam.id))
    moodle("eve", sam.name, email=sam.email)
    waiting.link(instructor, waiting.claims(instructor))
    with pytest.raises(NotAllowed, match="open CF Lab from the LMS"):
        passwords.claim(invitation, PASSWORD)
    assert b"Sam" not in invitations.mail_merge(instructor, "")

    assert waits(moodle("sam", sam.name, "100"))
    assert "Another LMS account is linked to this person." in waiting.claims(instructor)[0].concerns
    unlink(instructor, sam)
    assert b"Sam" in invitations.mail_merge(instructor, "")
    waiting.link(instructor, waiting.claims(instructor))
    assert arrived(moodle("sam")).id == sam.id and waits(moodle("eve", sam.name, email=sam.email))


def test_no_mail_brings_a_link_to_a_confirmed_account_until_staff_reset_it(moodle, sam, instructor, request):  # noqa: F811
    moodle("eve", sam.name, email=sam.email)
    inbox = request.getfixturevalue("serve")()  # only now, since it gives the site another address
    assert letters.invite(instructor) == 1
    waiting.link(instructor, waiting.claims(instructor))
    letters.ask_for_reset(sam.email)
    send()
    assert letters.invite(instructor) == letters.invite(instructor, again=True) == 0
    assert len(inbox) == 1 and "/invitation/" not in inbox[0].get_content()
    with pytest.raises(InputError, match="signs in through the LMS"):
        letters.send_link(instructor, sam.id)

    invitations.reset(instructor, sam.id)
    letters.send_link(instructor, sam.id)
    send()
    assert sign_ins.signed_in(passwords.claim(token(inbox.link()), PASSWORD)).id == sam.id
