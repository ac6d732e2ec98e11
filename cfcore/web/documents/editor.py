"""The editor, with the texts to start from and the parts to insert."""

import secrets

import streamlit as st

from cfcore.documents import shipped
from cfcore.web.identity import visitor
from cfcore.web.ui import markup

_FORGOTTEN = "_forgotten document"
BLANK = """# A title

Write in Markdown, with maths between dollar signs: $\\bar r_u$.
Each block below is a part that students answer.
"""
_INSERTS = {
    "Your matrix": """Find these similarities.

```problem
points = 2
method = "item-cosine"
ask = ["sim(Alien,Brazil)", "sim(Alien,Clue)"]
rows = "items"
|        | Ann | Bo | Cy |
| Alien  | 5   | 3  |    |
| Brazil | 4   |    | 2  |
| Clue   | 1   | 2  | 5  |
```""",
    "A problem each": """Work through this problem. Every student has other ratings.

```problem
points = 5
method = "centred-cosine"
draw = true
other_steps = "given"
```""",
    "Choice": """Which of these can a cosine be?

```choice
points = 1
- [x] −0.5
- [ ] 1.5
  > A cosine lies from −1 to 1.
```""",
    "Number": """What is the length of the vector $(3, 4)$?

```number
points = 1
answer = "sqrt(3^2 + 4^2)"
```""",
    "Written": """Why subtract each user's mean?

```written
points = 2
- 1: Says that some users rate everything high
- 1: Gives an example
```""",
}
START = f"{BLANK}\n{_INSERTS['Your matrix']}\n"


def show(name: str, text: str) -> str:
    """The text as it now stands. `name` tells this editor's unsaved typing from any other's."""
    starts = {shipped.document(each).title: whole for each, whole in shipped.texts().items()}
    starts = {"A short template": START} | starts
    return markup.mount_editor(_theirs(name), text=text, starts=starts, inserts=_INSERTS)


def forget(name: str) -> None:
    """Say that this editor's text is saved or discarded. `drop_forgotten` then tells the browser."""
    st.session_state[_FORGOTTEN] = {"name": _theirs(name), "occasion": secrets.token_hex(8)}


def drop_forgotten() -> None:
    if forgotten := st.session_state.get(_FORGOTTEN):
        markup.mount("forget", "forget", **forgotten)


def _theirs(name: str) -> str:
    """People who share a browser must not get one another's drafts."""
    return f"{name}-{visitor().id}"
