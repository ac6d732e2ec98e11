"""What sort of host this is: its address, whether its disk lasts, and which site shows it in a frame."""

import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

from cfcore.errors import InputError
from cfcore.settings import database_url

WIPED = (
    "This host wipes its disk whenever it restarts, and a course kept there would be lost with its marks. "
    "Set CFLAB_DATABASE_URL to a PostgreSQL database. If CFLAB_DATA does last, set CFLAB_DISK_LASTS=yes."
)
_SPACES, _COMMUNITY_CLOUD = ".hf.space", ".streamlit.app"
_PASSING_MACHINES = ("SPACE_ID", "DYNO", "K_SERVICE")  # set by Hugging Face, Heroku and Cloud Run
_PATH = re.compile(r"(/(?!\.+(/|$))[\w.~+@%-]+)*", re.ASCII)  # safe as it is in HTML, scripts and cookies
_ORIGIN = re.compile(r"https?://[A-Za-z0-9.-]+(:\d+)?")


def public_url() -> str | None:
    """The address that people use, from CFLAB_PUBLIC_URL, as a browser writes it, with no last slash."""
    if not (address := os.environ.get("CFLAB_PUBLIC_URL", "").strip()):
        return None
    with suppress(ValueError):  # urlsplit refuses a stray bracket
        url = urlsplit(address)
        path = url.path.rstrip("/")
        if url.scheme in ("http", "https") and url.hostname and _PATH.fullmatch(path) and not url.query:
            host = url.netloc.lower().removesuffix(":443" if url.scheme == "https" else ":80")
            return f"{url.scheme}://{host}{path}"
    raise InputError(
        "CFLAB_PUBLIC_URL must be an address such as https://cf.example.edu or https://www.example.edu/cf."
    )


def _name() -> str:
    return urlsplit(public_url() or "").hostname or ""


def keeps_data() -> bool:
    """Whether what is saved now will still be there after a restart."""
    said = os.environ.get("CFLAB_DISK_LASTS", "").strip().lower()
    if said not in ("", "yes", "no"):
        raise InputError("CFLAB_DISK_LASTS must be yes or no.")
    wiped = _name().endswith((_SPACES, _COMMUNITY_CLOUD)) or any(map(os.environ.get, _PASSING_MACHINES))
    return (said == "yes" if said else not wiped) or not database_url().startswith("sqlite")


def require_lasting_data() -> None:
    if not keeps_data():
        raise InputError(WIPED)


def framed_by() -> list[str]:
    """The other sites that may show this one in a frame."""
    usual = "https://huggingface.co" if _name().endswith(_SPACES) else ""
    sites = [site.rstrip("/") for site in (os.environ.get("CFLAB_FRAMED_BY") or usual).split()]
    if not all(map(_ORIGIN.fullmatch, sites)):
        raise InputError("CFLAB_FRAMED_BY must be addresses with no path, such as https://www.example.edu.")
    return sites
