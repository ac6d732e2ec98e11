"""Requests to an LMS or a sign-in provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import requests

from cfcore.errors import InputError
from cfcore.hosting import public_url

TIMEOUT = 10.0  # seconds


class RemoteTrouble(InputError):
    """The other system did not do as asked. Trying again later may work."""


def checked_url(url: str, what: str) -> str:
    """Secrets travel to these addresses, so plain HTTP will do only for a trial on one machine."""
    try:
        parts = urlsplit(url.strip())
        (parts.hostname or "").encode("idna")  # as connecting will, which fails on a name such as "a..b"
    except ValueError:
        raise InputError(f"{what} is not a well-formed address.") from None
    trial = parts.hostname in ("localhost", "127.0.0.1") and not (public_url() or "").startswith("https:")
    if not parts.hostname or not (parts.scheme == "https" or (parts.scheme == "http" and trial)):
        raise InputError(f"{what} must be a full address that starts with https://.")
    return url.strip()


@contextmanager
def reaching(url: str) -> Iterator[None]:
    try:
        yield
    except requests.Timeout:
        raise RemoteTrouble(f"{urlsplit(url).netloc} did not answer in time.") from None
    except requests.exceptions.SSLError:
        raise RemoteTrouble(f"The certificate of {urlsplit(url).netloc} is not trusted.") from None
    except requests.RequestException:
        raise RemoteTrouble(f"{urlsplit(url).netloc} could not be reached.") from None


def request(method: str, url: str, **options: Any) -> requests.Response:
    with reaching(url):
        checked = checked_url(url, f"The address “{url[:100]}”")
        return requests.request(method, checked, timeout=TIMEOUT, allow_redirects=False, **options)


def json_of(response: requests.Response, what: str) -> dict[str, Any]:
    if response.status_code != 200:
        raise RemoteTrouble(f"Asking for {what} failed. {described(response)}")
    try:
        content = response.json()
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise RemoteTrouble(f"{response.url} did not give {what}. Check that address.")
    return content


def described(response: requests.Response) -> str:
    is_page = "html" in response.headers.get("content-type", "")
    words = "" if is_page else " ".join(response.text[:300].replace("\0", "").split())
    return f"{urlsplit(response.url).netloc} answered {response.status_code}{f': {words}' if words else '.'}"
