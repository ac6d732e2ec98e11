"""Addresses on this site, which may lie under a path, as in https://www.example.edu/cf.

Code names a place by its path within the site, such as "/sign-in". Routes see only such paths, and may
redirect to them. Wherever one is written into HTML or a script, it goes through `address`.
"""

from urllib.parse import unquote, urlsplit

from cfcore.hosting import public_url


def prefix() -> str:
    """The path of CFLAB_PUBLIC_URL, with no slash at the end. Usually it is empty."""
    return urlsplit(public_url() or "").path


def address(path: str) -> str:
    """What a browser must ask for to reach a path within the site. Any other link is left as it is."""
    return prefix() + path if path.startswith("/") and not path.startswith("//") else path


def within_site(path: str) -> str:
    """A decoded path without the prefix, which one proxy passes on and another strips."""
    start = unquote(prefix())
    return path.removeprefix(start) if f"{path}/".startswith(f"{start}/") else path
