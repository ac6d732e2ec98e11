"""Small parts that pages share."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode, urlsplit

import streamlit as st

from cfcore.errors import InputError
from cfcore.hosting import public_url
from cfcore.sheet.rounding import short
from cfcore.web.http.addresses import address, within_site
from cfcore.web.ui import typed

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$&#]|:(?=\S)|^[-+=]|(?<=\d)[.)](?=\s|$)", re.MULTILINE)
# Links, emoji and arrows are found after escapes are undone, so these spots need a real break.
_FOUND_LATER = re.compile(
    r"(?=@)|(?<=www)(?=\.)|(?<=:)(?=//|[\w+\\/-]+:)|(?<=[-<>~])(?=-|=|\\>)", re.IGNORECASE
)
_BREAK = ":red[]"


def plain(text: object) -> str:
    """Users' text, made safe for anything that Streamlit reads as Markdown. It shows exactly as typed."""
    lines = "\n".join(line.strip() for line in str(text).splitlines())
    return _FOUND_LATER.sub(_BREAK, _MARKUP.sub(r"\\\g<0>", lines)).replace("\n", "  \n")


def link_button(label: str, url: str, *, primary: bool = False, new_tab: bool = False) -> None:
    """A button that leads to one of our routes. Unlike `st.link_button`, it stays in this tab."""
    kind = "cf-button cf-primary" if primary else "cf-button"
    target = ' target="_blank"' if new_tab else ""
    st.html(f'<a class="{kind}" href="{escape(address(url))}"{target}>{escape(label)}</a>', width="content")


def download_button(label: str, path: str, *, primary: bool = False, **query: object) -> None:
    """A download from a route, which can check who is asking; `st.download_button` cannot."""
    link_button(f"↓ {label}", f"{path}?{urlencode(query, doseq=True)}".rstrip("?"), primary=primary)


def number_box(
    label: str, start: float, low: float, high: float, *, whole: bool = False, **looks: Any
) -> float:
    """Unlike `st.number_input`, it refuses bad text rather than return the last good number."""
    text = st.text_input(label, short(start), autocomplete="off", **looks)
    try:
        return typed.number(text, low, high, whole=whole)
    except InputError as fault:
        raise InputError(f"{label}: {fault}") from None


def choice_in_address(
    name: str, label: str, labels: Mapping[Any, str], usual: Any = None, **looks: Any
) -> Any:
    """A box whose choice lies in the address under `name`, so that a reload and Back return to it."""
    key, by_text = f"address-{name}", {str(choice): choice for choice in labels}

    def put_in_address() -> None:
        st.query_params[name] = "" if st.session_state[key] is None else str(st.session_state[key])

    st.session_state[key] = by_text.get(st.query_params.get(name, ""), usual)
    first = None if usual is None else 0
    return st.selectbox(label, labels, first, labels.__getitem__, key, on_change=put_in_address, **looks)


def accepted(label: str, key: str, preview: object, **looks: Any) -> bool:
    """A button under a preview. A press counts only if what it would do is still what was on the screen."""
    shown, st.session_state[f"{key}-preview"] = st.session_state.get(f"{key}-preview"), preview
    if not st.button(label, key, type="primary", **looks):
        return False
    if shown != preview:
        st.warning("Nothing was done, because the preview has just changed. Look it over, then press again.")
    return shown == preview


def here() -> str:
    """The path within the site, and the query, of the page being shown."""
    query = urlencode({key: st.query_params.get_all(key) for key in st.query_params}, doseq=True)
    path = within_site(unquote(urlsplit(st.context.url or "").path)) or "/"
    return f"{quote(path)}?{query}".rstrip("?")


def base_url() -> str:
    """Where people reach this server, for links that leave the page."""
    url = urlsplit(st.context.url or "")
    return public_url() or f"{url.scheme}://{url.netloc}"


@contextmanager
def errors_here() -> Iterator[None]:
    """Show bad input's message at this spot, and go on to draw the rest of the page."""
    try:
        yield
    except InputError as error:
        st.error(plain(error))


def done(message: str) -> None:
    """Redraw the page after a change, and confirm it there."""
    st.session_state["_done"] = message
    st.rerun()


def style(file: Path) -> None:
    """Apply a style sheet to this page."""
    st.html(_on_one_line(file))


@cache
def _on_one_line(file: Path) -> str:
    """And without comments, since Streamlit scans and sends all of it at every run."""
    rules = re.sub(r"/\*.*?\*/", "", file.read_text(encoding="utf-8"), flags=re.S)
    return f"<style>{' '.join(rules.split())}</style>"
