"""The mail server: its settings, and handing it a message."""

import os
import re
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formatdate, make_msgid
from urllib.parse import unquote, urlsplit

from cfcore.errors import InputError
from cfcore.hosting import public_url

PATIENCE = 15  # seconds to wait for each reply
OFF = "Mail is off. To turn it on, set CFLAB_SMTP_URL where CF Lab runs."

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# One mailbox, with nothing that a header could read as a second one or as encoded text.
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=^`{|}~-]+@[\w.-]+", re.ASCII)
_BAD_URL = "CFLAB_SMTP_URL must be an address such as smtp://user@mail.example.edu:587."


class ServerTrouble(Exception):
    """No message can be sent just now. The text says why, for staff."""


class Refused(Exception):
    """The server will not take this message: for good, or only for now."""

    def __init__(self, reason: str, for_good: bool = True) -> None:
        super().__init__(reason)
        self.for_good = for_good


@dataclass(frozen=True)
class Settings:
    scheme: str
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    sender: str
    site: str
    """Where links lead. It never comes from a request, whose Host header anyone can write."""


def is_on() -> bool:
    return bool(os.environ.get("CFLAB_SMTP_URL", "").strip())


def settings() -> Settings:
    """The settings in the environment, or a message that says which to change."""
    if not is_on():
        raise InputError(OFF)
    try:
        url = urlsplit(os.environ["CFLAB_SMTP_URL"].strip())
        host, port = (url.hostname or "").encode("idna").decode(), url.port or _PORTS[url.scheme]
    except (ValueError, KeyError):
        raise InputError(_BAD_URL) from None
    if not host or url.scheme not in _PORTS or url.path.strip("/") or url.query or url.fragment:
        raise InputError(_BAD_URL)
    user = unquote(url.username or "")
    password = os.environ.get("CFLAB_SMTP_PASSWORD") or unquote(url.password or "")
    if user and url.scheme == "smtp+plain":
        raise InputError("smtp+plain:// would send the password unencrypted. Use smtp:// or smtps://.")
    if bool(user) != bool(password) or not (user + password).isascii():
        raise InputError(
            "To sign in to the mail server, give both a user in CFLAB_SMTP_URL and CFLAB_SMTP_PASSWORD, "
            "with no accented letters."
        )
    if not _ADDRESS.fullmatch(sender := os.environ.get("CFLAB_MAIL_FROM", "").strip() or user):
        raise InputError("Set CFLAB_MAIL_FROM to the address that mail comes from, such as cf@example.edu.")
    if not (site := public_url()):
        raise InputError("Mail needs CFLAB_PUBLIC_URL, so that its links lead to the right address.")
    stays_here = url.scheme == "smtp" and host in _THIS_MACHINE and not user
    return Settings("smtp+plain" if stays_here else url.scheme, host, port, user, password, sender, site)


@contextmanager
def connected(server: Settings) -> Iterator[smtplib.SMTP]:
    """A connection that is ready to send. Whatever goes wrong with it is raised as ServerTrouble."""
    name = server.sender.partition("@")[2]  # or smtplib would look up this machine's, which can be slow
    trust = ssl.create_default_context()
    try:
        with closing(
            smtplib.SMTP_SSL(server.host, server.port, name, timeout=PATIENCE, context=trust)
            if server.scheme == "smtps"
            else smtplib.SMTP(server.host, server.port, name, timeout=PATIENCE)
        ) as client:
            if server.scheme == "smtp":
                client.starttls(context=trust)
            if server.user:
                client.login(server.user, server.password)
            yield client
            with suppress(OSError):
                client.quit()
    except OSError as error:  # as smtplib's and ssl's errors all are
        raise ServerTrouble(f"The mail server at {server.host}:{server.port} {_trouble(error)}") from error


def _trouble(error: OSError) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            return f"refused our user name or password. {_said(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPSenderRefused():
            return f"will not send from {error.sender}. {_said(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPResponseException():
            return f"turned us away. {_said(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPNotSupportedError():
            return f"does not offer the encryption or sign-in that CFLAB_SMTP_URL asks for. {error}"
        case ssl.SSLCertVerificationError():
            return f"has a certificate that cannot be trusted: {error.verify_message}."
        case ssl.SSLError():
            return "did not agree to encryption. Port 465 usually takes smtps://, and 587 smtp://."
    return f"did not answer: {error.strerror or error}."


def _said(code: int, reply: bytes | str) -> str:
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return f"It said: {code} {' '.join(text.replace(chr(0), '').split())[:300]}"


def send(client: smtplib.SMTP, sender: str, to: str, subject: str, body: str) -> None:
    if not _ADDRESS.fullmatch(to):
        raise Refused("Mail cannot go to this address. Check it for accents and stray punctuation.")
    message = MIMEText(body, "plain", "utf-8")
    message["From"], message["To"] = f"CF Lab <{sender}>", to
    # Always encoded, so that nothing in a course's name can be read as part of a header.
    message["Subject"] = Header(" ".join(subject.split()), "utf-8", header_name="Subject").encode()
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=sender.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    try:
        client.send_message(message, sender, [to])
    except smtplib.SMTPRecipientsRefused as refusal:
        code, reply = refusal.recipients[to]
        raise Refused(f"The mail server refused this address. {_said(code, reply)}", code >= 500) from None
    except smtplib.SMTPDataError as refusal:
        code, said = refusal.smtp_code, _said(refusal.smtp_code, refusal.smtp_error)
        raise Refused(f"The mail server refused the message. {said}", code >= 500) from None
