"""Mail, against a real SMTP server on this machine."""

import email
import email.policy
import re
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from click.testing import CliRunner

from benchmarks.hall.servers import free_port
from cfcore.cli import cflab
from cfcore.course.accounts import invitations, passwords, people, sign_ins
from cfcore.course.database.connections import engine, now, transaction
from cfcore.course.mail import delivery, letters, smtp
from cfcore.course.records import personal
from cfcore.course.roster import membership
from cfcore.errors import InputError, NotAllowed
from tests.people import make_course, make_person

SITE, OLD, NEW = "https://www.example.edu/cf", "correct horse battery", "another few words"
AUTHORITY = trustme.CA()


class Inbox(list):
    def __init__(self):
        self.refusals = {}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        message.recipients = envelope.rcpt_tos
        self.append(message)
        return "250 OK"

    @property
    def recipients(self):
        return sorted(address for message in self for address in message.recipients)

    def link(self, at=-1):
        return re.search(rf"{SITE}(/invitation/\S+)", self[at].get_content())[1]


@pytest.fixture
def serve(monkeypatch):
    """`serve(start_of_url, **aiosmtpd_options)` starts a server, points CF Lab at it and gives its inbox."""
    running = []
    monkeypatch.setenv("CFLAB_PUBLIC_URL", SITE)
    monkeypatch.setenv("CFLAB_MAIL_FROM", "cf@example.edu")

    def start(url="smtp://", **options):
        server = Controller(Inbox(), "127.0.0.1", free_port(), server_hostname="mail.test", **options)
        server.start()
        running.append(server)
        monkeypatch.setenv("CFLAB_SMTP_URL", f"{url}127.0.0.1:{server.port}")
        return server.handler

    yield start
    for server in running:
        server.stop()


def send():
    letters.look_up_requests()
    delivery.deliver()


def later(monkeypatch, **wait):
    for module in (letters, delivery, invitations):
        monkeypatch.setattr(module, "now", lambda: now() + timedelta(**wait))


def with_password(**cells):
    person = make_person(**cells)
    passwords.claim(invitations.reset(None, person.id).split("/")[-1], OLD)
    return person


def test_mail_is_off_until_a_server_is_named(client_for):
    staff = make_person("ta")
    assert "forgotten-password" not in client_for().get("/sign-in").text
    assert client_for().post("/forgotten-password", data={"login": staff.email}).status_code == 403
    with pytest.raises(InputError, match="Mail is off"):
        letters.invite(staff)


def test_each_student_gets_one_invitation_that_works(database, serve, client_for, monkeypatch):
    inbox, staff = serve(), make_person("ta")
    students = [make_person(email=f"s{n}@example.edu", section="A") for n in range(6)]
    (
        make_person(section="B"),
        make_person(email="", username="nomail", section="A"),
        with_password(section="A"),
    )
    assert [
        letters.invite(staff, "A"),
        letters.invite(staff, "A"),
        letters.invite(staff, "A", again=True),
    ] == [6, 0, 0]
    membership.set_active(None, students.pop().id, False)
    with ThreadPoolExecutor(2) as replicas:
        list(replicas.map(lambda _: delivery.deliver(), range(2)))
    assert inbox.recipients == [student.email for student in students]
    assert client_for().post(inbox.link(), data={"password": NEW, "again": NEW}).status_code == 303
    assert passwords.sign_in(inbox[-1]["To"], NEW, "")
    later(monkeypatch, minutes=11)
    assert letters.invite(staff, "A", again=True) == 4
    assert b'"letters"' in personal.export(None, students[0].id)
    personal.erase(None, students[0].id)
    assert len(letters.listed(staff)) == 4


def test_only_staff_send_and_a_ta_only_to_students(serve):
    serve()
    student, ta, instructor = make_person(), make_person("ta"), make_person("instructor")
    for refused in (letters.invite, letters.listed, letters.try_again):
        with pytest.raises(NotAllowed):
            refused(student)
    with pytest.raises(NotAllowed):
        letters.send_link(ta, instructor.id)


def test_staff_are_told_when_a_letter_would_hold_no_link(serve):
    serve()
    from_the_lms = make_person(seen_at=now())
    with pytest.raises(InputError, match="has no password"):
        letters.send_link(make_person("ta"), from_the_lms.id)


def test_a_link_mailed_to_a_wrong_address_ends_when_that_is_corrected(serve, client_for):
    inbox, sam = serve(), make_person(email="stranger@example.edu")
    letters.invite(None), send()
    with transaction() as connection:
        people.update(connection, sam.id, email="sam@example.edu")
    assert client_for().get(inbox.link()).status_code == 403
    letters.invite(None), send()
    assert client_for().get(inbox.link()).status_code == 200


def test_a_reset_changes_nothing_until_its_link_is_used(database, serve, client_for, monkeypatch):
    sam = with_password(username="sam")
    elsewhere, inbox, browser = client_for(sam), serve(), client_for()
    for _ in range(3):
        browser.post("/forgotten-password", data={"login": " SAM "}), send()
    assert inbox.recipients == [sam.email]
    assert passwords.sign_in("sam", OLD, "") and elsewhere.get("/account").status_code == 200
    with monkeypatch.context() as clock:
        later(clock, minutes=61)
        assert browser.get(inbox.link()).status_code == 403
    for _ in range(passwords.TRIES):
        with pytest.raises(InputError):
            passwords.sign_in("sam", "a wrong guess", "")
    assert browser.post(inbox.link(), data={"password": NEW, "again": NEW}).status_code == 303
    assert passwords.sign_in("sam", NEW, "")
    assert elsewhere.get("/account").status_code == browser.get(inbox.link()).status_code == 403


def test_asking_does_the_same_work_whoever_is_named(serve, client_for):
    inbox, sam, dropped = serve(), with_password(), with_password()
    make_person(email="", username="nomail")
    membership.set_active(None, dropped.id, False)
    browser, statements, seen = client_for(), [], set()
    sa.event.listen(engine(), "before_cursor_execute", lambda *call: statements.append(call[2]))
    for login in (sam.email, sam.email, dropped.email, "nomail", "nobody@example.edu", "x" * 5000):
        statements.clear()
        reply = browser.post("/forgotten-password", data={"login": login})
        seen.add((reply.status_code, reply.text, tuple(reply.headers.items()), tuple(statements)))
    assert len(seen) == 1 and not inbox and not any("people" in statement for statement in statements)
    send()
    assert inbox.recipients == [sam.email]


def test_somebody_who_signs_in_through_the_campus_gets_no_password(serve):
    inbox, sam = serve(), make_person()
    with transaction() as connection:
        sign_ins.start(connection, sam)
    letters.ask_for_reset(sam.email), send()
    assert "you have none" in inbox[0].get_content() and "/invitation/" not in inbox[0].get_content()


def test_only_the_right_password_tells_a_dropped_student_why():
    sam = with_password()
    membership.set_active(None, sam.id, False)
    for password, told in ((OLD, "no longer on this course's roster"), (NEW, "do not match")):
        with pytest.raises(InputError, match=told):
            passwords.sign_in(sam.email, password, "")


def test_users_text_stays_text(serve):
    title, name = (
        "Réseaux =?utf-8?q?=0ABcc:_x@example.edu?= {link}",
        "Zoë\r\nBcc: x@example.edu\r\n.\r\n{site}",
    )
    make_course(title)
    inbox = serve()
    make_person(name=name, email="o'neil+cf@example.edu")
    for address in ("a@example.edu,x@example.edu", "a@example.edu\r\nBcc: x@example.edu", "zoë@example.edu"):
        make_person(email=address)
    letters.invite(None), send()
    assert inbox.recipients == ["o'neil+cf@example.edu"] and "Bcc" not in inbox[0]
    assert inbox[0]["Subject"] == f"{title}: your invitation to CF Lab" and name in inbox[0].get_content()
    assert sorted(letter.state for letter in letters.listed(None)) == ["failed"] * 3 + ["sent"]


def test_a_refused_address_holds_up_nobody_and_a_busy_one_is_tried_again(database, serve, monkeypatch):
    inbox, gone, busy, fine = serve(), make_person(), make_person(), make_person()
    inbox.refusals = {gone.email: "550 No such user", busy.email: "451 Try later"}
    result = CliRunner().invoke(cflab, ["course", "mail", "--invite"])
    assert result.exit_code and "550 No such user" in result.output and "1 of 3" in result.output
    states = {letter.person: letter.state for letter in letters.listed(None)}
    assert states == {gone: "failed", busy: "waiting", fine: "sent"} and not delivery.deliver()
    inbox.refusals = {}
    later(monkeypatch, minutes=1), send()
    assert inbox.recipients == sorted([busy.email, fine.email])
    letters.try_again(None), send()
    assert len(inbox) == 3


@pytest.mark.parametrize("silent", [False, True])
def test_mail_waits_for_a_server_that_is_down_but_not_for_ever(serve, monkeypatch, silent):
    sam = with_password()
    new = make_person()
    monkeypatch.setattr(smtp, "PATIENCE", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        monkeypatch.setenv("CFLAB_SMTP_URL", f"smtp://127.0.0.1:{mute.getsockname()[1]}")
        if not silent:
            mute.close()
        letters.invite(None), letters.ask_for_reset(sam.email), send()
        assert [(each.state, "did not answer" in each.error) for each in letters.listed(None)] == [
            ("waiting", True)
        ] * 2
        later(monkeypatch, hours=2), send()
    monkeypatch.setattr(smtp, "PATIENCE", 15)
    inbox = serve()
    later(monkeypatch, hours=3), send()
    assert inbox.recipients == [new.email]
    assert {each.kind: each.state for each in letters.listed(None)} == {
        "invitation": "sent",
        "reset": "failed",
    }


@pytest.mark.parametrize(
    ("url", "offers", "trusted", "error"),
    [
        ("smtp://cf:s3cret@", "tls_context", True, ""),
        ("smtps://", "ssl_context", True, ""),
        ("smtp://cf:wrong-s3cret@", "tls_context", True, "refused our user name or password"),
        ("smtp://cf:s3cret@", "tls_context", False, "certificate that cannot be trusted"),
        ("smtps://", "ssl_context", False, "certificate that cannot be trusted"),
        ("smtp://cf:s3cret@", None, True, "does not offer the encryption"),
        ("smtps://", None, True, "did not agree to encryption"),
    ],
)
def test_encryption_and_signing_in(serve, monkeypatch, tmp_path, url, offers, trusted, error):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert("127.0.0.1").configure_cert(context)
    (AUTHORITY if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    inbox = serve(
        url,
        authenticator=lambda *call: AuthResult(success=call[-1].password == b"s3cret", handled=False),
        **({offers: context} if offers else {}),
    )
    make_person(), letters.invite(None), send()
    [letter] = letters.listed(None)
    assert error in letter.error and len(inbox) == (0 if error else 1) and "s3cret" not in letter.error


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        *(
            ("CFLAB_SMTP_URL", bad, "such as smtp://")
            for bad in ("localhost:25", "http://localhost:1", "smtp://localhost:x")
        ),
        ("CFLAB_SMTP_URL", "smtp+plain://cf:s3cret@localhost", "unencrypted"),
        ("CFLAB_SMTP_URL", "smtp://cf@localhost", "CFLAB_SMTP_PASSWORD"),
        ("CFLAB_MAIL_FROM", "", "CFLAB_MAIL_FROM"),
        ("CFLAB_PUBLIC_URL", "", "CFLAB_PUBLIC_URL"),
    ],
)
def test_a_bad_setting_is_named(serve, monkeypatch, name, value, named):
    monkeypatch.setenv("CFLAB_SMTP_URL", "smtp://localhost")
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=named):
        smtp.settings()


def test_somebody_whose_mailed_link_was_cancelled_counts_as_not_invited(serve):
    inbox, instructor = serve(), make_person("instructor")
    dropped, reset, arrived = make_person(), make_person(), make_person()
    letters.invite(instructor)
    send()
    for active in (False, True):
        membership.set_active(instructor, dropped.id, active)
    invitations.reset(instructor, reset.id)
    at = next(at for at, message in enumerate(inbox) if message.recipients == [arrived.email])
    passwords.claim(inbox.link(at).split("/")[-1], OLD)
    assert [each.person for each in letters.listed(instructor)] == [arrived]
    assert letters.invite(instructor) == 2


def test_a_server_that_takes_few_messages_on_a_connection_holds_up_nobody(serve, monkeypatch):
    async def two_at_most(self, server, session, envelope, address, options):
        session.taken = getattr(session, "taken", 0) + 1
        envelope.mail_from = address
        return "250 OK" if session.taken <= 2 else "421 Too many messages on this connection"

    monkeypatch.setattr(Inbox, "handle_MAIL", two_at_most, raising=False)
    inbox, students = serve(), [make_person() for _ in range(7)]
    letters.invite(None)
    while delivery.deliver():
        pass
    assert inbox.recipients == sorted(student.email for student in students)
