"""Our own HTML and scripts on a Streamlit page."""

from collections.abc import Callable
from functools import cache
from typing import Any
from zlib import crc32

import streamlit as st

from cfcore.web.http import assets

# The script proper is a file that the browser keeps, so each visit carries only these lines.
_LOADER = f"""
export default function (component) {{
  const script = import(new URL(".{assets.BASE}/mount.js", location.href));
  const mounted = script.then((file) => file.mount(component));
  return () => mounted.then((unmount) => unmount());
}}
"""


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component("cflab", js=_LOADER, isolate_styles=False)


def mount(widget: str, key: str | None, reports: str | None = None, **data: object) -> None:
    """Draw one of the widgets that assets/mount.js knows. What it `reports` is in `st.session_state[key]`."""
    listeners = {f"on_{reports}_change": lambda: None} if reports else {}
    _component()(data={"widget": widget, **data}, key=key, **listeners)


def mount_editor(name: str, text: str, **data: object) -> str:
    """Draw the editor of documents, and give its text."""
    data |= {"widget": "editor", "name": name, "text": text}
    key = f"editor-{name}-{crc32(text.encode())}"
    typed = _component()(data=data, key=key, on_text_change=lambda: None).get("text")
    return typed if isinstance(typed, str) else text


def listen(widget: str, event: str) -> object:
    """Draw a widget, and give what it has just sent with this event, if anything."""
    return _component()(data={"widget": widget}, key=widget, **{f"on_{event}_change": lambda: None})[event]


def show(html: str, key: str | None = None) -> None:
    """HTML that we built and escaped ourselves. Unlike `st.html`, this keeps MathML."""
    mount("html", key, html=str(html))
