"""One answer box: its draft, verdict, attempts and help, and how boxes are stored."""

import json
from collections.abc import Mapping
from itertools import compress
from operator import itemgetter, ne
from typing import Any, NamedTuple

from cfcore.grading.verdict import Status, Verdict
from cfcore.memory import SHARES, Memory
from cfcore.sheet.rounding import rounded

EARNING = ("correct", "carried")
_OUTDATED = "This was right for your answers as they stood before, and no longer follows from them."


class Box(NamedTuple):
    draft: str = ""
    typed: str = ""
    """The text that was last checked, which the verdict below is about."""
    status: Status = "blank"
    mistake: str | None = None
    message: str = ""
    read_as: str = ""
    value: Any = None
    span: Any = None
    slip: str | None = None
    sources: Any = ()
    plausible: bool = False
    tries: int = 0
    tried: tuple[Any, ...] = ()
    """Values that have cost an attempt. Sending one again costs no more."""
    outdated: tuple[Any, ...] = ()
    """Tried values that were right until another answer changed. Each brings a free update only once,
    or going back and forth between two earlier answers would buy any number of guesses."""
    free_update: bool = False
    """Whether the next new value costs no attempt."""
    help: int = 0
    earlier_help: int = 0
    """The rung reached before practice was started over. The help is hidden again, but it was seen."""
    credit: float = 0
    """The share of its mark that this box has whenever it is right. Help and lateness fix it when the
    box is first right, so that following a correction through never costs anything."""
    left_out: bool = False
    """Whether it has been right, but was not when the page had its best total."""
    spared: bool = False
    """Whether a regrade let this answer stay correct, which it then does until it is changed."""
    unaided: bool = False
    """Right at the first try, with no help."""
    draft_when_due: str | None = None
    """In an exam, the draft that stood at the due date, if they have changed it since."""

    @property
    def earned(self) -> bool:
        """Whether it is right now."""
        return self.status in EARNING

    @property
    def counted(self) -> float:
        """The share of its mark that this box has in the page's best total."""
        return 0 if self.left_out else self.credit

    @property
    def help_seen(self) -> int:
        return max(self.help, self.earlier_help)

    @property
    def is_outdated(self) -> bool:
        return not self.earned and self.value in self.outdated

    def has_tried(self, verdict: Verdict) -> bool:
        """Whether the answer has cost an attempt. The working of a wrong number counts as that number."""
        if verdict.value in self.tried:
            return True
        return (
            verdict.status == "wrong"
            and isinstance(verdict.value, float)
            and rounded(verdict.value) in self.tried
        )

    def answered(self, verdict: Verdict, remembered: int) -> "Box":
        """This box after its draft has been checked."""
        box = self._replace(typed=self.draft, spared=False)
        if verdict.costs_attempt and not box.has_tried(verdict):
            tried = (*box.tried[-remembered:], verdict.value)
            box = box._replace(
                tries=box.tries if box.free_update else box.tries + 1,
                free_update=False,
                tried=tried,
                outdated=tuple(value for value in box.outdated if value in tried),
            )
        return box.with_verdict(verdict)

    def followed(self, verdict: Verdict) -> "Box":
        """This box with the same answer judged again, after other answers have changed."""
        if self.earned and not verdict.earns_mark and self.value not in self.outdated:
            outdated = self._replace(outdated=(*self.outdated, self.value), free_update=True)
            return outdated.with_verdict(verdict)
        return self.with_verdict(verdict)

    def with_verdict(self, verdict: Verdict) -> "Box":
        box = self._replace(**vars(verdict))
        # A known mistake or a slip may give the same value, but we know that the student did not make it.
        return (
            box._replace(mistake=None, slip=None, span=None, sources=(), message=_OUTDATED)
            if box.is_outdated
            else box
        )


UNTOUCHED = Box()


def boxes_from_json(text: str) -> dict[str, Box]:
    stored = json.loads(text)
    for fields in stored.values():
        fields.pop("earned", None)  # release 0.1.0 stored it
    return {name: Box(**fields) for name, fields in stored.items()}


_BYTES_A_LETTER = 6  # the stored text, and the boxes made from it
_watched = Memory[tuple[int, Mapping[str, Box]]](SHARES["boxes on staff's screens"], itemgetter(0))


def boxes_to_watch(text: str) -> Mapping[str, Box]:
    """For screens that refresh themselves, since few boxes change between two looks."""
    _, boxes = _watched.get(text) or _watched.keep(text, (_BYTES_A_LETTER * len(text), boxes_from_json(text)))
    return boxes


def boxes_to_json(boxes: Mapping[str, Box]) -> str:
    return json.dumps({name: _unusual_fields(box) for name, box in boxes.items()}, separators=(",", ":"))


def _unusual_fields(box: Box) -> dict[str, Any]:
    return dict(compress(zip(Box._fields, box, strict=True), map(ne, box, UNTOUCHED)))
