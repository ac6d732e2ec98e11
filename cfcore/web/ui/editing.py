"""Forms that save what a person saw and typed, or say why not and keep their typing.

A form's boxes are drawn from the version that was stored when it was opened, so no later change
resets them. A save lays only the touched fields over what is stored by then. Until it is saved or
discarded, the typing comes back after a reload or a visit to another page.

    with editing.form("course", lambda: vars(dates.calendar())) as form:
        form.text("name", "Course name")
        if form.submit("Save"):
            with form.saving() as values:
                rename(values["name"])
            form.done("Saved.")
"""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any
from zlib import crc32

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfcore.course import course
from cfcore.course.accounts.people import Person
from cfcore.course.assignments import dates
from cfcore.course.database.connections import transaction
from cfcore.errors import InputError
from cfcore.memory import SHARES
from cfcore.sheet.rounding import short
from cfcore.web.identity import visitor
from cfcore.web.ui import typed, widgets
from cfcore.web.ui.unsaved import Unsaved, state_under

Fields = Mapping[str, Any]
_PREFIX = "form/"
_SECRET = "secret"
_LONGEST_QUOTE = 200
_LARGEST_DRAFT = SHARES["unsaved forms"] // 16  # so that one huge paste cannot push out everyone else's
_drafts = Unsaved[bytes](SHARES["unsaved forms"], len, seconds=12 * 3600)
"""Each is a pickle of the form's part of the session, and of the stored values that were typed over."""


@dataclass(frozen=True)
class _Field:
    label: str
    value: Any
    in_words: Callable[[Any], str] | None


@dataclass(frozen=True)
class _Version:
    opened: Fields
    known: dict[str, Any]
    """The values that this person has seen: those opened, and any that a refused save has shown them."""
    calendar: course.Course
    person: Person
    is_resumed: bool


@contextmanager
def form(
    name: str, read: Callable[[], Fields], *, border: bool = False, **options: Any
) -> Iterator["Editor"]:
    """Draw a form, with any refusal at its foot. The options are the Editor's."""
    editor = Editor(name, read, **options)
    with sent_at_pauses(name, border=border):
        with above_form():
            editor.note_resumption()
        with widgets.errors_here():
            yield editor
    editor.hold_draft()


def sent_at_pauses(name: str, **looks: Any) -> DeltaGenerator:
    """A container whose boxes send their text at each pause. presses.js knows it by its key."""
    return st.container(key=f"typing-{name}", **looks)


def above_form(**looks: Any) -> DeltaGenerator:
    """A container for what may grow or shrink from one run to the next.

    Streamlit knows an element by its position. A box that moves is made anew, without the latest keystrokes.
    """
    return st.container(**looks)


class Editor:
    """One form. `read` fetches the stored fields, and is called again for each save.

    If its fields make sense only `together`, a save writes them all, whether touched or not.
    Unless it `resumes`, it ignores any draft. `on_close` is called once the typing is saved or discarded.
    """

    def __init__(
        self,
        name: str,
        read: Callable[[], Fields],
        *,
        together: bool = False,
        resumes: bool = True,
        on_close: Callable[[], None] = lambda: None,
    ) -> None:
        self._name, self._read, self._together, self._on_close = name, read, together, on_close
        self._version: _Version = st.session_state.get(_prefix(name)) or self._open(resumes)
        self.opened, self._known = self._version.opened, self._version.known
        self.calendar = self._version.calendar
        self._fields: dict[str, _Field] = {}
        self._faults: dict[str, str] = {}
        self._typed_in: set[str] = set()
        """Fields whose boxes may show something other than what the form opened with."""
        self._resets: Counter[str] = st.session_state.setdefault(_resets_key(name), Counter())
        self.is_copy = False
        """Set it if the form opened with values that are stored nowhere, and so make a draft as they are."""
        self.others_changes = ""
        """After a save, a sentence on the untouched fields that no longer hold what the form shows."""

    def _open(self, resumes: bool) -> _Version:
        """A resumed box still starts from the value that it was typed over, so a save notices a change."""
        person = visitor()
        draft = _drafts.take((person, self._name)) if resumes else None
        state, typed_over = pickle.loads(draft) if draft else ({}, {})
        st.session_state.update(state)
        opened = {**self._read(), **typed_over}
        version = _Version(opened, dict(opened), dates.calendar(), person, is_resumed=bool(draft))
        st.session_state[_prefix(self._name)] = version
        return version

    def note_resumption(self) -> None:
        if self._version.is_resumed:
            with st.container(border=True, horizontal=True, vertical_alignment="center", width=760):
                st.markdown("What you typed here earlier is back. It is not saved yet.")
                st.button("Discard it", f"discard-{self._name}", on_click=self.close, args=(self.opened,))

    def hold_draft(self) -> None:
        changed = {name for name, field in self._fields.items() if field.value != self.opened[name]}
        changed |= {fault.partition("/")[0] for fault in self._faults}
        draft = b""
        if changed or self.is_copy:
            state = {
                key: value
                for key, value in state_under(_prefix(self._name)).items()
                if not key.endswith(f"/{_SECRET}")
            }
            del state[_prefix(self._name)]  # the version, which a resumed form reads afresh
            typed_over = {name: self.opened[name] for name in changed & self._typed_in}
            draft = pickle.dumps((state | {_resets_key(self._name): self._resets}, typed_over))
        _drafts.hold((self._version.person, self._name), draft if len(draft) <= _LARGEST_DRAFT else None)

    def key(self, name: str, part: str = "") -> str:
        """A widget's key. The browser keeps a box's typing for as long as its key stays the same."""
        version = self._version_of(name)
        return f"{version}/{self._resets[version]}/{part}"

    def _version_of(self, name: str) -> str:
        """Names the stored value too, so that a browser that reconnects cannot pass off an old one as new."""
        return f"{_prefix(self._name)}{name}/{crc32(repr(self.opened.get(name)).encode())}"

    def state(self, name: str, part: str = "") -> dict[str, Any]:
        """Keywords for a widget that edits a field. Its typing outlasts an outage that hides the form."""
        self._typed_in.add(name)
        return {"key": self.key(name, part), "persist_state": "page"}

    def give(self, name: str, label: str, value: Any, in_words: Callable[[Any], str] | None = None) -> None:
        """Set a field from widgets that the caller drew."""
        self._fields[name] = _Field(label, value, in_words)
        if value == self.opened.get(name):
            self._typed_in.discard(name)

    def text(self, name: str, label: str, *, height: int | None = None, **looks: Any) -> str:
        """A text box. With a `height`, it takes several lines."""
        start, looks = self.opened[name], looks | self.state(name)
        text = st.text_area(label, start, height, **looks) if height else st.text_input(label, start, **looks)
        self.give(name, label, text, str)
        return str(text)

    def secret(self, name: str, label: str, **looks: Any) -> None:
        """A password box. Its text is no part of a draft, since a secret never goes to the browser."""
        self.give(name, label, st.text_input(label, type="password", **looks, **self.state(name, _SECRET)))

    def choice(self, name: str, label: str, choices: Mapping[Any, str], **looks: Any) -> Any:
        at = list(choices).index(self.opened[name])
        chosen = st.selectbox(label, list(choices), at, choices.__getitem__, **looks, **self.state(name))
        self.give(name, label, chosen, choices.__getitem__)
        return chosen

    def several(self, name: str, label: str, choices: Mapping[Any, str], **looks: Any) -> None:
        looks |= self.state(name)
        self.give(
            name, label, st.multiselect(label, choices, self.opened[name], choices.__getitem__, **looks)
        )

    def number(
        self, name: str, label: str, low: float, high: float, *, whole: bool = False, **looks: Any
    ) -> None:
        def read(text: str) -> float:
            value = typed.number(text, low, high, whole=whole)
            return int(value) if whole else value

        self.parsed(name, label, read, short, **looks)

    def percentage(self, name: str, label: str, most: float = 100) -> None:
        """A box that shows a share, stored from 0 to 1, as a percentage."""
        self.parsed(
            name,
            label,
            lambda text: typed.number(text.strip().removesuffix("%"), 0, most) / 100,
            lambda share: short(100 * share, 4),
        )

    def instant(
        self, name: str, label: str, *, deadline: bool = True, suggested: datetime | None = None, **looks: Any
    ) -> None:
        """A box for a date and time on the course's wall clock. A deadline includes its last minute."""
        read = partial(self._read_instant, deadline=deadline)
        self.parsed(
            name, label, read, self._write_instant, suggested, placeholder="YYYY-MM-DD HH:MM", **looks
        )

    def instant_within(self, name: str, label: str, start: datetime, deadline: bool) -> datetime:
        """One of several dates in a field, which the caller puts together and gives."""
        shown = self._write_instant(start)
        text = st.text_input(label, shown, autocomplete="off", width=220, **self.state(name, label))
        try:
            if text.strip() != shown:
                return self._read_instant(text, deadline)
        except InputError as fault:
            self._faults[f"{name}/{label}"] = f"{label}: {fault}"
        return start

    def _read_instant(self, text: str, deadline: bool) -> datetime:
        return dates.instant(typed.clock(text).replace(second=59 if deadline else 0), self.calendar.zone)

    def _write_instant(self, at: datetime) -> str:
        return f"{dates.wall(at, self.calendar.zone):%Y-%m-%d %H:%M}"

    def parsed(
        self,
        name: str,
        label: str,
        read: Callable[[str], Any],
        write: Callable[[Any], str],
        suggested: Any = None,
        width: int = 220,
        proposed: Any = None,
        **looks: Any,
    ) -> None:
        """A box left as it was keeps its exact value, which its text may round.

        It starts with `proposed` if that is given, or else what is stored, or else `suggested`.
        """
        start = next((each for each in (proposed, self.opened[name]) if each is not None), suggested)
        shown = "" if start is None else write(start)
        text = st.text_input(
            label, shown, autocomplete="off", width=width, **looks, **self.state(name, shown)
        )
        try:
            self.give(name, label, start if text.strip() == shown else read(text), write)
        except InputError as fault:
            self.give(name, label, start, write)
            self._faults[name] = f"{label}: {fault}"
        if text != shown:
            self._typed_in.add(name)

    def in_full(self, name: str) -> str:
        """A date box's value with its weekday, which shows up a slip that the digits hide."""
        return "Not a date and time" if name in self._faults else self.calendar.when(self._fields[name].value)

    def disregard_typing(self, **values: Any) -> None:
        """For a button such as Remove, which sets these fields whatever their boxes hold."""
        self._faults.clear()
        for name in values.keys() & self._fields.keys():
            self._fields[name] = replace(self._fields[name], value=values[name])

    def submit(self, label: str, *, primary: bool = True) -> bool:
        """The form's main button, which Enter in a one-line box presses too."""
        return st.button(label, f"submit-{self._name}", type="primary" if primary else "secondary")

    @property
    def touched(self) -> dict[str, Any]:
        if self._faults:
            raise InputError("\n".join(["Nothing was saved.", *self._faults.values()]))
        return {name: field.value for name, field in self._fields.items() if field.value != self._known[name]}

    def over(self, stored: Fields) -> dict[str, Any]:
        """The touched fields over the stored ones. Replacing someone else's change takes a second save."""
        touched = self.touched
        if self._together:
            touched = {name: field.value for name, field in self._fields.items()}
        clashes = [name for name, value in touched.items() if stored[name] not in (self._known[name], value)]
        if clashes:
            self._known |= {name: stored[name] for name in clashes}
            raise InputError(
                "\n".join(
                    [
                        "Nothing was saved, because this changed while you had it open.",
                        *(self._now(name, stored[name]) for name in clashes),
                        "What you typed is still here. Save again to put it in place of that.",
                    ]
                )
            )
        if kept := [
            f"“{field.label}”"
            for name, field in self._fields.items()
            if name not in touched and stored[name] != field.value
        ]:
            self.others_changes = f"Someone else changed {', '.join(kept)} meanwhile, and that stands."
        return {**stored, **touched}

    @contextmanager
    def saving(self) -> Iterator[dict[str, Any]]:
        """The fields to write, in a transaction that no other form's save can overlap."""
        with transaction() as connection:
            course.lock(connection)
            yield self.over(self._read())

    def close(self, emptied: Iterable[str] | None = None) -> None:
        """Drop the draft, and open the form afresh on the next run."""
        # A save may leave a stored value as it was, as with a secret, so the boxes typed in need new keys.
        # The others keep theirs, which lets their typing outlast a restart of the server.
        self._resets.update(map(self._version_of, emptied or self._typed_in))
        _drafts.hold((self._version.person, self._name), None)
        forget(self._name)
        self._on_close()

    def done(self, message: str) -> None:
        """Confirm a save, and close the form. Call it after `saving` has ended."""
        self.close()
        widgets.done(f"{message} {self.others_changes}".strip())

    def _now(self, name: str, value: Any) -> str:
        field = self._fields[name]
        if value is None or value == "":
            return f"{field.label}: now empty."
        if field.in_words and len(words := field.in_words(value)) <= _LONGEST_QUOTE:
            return f"{field.label}: now “{words}”."
        return f"{field.label}: changed. Open this page in another tab to see how."


def is_open(name: str) -> bool:
    """Whether this form has been drawn, and so may hold typing."""
    return _prefix(name) in st.session_state


def key_within(form: str, name: str) -> str:
    """A key of the session for something that is kept and forgotten along with a form's typing."""
    return f"{_prefix(form)}{name}"


def forget(name: str | None = None) -> None:
    """Have one form, or all, open again on what is stored by then and on any draft."""
    for key in state_under(_PREFIX if name is None else _prefix(name)):
        del st.session_state[key]


def _prefix(name: str) -> str:
    return f"{_PREFIX}{name}/"


def _resets_key(name: str) -> str:
    """Outside the form's prefix, since the counts must outlast `forget`."""
    return f"form-resets/{name}"
